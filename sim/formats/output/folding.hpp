#pragma once

#include <string>
#include <vector>

namespace brokersim::summary {

/// Up to this many similar items are listed one by one.
inline constexpr std::size_t most_unfolded = 3;

struct Fold {
  /// The first of `members`, followed by how many more there are.
  std::string line;
  std::vector<std::string> members;
};

/// Folds lines that differ only in their numbers and quoted names into the first of them. `wordings`, if given, has for
/// each line the part of it to compare.
std::vector<Fold> fold(const std::vector<std::string>& lines, const std::vector<std::string>& wordings = {});
std::vector<std::string> lines_of(const std::vector<Fold>& folds);

/// Lists up to three names as "a, b, c", and more as "a and 7 more".
std::string some_of(const std::vector<std::string>& names);

}  // namespace brokersim::summary
