#include "sim/calibration/sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "core/support/pattern.hpp"

namespace brokersim::calibration {
namespace {

struct Line {
  int number;
  std::vector<std::string> cells;
  bool has_open_quote = false;
};

/// Cells are trimmed and in lower case. One in quotes may hold separators and line ends.
std::vector<Line> split_lines(const std::string& text, char separator) {
  std::vector<Line> lines{{1, {""}}};
  int number = 1;
  bool is_quoted = false;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const char letter = text[index];
    std::string& cell = lines.back().cells.back();
    number += letter == '\n' ? 1 : 0;
    if (letter == '"' && is_quoted && text[index + 1] == '"') {
      cell += text[++index];
    } else if (letter == '"' && (is_quoted || cell.find_first_not_of(' ') == std::string::npos)) {
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      lines.back().cells.emplace_back();
    } else if (letter == '\n' && !is_quoted) {
      lines.push_back({number, {""}});
    } else {
      cell += letter;
    }
  }
  lines.back().has_open_quote = is_quoted;
  for (Line& line : lines) {
    for (std::string& cell : line.cells) {
      boost::trim(cell);
      boost::to_lower(cell);
    }
  }
  return lines;
}

std::string plain_text(std::string text) {
  text.erase(0, text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  boost::replace_all(text, "\r\n", "\n");
  boost::replace_all(text, "\r", "\n");
  for (const char* no_break_space : {"\xC2\xA0", "\xE2\x80\xAF"}) {
    boost::replace_all(text, no_break_space, " ");
  }
  return text;
}

bool holds_data(const Line& line) {
  return !line.cells.front().starts_with('#') &&
         std::any_of(line.cells.begin(), line.cells.end(), [](const std::string& cell) { return !cell.empty(); });
}

/// As a number with that decimal mark, and perhaps with its thousands grouped.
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

Sheet::Sheet(const std::string& text, const std::string& source, const std::string& landmark) {
  if (text.find('\0') != std::string::npos || text.starts_with("PK\3\4")) {
    throw InputError(source + " is not UTF-8 text; save it as CSV UTF-8");
  }
  const auto name = std::make_shared<const std::string>(source);
  const std::string plain = plain_text(text);
  for (const char separator : {',', ';', '\t', '|'}) {
    for (Line& line : split_lines(plain, separator)) {
      const Location where{name, line.number};
      if (!holds_data(line) || line.cells == header_.cells) {
        continue;
      }
      if (header_.cells.empty()) {
        if (std::count(line.cells.begin(), line.cells.end(), landmark) > 0) {
          header_ = {where, std::move(line.cells)};
        }
        continue;
      }
      if (line.has_open_quote) {
        throw InputError(where, "a quote is never closed");
      }
      while (line.cells.size() > header_.cells.size() && line.cells.back().empty()) {
        line.cells.pop_back();
      }
      if (line.cells.size() > header_.cells.size()) {
        throw InputError(where,
                         fmt::format("{} cells, but the header has {}", line.cells.size(), header_.cells.size()));
      }
      line.cells.resize(header_.cells.size());
      rows_.push_back({where, std::move(line.cells)});
    }
    if (!header_.cells.empty()) {
      find_decimal_mark(separator);
      return;
    }
  }
  throw InputError(
      fmt::format("{} has no header with a column '{}'; `brokersim measure` writes one", source, landmark));
}

// 1.234 and 1,234 may each be either number, so the other cells of the file decide.
void Sheet::find_decimal_mark(char separator) {
  int lead_of_points = 0;
  for (const Row& row : rows_) {
    for (const std::string& cell : row.cells) {
      lead_of_points += (parse_number(cell, '.') ? 1 : 0) - (parse_number(cell, ',') ? 1 : 0);
    }
  }
  if (lead_of_points != 0 || separator == ',') {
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
  return found == header_.cells.end() ? "" : rows_[row].cells[static_cast<std::size_t>(found - header_.cells.begin())];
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

}  // namespace brokersim::calibration
