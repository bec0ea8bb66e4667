#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

/// Where Spring looks for files. All paths count from the scenario's directory.
namespace brokersim::spring {

/// A file with a later extension overrides one with an earlier extension.
inline constexpr std::array extensions{".yaml", ".yml", ".properties"};

std::string normal(const std::filesystem::path& path);
/// The path without its extension.
std::string stem_of(const std::string& file);
/// The stem of the file that `file` is a profile of, as `application` is for `application-prod.yml`, or else its own.
std::string base_of(const std::string& file);
/// The stems of the files that an application loads by itself. A later one overrides an earlier one.
std::vector<std::string> stems_of(const std::string& base);

/// Whether the canonical name is that of a key by which Spring Cloud finds settings on a server.
bool names_a_config_server(std::string_view name);

/// One location of `spring.config.import`.
struct Import {
  /// The location as written, or only its kind if it is remote.
  std::string shown;
  bool is_optional = false;
  /// It is no file, but a server or a tree of secrets.
  bool is_remote = false;
  /// Empty if it is remote or absolute. A folder gives its `application.*`.
  std::string file;
};

/// Reads the locations that `importer` names. `named` is the file of the scenario, whose folder is the class path.
std::vector<Import> imports_in(std::string value, const std::string& named, const std::string& importer);

}  // namespace brokersim::spring
