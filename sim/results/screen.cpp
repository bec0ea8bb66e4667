#include "sim/results/screen.hpp"

#include <algorithm>
#include <utility>

#include "sim/results/summary_lines.hpp"

namespace brokersim::summary {
namespace {

// The screen size is fixed, so that a result prints the same everywhere.
constexpr std::size_t screen_rows = 50;
constexpr std::size_t screen_columns = 132;

/// A line that is too long takes several rows.
std::size_t rows_taken(std::string_view text) {
  std::size_t rows = 0;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    rows += std::max<std::size_t>(1, (end + screen_columns - 1) / screen_columns);
  }
  return rows;
}

}  // namespace

std::string fit_to_screen(const std::string& head, const std::vector<Part>& parts) {
  std::vector<std::size_t> shown;
  shown.reserve(parts.size());
  for (const Part& part : parts) {
    shown.push_back(std::min(part.entries, most_rows));
  }
  for (bool is_tight = false;;) {
    std::string text = head;
    bool is_cut = false;
    std::size_t greediest = parts.size();
    double most_greed = 0;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const Part& part = parts[index];
      std::string piece = part.entries > 0 ? part.text(shown[index]) : "";
      if (is_tight && piece.starts_with('\n') && !piece.starts_with("\n ")) {
        piece.erase(0, 1);
      }
      text += piece;
      is_cut |= shown[index] < part.entries;
      const double greed = static_cast<double>(rows_taken(piece)) / static_cast<int>(part.weight);
      if (shown[index] > 1 && greed >= most_greed) {
        greediest = index;
        most_greed = greed;
      }
    }
    text += is_cut ? "\nEach list has its worst first. --report FILE.html and --json have all of it.\n" : "";
    if (rows_taken(text) <= screen_rows || greediest == parts.size()) {
      return text;
    }
    // The empty lines above the titles are removed before any part other than figures is cut.
    if (parts[greediest].weight == Part::Weight::figures || std::exchange(is_tight, true)) {
      --shown[greediest];
    }
  }
}

}  // namespace brokersim::summary
