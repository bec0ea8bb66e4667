#pragma once

#include "sim/output/output_file.hpp"

namespace brokersim::cli {

/// An HTML report, drawn by the Python package that is installed beside this program.
class Report {
 public:
  /// Throws InputError if there is no such package, or the file cannot be written.
  Report(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs);

  void write(const std::string& result_json);

 private:
  std::string python_;
  OutputFile file_;
};

}  // namespace brokersim::cli
