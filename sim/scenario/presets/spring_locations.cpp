#include "sim/scenario/presets/spring_locations.hpp"

#include <algorithm>

#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {
namespace {

bool take_start(std::string& text, std::string_view start) {
  const bool has_it = text.starts_with(start);
  text.erase(0, has_it ? start.size() : 0);
  return has_it;
}

}  // namespace

std::string normal(const std::filesystem::path& path) { return path.lexically_normal().string(); }

std::string stem_of(const std::string& file) { return normal(std::filesystem::path(file).replace_extension()); }

std::string base_of(const std::string& file) {
  std::filesystem::path path(file);
  return path.filename().string().starts_with("application-") ? normal(path.replace_filename("application"))
                                                              : stem_of(file);
}

std::vector<std::string> stems_of(const std::string& base) {
  const std::filesystem::path folder = std::filesystem::path(base).parent_path();
  if (std::filesystem::path(base).filename() != "application") {
    return {base};
  }
  return {normal(folder / "bootstrap"), base, normal(folder / "config" / "application")};
}

bool names_a_config_server(std::string_view name) {
  return name == "spring.cloud.config.uri" || name == "spring.cloud.config.discovery.enabled" ||
         name == "spring.cloud.nacos.config.serveraddr" || name == "spring.cloud.consul.config.enabled";
}

std::vector<Import> imports_in(std::string value, const std::string& named, const std::string& importer) {
  std::replace(value.begin(), value.end(), ';', ',');
  std::vector<Import> imports;
  for (std::string location : split_list(value)) {
    if (location.empty()) {
      continue;
    }
    Import& import = imports.emplace_back(Import{.shown = location});
    import.is_optional = take_start(location, "optional:");
    const bool is_on_class_path = take_start(location, "classpath:");
    const bool is_rooted = is_on_class_path || take_start(location, "file:");
    const std::size_t colon = location.find(':');
    if ((!is_rooted && colon < location.find("${")) || location.find("://") != std::string::npos) {
      import.is_remote = true;
      import.shown = location.starts_with("${") ? "remote:" : location.substr(0, colon + 1);
      continue;
    }
    std::filesystem::path folder = std::filesystem::path(is_rooted ? named : importer).parent_path();
    if (is_on_class_path) {
      take_start(location, "/");
      folder = folder.filename() == "config" ? folder.parent_path() : folder;
    }
    // An absolute path is one of the production machine.
    if (!location.starts_with('/')) {
      import.file =
          normal(folder / (location.empty() || location.ends_with('/') ? location + "application.*" : location));
    }
  }
  return imports;
}

}  // namespace brokersim::spring
