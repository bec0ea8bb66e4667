#include "sim/formats/input/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "sim/formats/input/safe_text.hpp"

namespace brokersim {
namespace {

std::string prefix_of(const Location& where) {
  if (!where.source) {
    return "";
  }
  return where.line > 0 ? fmt::format("{}:{}: ", *where.source, where.line) : *where.source + ": ";
}

char folded(char letter) {
  return letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
}

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (folded(letter) == folded(right[column - 1]) ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

// A word that contains the other counts as close: `prefetch_count` is many edits from `prefetch`, yet means it.
std::size_t remoteness(std::string_view word, std::string_view candidate) {
  const bool nested = std::min(word.size(), candidate.size()) >= 4 && (word.find(candidate) != std::string_view::npos ||
                                                                       candidate.find(word) != std::string_view::npos);
  const std::size_t distance = edit_distance(word.substr(0, 255), candidate.substr(0, 255));
  return nested ? std::min<std::size_t>(distance, 2) : distance;
}

const std::string& nearest(std::string_view word, const std::vector<std::string>& candidates) {
  std::vector<std::size_t> distances;
  distances.reserve(candidates.size());
  for (const std::string& candidate : candidates) {
    distances.push_back(remoteness(word, candidate));
  }
  return *(candidates.begin() + (std::min_element(distances.begin(), distances.end()) - distances.begin()));
}

}  // namespace

InputError::InputError(const std::string& message) : UserError(escaped(without_passwords(message))) {}

InputError::InputError(const Location& where, const std::string& message) : InputError(prefix_of(where) + message) {}

std::string likely_meant(std::string_view word, const std::vector<std::string>& candidates) {
  if (candidates.empty()) {
    return "";
  }
  const std::string& best = nearest(word, candidates);
  return remoteness(word, best) <= std::max<std::size_t>(2, word.size() / 4) ? best : "";
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_list = 24;
  if (candidates.empty()) {
    return "There are none.";
  }
  if (const std::string meant = likely_meant(word, candidates); !meant.empty()) {
    return fmt::format("Did you mean '{}'?", meant);
  }
  std::string text = fmt::format("The nearest is '{}'.", nearest(word, candidates));
  if (candidates.size() > 1 && candidates.size() <= longest_list) {
    text += fmt::format(" Valid here: {}.", fmt::join(candidates, ", "));
  }
  return text;
}

}  // namespace brokersim
