#include "sim/hunt/moments.hpp"

namespace brokersim::hunt {

void Moments::begin(const TraceNames& names) {
  constexpr std::size_t followed = 1U << 14U;
  latest_.resize(followed);
  queue_names_ = names.queues;
}

void Moments::write(const TraceRow& row) {
  constexpr std::size_t kept = 256;
  if (row.event == Event::enqueued && row.queue >= 0) {
    reached_.insert(row.queue);
  }
  const std::uint64_t slot = mix(0, static_cast<std::uint64_t>(row.publisher)) + row.number;
  const TraceRow before = std::exchange(latest_[slot % latest_.size()], row);
  if (before.number != row.number || before.publisher != row.publisher || before.time >= row.time) {
    return;
  }
  Gaps& gaps = gaps_[{before.event, row.event, std::max(before.queue, row.queue)}];
  gaps.concerns_consumer |= before.consumer >= 0 || row.consumer >= 0;
  if (++gaps.seen <= kept) {
    gaps.sample.emplace_back(before.time, row.time);
  } else if (const std::uint64_t place = mix(0, gaps.seen) % gaps.seen; place < kept) {
    gaps.sample[place] = {before.time, row.time};
  }
}

Time Moments::pick(Victim victim, Dice dice) const {
  const bool wants_consumer = victim == Victim::consumer || victim == Victim::downstream;
  std::vector<const Gaps*> kinds;
  for (const bool is_choosy : {wants_consumer || victim == Victim::publisher, false}) {
    for (const auto& entry : gaps_) {
      if (!is_choosy || entry.second.concerns_consumer == wants_consumer) {
        kinds.push_back(&entry.second);
      }
    }
    if (!kinds.empty()) {
      const auto& sample = kinds[dice.with("kind").bits() % kinds.size()]->sample;
      const auto [from, to] = sample[dice.with("gap").bits() % sample.size()];
      return from + static_cast<Time>(dice.unit() * static_cast<double>(to - from));
    }
  }
  return 0;
}

std::set<std::string> Moments::queues() const {
  std::set<std::string> names;
  for (const std::int32_t queue : reached_) {
    names.insert(queue_names_[static_cast<std::size_t>(queue)]);
  }
  return names;
}

}  // namespace brokersim::hunt
