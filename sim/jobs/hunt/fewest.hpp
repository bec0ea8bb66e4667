#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace brokersim::hunt {

/// Drops runs of items, long ones first, for as long as `suffices` holds of the rest. No single item that is left can
/// go.
template <typename Item, typename Suffices>
std::vector<Item> fewest(std::vector<Item> items, Suffices suffices) {
  for (std::size_t size = items.size(); size > 0;) {
    const std::size_t before = items.size();
    for (std::size_t first = 0; first < items.size();) {
      std::vector<Item> rest = items;
      const auto at = [&](std::size_t index) {
        return rest.begin() + static_cast<std::ptrdiff_t>(std::min(index, rest.size()));
      };
      rest.erase(at(first), at(first + size));
      if (suffices(rest)) {
        items = std::move(rest);
      } else {
        first += size;
      }
    }
    size = size == 1 && items.size() < before ? 1 : size / 2;
  }
  return items;
}

}  // namespace brokersim::hunt
