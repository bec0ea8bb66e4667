#pragma once

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// The `key = value` lines of a file in cuttlefish's format, and of the files that it includes.
struct ConfFiles {
  /// The files that were read, relative to the directory.
  std::vector<std::string> names;
  /// Scalars in the order of reading, each with the last value of its key. `$(NAME)` is left as it is.
  std::vector<DocumentNode> settings;
  /// The patterns of `include` lines that match no file.
  std::vector<DocumentNode> idle_includes;
};

/// Reads a file and then the `conf.d` beside it, or the `*.conf` of a folder and then its `conf.d`. Throws InputError,
/// whose message never has a value, because that may be a secret.
ConfFiles read_conf_files(const std::filesystem::path& directory, const std::filesystem::path& name);

}  // namespace brokersim
