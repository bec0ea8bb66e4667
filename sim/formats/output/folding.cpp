#include "sim/formats/output/folding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>
#include <map>
#include <utility>

#include "sim/formats/output/text.hpp"

namespace brokersim::summary {
namespace {

/// The text without its numbers and what it quotes.
std::string pattern_of(std::string_view text) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string pattern;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool opens_quote = (letter == '\'' || letter == '"') && !is_in_word(at - 1);
    if (const std::size_t end = opens_quote ? text.find(letter, at + 1) : std::string_view::npos;
        end != std::string_view::npos) {
      at = end;
    } else if (std::isdigit(static_cast<unsigned char>(letter)) == 0 && letter != ',' && letter != '.') {
      pattern += letter;
    }
  }
  return pattern;
}

}  // namespace

std::vector<Fold> fold(const std::vector<std::string>& lines, const std::vector<std::string>& wordings) {
  std::map<std::string, std::vector<std::string>> alike;
  std::vector<std::vector<std::string>*> members_like;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    members_like.push_back(&alike[pattern_of(wordings.empty() ? lines[index] : wordings[index])]);
    members_like.back()->push_back(lines[index]);
  }
  std::vector<Fold> folds;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    if (std::vector<std::string>& members = *members_like[index]; members.size() > most_unfolded) {
      const std::string line = fmt::format("{} (and {} more like it)", lines[index], grouped(members.size() - 1));
      folds.push_back({line, std::exchange(members, {})});
    } else if (!members.empty()) {
      folds.push_back({lines[index], {lines[index]}});
    }
  }
  return folds;
}

std::vector<std::string> lines_of(const std::vector<Fold>& folds) {
  std::vector<std::string> lines;
  lines.reserve(folds.size());
  for (const Fold& each : folds) {
    lines.push_back(each.line);
  }
  return lines;
}

std::string some_of(const std::vector<std::string>& names) {
  return names.size() > most_unfolded ? fmt::format("{} and {} more", names.front(), grouped(names.size() - 1))
                                      : fmt::to_string(fmt::join(names, ", "));
}

}  // namespace brokersim::summary
