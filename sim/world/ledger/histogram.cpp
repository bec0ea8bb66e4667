#include "sim/world/ledger/histogram.hpp"

#include <cmath>
#include <numeric>

namespace brokersim {

void Histogram::make_room() {
  constexpr std::size_t fewest_recent = 32;
  constexpr std::size_t most_recent = 2048;
  if (recent_.size() < most_recent) {
    recent_.reserve(std::max(fewest_recent, 4 * recent_.size()));
    return;
  }
  count_recent(counts_);
  recent_.clear();
}

void Histogram::count_recent(Counts& counts) const {
  const std::uint16_t first = bucket_of(min_);
  counts.values.insert(counts.values.begin(), counts.values.empty() ? 0 : counts.first_bucket - first, 0);
  counts.values.resize(bucket_of(max_) - first + 1);
  counts.first_bucket = first;
  for (const std::uint16_t bucket : recent_) {
    ++counts.values[bucket - first];
  }
}

std::uint64_t Histogram::size() const {
  return std::accumulate(counts_.values.begin(), counts_.values.end(), std::uint64_t{recent_.size()});
}

std::vector<Time> Histogram::quantiles(std::span<const double> fractions) const {
  Counts counts = counts_;
  count_recent(counts);
  const auto total = static_cast<double>(size());
  std::vector<Time> found;
  std::size_t place = 0;
  std::uint64_t below = 0;
  for (const double fraction : fractions) {
    const auto rank = static_cast<std::uint64_t>(std::ceil(fraction * total));
    while (below + counts.values[place] < rank) {
      below += counts.values[place++];
    }
    const std::size_t bucket = counts.first_bucket + place;
    const std::size_t shift = bucket < 2 * steps ? 0 : (bucket >> step_bits) - 1;
    const std::uint64_t low = (bucket - (shift << step_bits)) << shift;
    found.push_back(std::clamp(static_cast<Time>(low + (std::uint64_t{1} << shift) / 2), min_, max_));
  }
  return found;
}

}  // namespace brokersim
