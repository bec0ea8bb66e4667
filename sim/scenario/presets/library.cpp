#include "sim/scenario/presets/library.hpp"

#include <map>

#include "sim/scenario/presets/description.hpp"

namespace brokersim::presets {
namespace {

constexpr std::string_view origin_prefix = "preset ";

/// CMake embeds the files of data/.
const std::map<std::string, std::string>& preset_texts() {
  static const std::map<std::string, std::string> texts{
#include "preset_texts.inc"
  };
  return texts;
}

/// Returns the preset's own file, followed by the files that it extends.
std::vector<DocumentNode> files_of(const std::string& name) {
  std::vector<DocumentNode> files;
  for (std::string file = name; !file.empty(); file = files.back().text_of("extends")) {
    files.push_back(parse_yaml(preset_texts().at(file), std::string(origin_prefix) + name, false));
  }
  return files;
}

}  // namespace

const std::vector<std::string>& names() {
  static const std::vector<std::string> known = [] {
    std::vector<std::string> found;
    for (const auto& [name, text] : preset_texts()) {
      if (!name.ends_with("-common")) {
        found.push_back(name);
      }
    }
    return found;
  }();
  return known;
}

std::string description_of(const std::string& name) { return files_of(name).front().text_of("description"); }

std::vector<DocumentNode> rules_of(const std::string& name, std::string_view role) {
  // Parsing a preset takes longer than reading the rest of a client. Each thread has its own cache, so needs no lock.
  thread_local std::map<std::string, std::vector<DocumentNode>> parsed;
  if (!parsed.contains(name)) {
    parsed.emplace(name, files_of(name));
  }
  std::vector<DocumentNode> rules;
  for (const DocumentNode& file : parsed.at(name)) {
    const std::vector<DocumentNode>& own = file.find(role)->items;
    rules.insert(rules.end(), own.begin(), own.end());
  }
  return rules;
}

bool is_from_preset(const DocumentNode& value) {
  return value.where.line == 0 && value.where.source && value.where.source->starts_with(origin_prefix);
}

}  // namespace brokersim::presets
