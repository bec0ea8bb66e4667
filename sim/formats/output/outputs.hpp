#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/formats/output/output_file.hpp"

namespace brokersim {

/// Keeps the outputs of one job from overwriting its inputs or each other, whatever names or links lead to them.
class Outputs {
 public:
  /// Marks these files as inputs, which no output may overwrite.
  void protect(const std::vector<std::filesystem::path>& inputs);

  /// Throws InputError if the file is taken or cannot be written, so call it before the work. `use` names the output in
  /// messages, as in `--trace`.
  [[nodiscard]] Destination claim(const std::filesystem::path& name, const std::string& use);

  /// Whether this name leads to one of the outputs.
  [[nodiscard]] bool includes(const std::filesystem::path& name) const;

 private:
  /// What each file is used for, under each of its identities. An input has an empty use.
  std::map<std::string, std::string> uses_;
};

}  // namespace brokersim
