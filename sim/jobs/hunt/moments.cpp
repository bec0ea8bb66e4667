#include "sim/jobs/hunt/moments.hpp"

namespace brokersim::hunt {

void Moments::begin(const TraceNames& names) {
  constexpr std::size_t followed = 1U << 14U;
  latest_.resize(followed);
  queue_names_ = names.queues;
  is_reached_.resize(queue_names_.size());
  for (const std::string& name : queue_names_) {
    is_watched_.push_back(!bystanders_.contains(name));
  }
}

void Moments::write(const TraceRow& row) {
  constexpr std::size_t kept = 64;
  ++rows_;
  if (row.queue >= 0 && !is_watched_[static_cast<std::size_t>(row.queue)]) {
    return;
  }
  if (row.event == Event::produced) {
    productions_.push_back(row.time);
  } else if (row.event == Event::routed || row.event == Event::forwarded || row.event == Event::enqueued) {
    is_reached_[static_cast<std::size_t>(std::max(row.queue, 0))] = true;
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

void Moments::end() {
  latest_ = std::vector<TraceRow>();
  for (const auto& [kind, gaps] : gaps_) {
    all_.push_back(&gaps);
    (gaps.concerns_consumer ? of_consumers_ : of_publishers_).push_back(&gaps);
  }
  for (std::size_t queue = 0; queue < queue_names_.size(); ++queue) {
    if (is_reached_[queue]) {
      queues_.insert(queue_names_[queue]);
    }
  }
}

const std::vector<const Moments::Gaps*>& Moments::concerning(Victim victim) const {
  const auto& own = victim == Victim::consumer || victim == Victim::downstream ? of_consumers_
                    : victim == Victim::publisher                              ? of_publishers_
                                                                               : all_;
  return own.empty() ? all_ : own;
}

std::pair<Time, Time> Moments::gap(Victim victim, std::uint64_t kind, Dice dice) const {
  const std::vector<const Gaps*>& kinds = concerning(victim);
  if (kinds.empty()) {
    return {};
  }
  const auto& sample = kinds[kind % kinds.size()]->sample;
  return sample[dice.with("gap").bits() % sample.size()];
}

Time Moments::pick(Victim victim, std::uint64_t kind, Dice dice) const {
  const auto [from, to] = gap(victim, kind, dice);
  return from + static_cast<Time>(dice.unit() * static_cast<double>(to - from));
}

Time Moments::busiest(Time length) const {
  std::pair<std::ptrdiff_t, Time> best{0, 0};
  auto last = productions_.begin();
  for (auto first = productions_.begin(); first != productions_.end(); ++first) {
    last = std::find_if(last, productions_.end(), [&](Time time) { return time > *first + length; });
    best = last - first > best.first ? std::pair(last - first, *first) : best;
  }
  return best.second;
}

}  // namespace brokersim::hunt
