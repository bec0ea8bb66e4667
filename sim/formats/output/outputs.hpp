#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "sim/formats/output/output_file.hpp"

namespace brokersim {

/// Keeps the outputs of one job off its inputs and off each other, by whatever names or links they are reached.
class Outputs {
 public:
  /// Makes these inputs of the job.
  void protect(const std::vector<std::filesystem::path>& inputs);

  /// Throws InputError if the file is taken or cannot be written, so call it before the work. `use` names the output in
  /// messages, as in `--trace`.
  [[nodiscard]] Destination claim(const std::filesystem::path& name, const std::string& use);

  /// Whether this name leads to one of the outputs.
  [[nodiscard]] bool includes(const std::filesystem::path& name) const;

 private:
  /// What each file is used for, under each of its identities. Empty for an input.
  std::map<std::string, std::string> uses_;
};

}  // namespace brokersim
