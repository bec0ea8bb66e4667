#include "sim/formats/input/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "sim/formats/input/plain_text.hpp"

namespace brokersim {
namespace {

constexpr std::string_view separators = ",;\t|";

/// Hands out one record after another. A cell in quotes may hold separators and line ends.
class Records {
 public:
  Records(std::string_view text, const std::string& source, char separator)
      : rest_(text), where_{std::make_shared<const std::string>(source)}, separator_(separator) {}

  /// Moves to the next record that is not empty. Returns false at the end.
  bool advance() {
    while (!rest_.empty()) {
      read_record();
      if (std::any_of(cells_.begin(), cells_.end(), [](const std::string& cell) { return !cell.empty(); })) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }
  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] bool is_comment() const { return is_comment_; }

  void require_closed_quotes() const {
    if (is_quoted_) {
      throw InputError(where_, "a quote is never closed");
    }
  }

 private:
  void read_record() {
    static const Pattern spreadsheet_error("^#[A-Z/0]+[!?]?$");
    constexpr std::size_t most_columns = 20'000;
    where_.line = next_line_;
    cells_.assign(1, "");
    bool is_blank = true;
    while (!rest_.empty()) {
      const char letter = take();
      if (letter == '"' && is_quoted_ && rest_.starts_with('"')) {
        cells_.back() += take();
      } else if (letter == '"' && (is_quoted_ || is_blank)) {
        is_quoted_ = !is_quoted_;
      } else if (letter == '\n' && !is_quoted_) {
        break;
      } else if (letter == separator_ && !is_quoted_) {
        cells_.emplace_back();
        is_blank = true;
      } else {
        cells_.back() += letter;
        is_blank &= letter == ' ';
      }
      if (cells_.size() > most_columns) {
        throw InputError(where_, "there are more columns than the limit of 20,000");
      }
    }
    for (std::string& cell : cells_) {
      boost::trim(cell, std::locale::classic());
    }
    is_comment_ = cells_.front().starts_with('#') && !spreadsheet_error.found_in(cells_.front());
    for (std::string& cell : cells_) {
      boost::to_lower(cell, std::locale::classic());
    }
  }

  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    next_line_ += letter == '\n' ? 1 : 0;
    return letter;
  }

