#pragma once

#include <string>

#include "sim/formats/output/output_file.hpp"

namespace brokersim::cli {

/// The interpreter that has the Python package. Throws InputError, which says that `user` needs it.
std::string find_python(const std::string& user);

/// An HTML report, drawn by the Python package that is installed beside this program.
class Report {
 public:
  /// Throws InputError if the package is not installed.
  explicit Report(Destination destination);

  void write(const std::string& result_json) const;

 private:
  std::string python_;
  Destination destination_;
};

}  // namespace brokersim::cli
