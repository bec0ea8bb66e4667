#pragma once

#include <string>
#include <vector>

namespace brokersim::summary {

/// Up to so many things of a kind are told one by one.
inline constexpr std::size_t most_unfolded = 3;

struct Fold {
  /// The first of `members`, and how many more there are.
  std::string line;
  std::vector<std::string> members;
};

/// Gathers lines that differ only in their numbers and their quoted names, in the place of the first. `wordings`, if
/// given, has for each line the part of it to go by.
std::vector<Fold> fold(const std::vector<std::string>& lines, const std::vector<std::string>& wordings = {});
std::vector<std::string> lines_of(const std::vector<Fold>& folds);

/// "a, b, c", or for more than that "a and 7 more".
std::string some_of(const std::vector<std::string>& names);

}  // namespace brokersim::summary
