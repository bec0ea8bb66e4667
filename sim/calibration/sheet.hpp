#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/input/error.hpp"

namespace brokersim::calibration {

/// A CSV file as a spreadsheet saves it: commas, semicolons or tabs, perhaps below a title, with numbers in its own
/// locale. Every failure is an InputError with a line.
class Sheet {
 public:
  /// The header is the first line that has the column `landmark`.
  Sheet(const std::string& text, const std::string& source, const std::string& landmark);

  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] const Location& where(std::size_t row) const { return rows_[row].where; }
  void require(const std::string& column) const;

  /// In lower case; empty if the column is absent.
  [[nodiscard]] std::string text(std::size_t row, const std::string& column) const;
  /// Nothing for an empty cell.
  [[nodiscard]] std::optional<double> number(std::size_t row, const std::string& column, double min, double max) const;
  [[nodiscard]] std::optional<int> whole_number(std::size_t row, const std::string& column, int min, int max) const;

 private:
  struct Row {
    Location where;
    std::vector<std::string> cells;
  };

  void find_decimal_mark(char separator);

  Row header_;
  std::vector<Row> rows_;
  /// Unknown if no number in the file shows it.
  std::optional<char> decimal_mark_;
};

}  // namespace brokersim::calibration
