#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace brokersim::summary {

/// A part of a summary whose entries are in order, worst first.
struct Part {
  /// The part's share of the screen when there is too little room for all parts.
  enum class Weight : std::uint8_t { figures = 1, caveats = 2, findings = 4 };

  Weight weight;
  std::size_t entries;
  /// Gives the text with only the first `shown` entries, and a mention that there are more.
  std::function<std::string(std::size_t shown)> text;
};

/// Cuts the parts short until the whole fits on one screen. Each keeps its first entry in any case.
std::string fit_to_screen(const std::string& head, const std::vector<Part>& parts);

}  // namespace brokersim::summary
