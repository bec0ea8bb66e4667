#include "sim/jobs/sweep/grid.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "core/support/pattern.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim {
namespace {

std::vector<std::string> split_values(const std::string& text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == '{' || letter == '[') {
      ++depth;
    } else if (letter == '}' || letter == ']') {
      --depth;
    } else if (letter == ',' && depth == 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += letter;
  }
  return parts;
}

}  // namespace

Axis parse_axis(const std::string& text, const std::string& origin) {
  const Location where{std::make_shared<const std::string>(origin + " " + text)};
  const std::size_t equals = find_equals_sign(text);
  if (equals == std::string::npos) {
    throw InputError(where, "expected PATH=A,B,C");
  }
  static const Pattern leading_digits(R"(^[1-9]\d{0,2}$)");
  static const Pattern thousands(R"(^0\d\d(\D|$))");
  Axis axis{.name = boost::trim_copy(text.substr(0, equals)), .where = where};
  for (std::string& part : split_values(text.substr(equals + 1))) {
    boost::trim(part);
    if (part.empty()) {
      throw InputError(where, R"(a value is missing; empty text is written "")");
    }
    if (!axis.values.empty() && thousands.found_in(part) && leading_digits.found_in(axis.values.back().text)) {
      throw InputError(where, "a comma separates values here; write 1000 or 1_000, or quote '" + part + "'");
    }
    axis.values.push_back(parse_value(part, std::string(origin).append(" ").append(axis.name).append("=") + part));
  }
  return axis;
}

Grid::Grid(std::vector<Axis> axes) : axes_(std::move(axes)) {
  for (const Axis& axis : axes_) {
    const Path path = parse_path(axis.name, axis.where);
    if (path.front() == "seed") {
      throw InputError(axis.where, "every cell gets the same seeds; give their number, and the first as the seed");
    }
    for (const Path& earlier : paths_) {
      if (std::mismatch(path.begin(), path.end(), earlier.begin(), earlier.end(), matches).first == path.end()) {
        throw InputError(axis.where, "this would overwrite " + to_string(earlier) + ", which is varied too");
      }
    }
    paths_.push_back(path);
    std::set<std::string> seen;
    for (const DocumentNode& value : axis.values) {
      if (!seen.insert(one_line(value)).second) {
        throw InputError(axis.where, "the value " + one_line(value) + " is given twice");
      }
    }
    size_ *= axis.values.size();
    if (size_ == 0 || size_ > most_runs) {
      throw InputError(axis.where, size_ == 0 ? "there are no values" : "more than " + grouped(most_runs) + " cells");
    }
  }
}

const DocumentNode& Grid::value(std::size_t cell, std::size_t axis) const {
  for (std::size_t later = axis + 1; later < axes_.size(); ++later) {
    cell /= axes_[later].values.size();
  }
  return axes_[axis].values[cell % axes_[axis].values.size()];
}

Source Grid::source_of(Source source, std::size_t cell) const {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    source.set(paths_[axis], value(cell, axis));
  }
  return source;
}

}  // namespace brokersim