  std::string_view rest_;
  Location where_;
  char separator_;
  int next_line_ = 1;
  std::vector<std::string> cells_;
  bool is_quoted_ = false;
  bool is_comment_ = false;
};

std::string sheet_text(const std::string& text, const std::string& source) {
  constexpr std::ptrdiff_t most_cells = 10'000'000;
  if (text.starts_with("PK\3\4")) {
    throw InputError(source + " is a workbook or an archive; save it as CSV UTF-8");
  }
  std::string plain = with_plain_spaces(plain_text(text, source));
  const auto ends_a_cell = [](char letter) { return letter == '\n' || separators.find(letter) != std::string::npos; };
  if (std::count_if(plain.begin(), plain.end(), ends_a_cell) > most_cells) {
    throw InputError(source + " has more cells than the limit of 10,000,000");
  }
  return plain;
}

/// Turns `p50 (ms)` into p50_ms, and `fan-out` into fan_out.
std::string column_name(const std::string& heading) {
  const auto is_gap = boost::is_any_of(" _-()[]");
  std::vector<std::string> words;
  boost::split(words, boost::trim_copy_if(heading, is_gap), is_gap, boost::token_compress_on);
  return fmt::to_string(fmt::join(words, "_"));
}

/// Parses a number with the given decimal mark, whose thousands may be grouped.
std::optional<double> parse_number(std::string text, char decimal_mark) {
  static const Pattern with_point(R"(^\+?(\d+|[1-9]\d{0,2}([,' ]\d{3})+)?(\.\d*)?(e[-+]?\d+)?$)");
  static const Pattern with_comma(R"(^\+?(\d+|[1-9]\d{0,2}([.' ]\d{3})+)?(,\d*)?(e[-+]?\d+)?$)");
  if (!(decimal_mark == '.' ? with_point : with_comma).found_in(text)) {
    return std::nullopt;
  }
  const char group_mark = decimal_mark == '.' ? ',' : '.';
  std::erase_if(text, [&](char mark) { return mark == group_mark || mark == ' ' || mark == '\'' || mark == '+'; });
  std::replace(text.begin(), text.end(), ',', '.');
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && stop == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Sheet> Sheet::find_table(const std::string& text, const std::string& source, const Pattern& landmark) {
  std::optional<Sheet> sheet = below_header(sheet_text(text, source), source, landmark);
  if (sheet) {
    std::transform(sheet->header_.cells.begin(), sheet->header_.cells.end(), sheet->header_.cells.begin(), column_name);
    sheet->find_decimal_mark();
  }
  return sheet;
}

Sheet Sheet::column(std::size_t index) const {
  const auto narrowed = [&](const Row& row) {
    return Row{row.where, {index < row.cells.size() ? row.cells[index] : ""}};
  };
  Sheet sheet;
  sheet.separator_ = separator_;
  sheet.header_ = narrowed(header_);
  sheet.rows_.reserve(rows_.size());
  std::transform(rows_.begin(), rows_.end(), std::back_inserter(sheet.rows_), narrowed);
  sheet.find_decimal_mark();
  return sheet;
}

std::optional<Sheet> Sheet::below_header(const std::string& plain, const std::string& source, const Pattern& landmark) {
  const auto is_landmark = [&](const std::string& cell) { return landmark.found_in(cell); };
  for (const char separator : separators) {
    for (Records records(plain, source, separator); records.advance();) {
      // NumPy writes its header as a comment.
      const std::vector<std::string>& cells = records.cells();
      if (records.is_comment() ? !is_landmark(cells.front()) : std::none_of(cells.begin(), cells.end(), is_landmark)) {
        continue;
      }
      // Below the name of a single column, a comma is part of a number.
      if (cells.size() == 1 && separator == ',') {
        break;
      }
      const auto found = std::find_if(cells.begin(), cells.end(), is_landmark);
      if (const auto rival = std::find_if(found + 1, cells.end(), is_landmark); rival != cells.end()) {
        throw InputError(records.where(), fmt::format("'{}' or '{}' could be meant; rename one", *found, *rival));
      }
      Sheet sheet;
      sheet.header_ = {records.where(), cells};
      sheet.landmark_column_ = static_cast<std::size_t>(found - cells.begin());
      sheet.separator_ = cells.size() > 1 ? separator : '\0';
      while (records.advance()) {
        if (!records.is_comment() && cells != sheet.header_.cells) {
          records.require_closed_quotes();
          sheet.add({records.where(), cells});
        }
      }
      return sheet;
    }
  }
  return std::nullopt;
}

Sheet Sheet::of_list(const std::string& text, const std::string& source, const std::string& usual_name) {
  static const Pattern starts_as_a_value(R"(^([-+.]?\d|#))");
  Sheet sheet;
  sheet.header_.cells = {usual_name};
  const std::string plain = sheet_text(text, source);
  bool has_title = false;
  for (Records records(plain, source, '\n'); records.advance();) {
    const std::string cell = boost::trim_right_copy_if(records.cells().front(), boost::is_any_of(separators));
    if (records.is_comment() || cell.empty()) {
      continue;
    }
    records.require_closed_quotes();
    if (sheet.rows_.empty() && !starts_as_a_value.found_in(cell)) {
      sheet.header_ = {records.where(), {cell}};
      has_title = cell.find_first_of(separators) == std::string::npos;
    } else if (!has_title && cell.find_first_of(separators) != std::string::npos) {
      throw InputError(
          records.where(),
          "this could be one column or several; give the file a header that calls one column " + usual_name);
    } else {
      sheet.add({records.where(), {cell}});
    }
  }
  sheet.find_decimal_mark();
  return sheet;
}

void Sheet::add(Row row) {
  while (row.cells.size() > header_.cells.size() && row.cells.back().empty()) {
    row.cells.pop_back();
  }
  if (row.cells.size() > header_.cells.size()) {
    throw InputError(row.where, fmt::format("{} cells, but the header has {}", row.cells.size(), header_.cells.size()));
  }
  rows_.push_back(std::move(row));
}

// 1.234 and 1,234 are ambiguous, so the other cells of the file decide which mark is the decimal one.
void Sheet::find_decimal_mark() {
  int lead_of_points = 0;
  bool has_commas = false;
  for (const Row& row : rows_) {
    for (const std::string& cell : row.cells) {
      if (cell.find_first_of(".,") != std::string::npos) {
        lead_of_points += (parse_number(cell, '.') ? 1 : 0) - (parse_number(cell, ',') ? 1 : 0);
        has_commas |= cell.find(',') != std::string::npos;
      }
    }
  }
  if (lead_of_points != 0 || separator_ == ',' || (separator_ == 0 && !has_commas)) {
    decimal_mark_ = lead_of_points < 0 ? ',' : '.';
  }
}

void Sheet::require(const std::string& column) const {
  if (std::count(header_.cells.begin(), header_.cells.end(), column) == 0) {
    const std::string meant = likely_meant(column, header_.cells);
    throw InputError(header_.where, fmt::format("the column '{}' is missing{}", column,
                                                meant.empty() ? "" : fmt::format("; is it '{}'?", meant)));
  }
}

std::string Sheet::text(std::size_t row, const std::string& column) const {
  if (std::count(header_.cells.begin(), header_.cells.end(), column) > 1) {
    throw InputError(header_.where, fmt::format("there are two columns '{}'", column));
  }
  const auto found = std::find(header_.cells.begin(), header_.cells.end(), column);
  const auto index = static_cast<std::size_t>(found - header_.cells.begin());
  return index < rows_[row].cells.size() ? rows_[row].cells[index] : "";
}

std::optional<double> Sheet::number(std::size_t row, const std::string& column, double min, double max) const {
  const std::string cell = text(row, column);
  if (cell.empty() || cell == "na" || cell == "n/a" || cell == "#n/a" || cell == "nan" || cell == "null" ||
      cell == "-") {
    return std::nullopt;
  }
  const std::optional<double> value = parse_number(cell, decimal_mark_.value_or('.'));
  if (!decimal_mark_ && value != parse_number(cell, ',')) {
    throw InputError(where(row), fmt::format("{}: '{}' is ambiguous, since the file does not show whether its decimal "
                                             "mark is a point or a comma; save it with commas and decimal points",
                                             column, cell));
  }
  if (!value || *value < min || *value > max) {
    throw InputError(where(row), fmt::format("{}: expected a number from {} to {}, not '{}'", column, min, max, cell));
  }
  return value;
}

std::optional<int> Sheet::whole_number(std::size_t row, const std::string& column, int min, int max) const {
  const std::optional<double> value = number(row, column, min, max);
  if (value && *value != std::floor(*value)) {
    throw InputError(where(row), fmt::format("{}: expected a whole number, not '{}'", column, text(row, column)));
  }
  return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

}  // namespace brokersim
