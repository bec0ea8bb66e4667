#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/support/pattern.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim {

/// A CSV file as a spreadsheet saves it: commas, semicolons or tabs, perhaps below a title, with numbers in its own
/// locale. Cells are trimmed and in lower case. Every failure is an InputError with a line.
class Sheet {
 public:
  /// The header is the first line with a cell that `landmark` matches, and only one of its cells may match. Returns
  /// nothing if there is no such line.
  static std::optional<Sheet> find_table(const std::string& text, const std::string& source, const Pattern& landmark);
  /// Reads a file with one value on each line. The last title above the values names the column, or else `usual_name`.
  static Sheet of_list(const std::string& text, const std::string& source, const std::string& usual_name);

  /// Returns a sheet of that column alone, whose own cells then decide what the decimal mark is.
  [[nodiscard]] Sheet column(std::size_t index) const;
  [[nodiscard]] std::size_t landmark_column() const { return landmark_column_; }
  /// Makes an error that points at the line of the header.
  [[nodiscard]] InputError error(const std::string& message) const { return {header_.where, message}; }

  [[nodiscard]] const std::vector<std::string>& columns() const { return header_.cells; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  [[nodiscard]] const Location& where(std::size_t row) const { return rows_[row].where; }
  void require(const std::string& column) const;

  /// Returns an empty text if the column is absent.
  [[nodiscard]] std::string text(std::size_t row, const std::string& column) const;
  /// Returns nothing for an empty cell.
  [[nodiscard]] std::optional<double> number(std::size_t row, const std::string& column, double min, double max) const;
  [[nodiscard]] std::optional<int> whole_number(std::size_t row, const std::string& column, int min, int max) const;

 private:
  struct Row {
    Location where;
    std::vector<std::string> cells;
  };

  static std::optional<Sheet> below_header(const std::string& plain, const std::string& source,
                                           const Pattern& landmark);
  void add(Row row);
  void find_decimal_mark();

  Row header_;
  std::vector<Row> rows_;
  std::size_t landmark_column_ = 0;
  /// The separator is 0 if the file has a single column.
  char separator_ = 0;
  /// The mark is unknown if no number in the file shows it.
  std::optional<char> decimal_mark_;
};

}  // namespace brokersim
