#include "sim/formats/output/csv_cell.hpp"

namespace brokersim {

std::string csv_cell(const std::string& name) {
  // A spreadsheet would run a cell that starts like a formula.
  std::string cell = name.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : name) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell.find_first_of(",;\"\r\n") != std::string::npos ? '"' + cell + '"' : cell;
}

}  // namespace brokersim
