#include "sim/jobs/explain/biography.hpp"

#include <algorithm>
#include <utility>

namespace brokersim {
namespace {

/// Two rounds of a loop show its period.
constexpr std::uint64_t times_told = 2;
/// Fewer repetitions than this are told in full, such as five rounds through a delay queue.
constexpr std::size_t shortest_fold = 32;
/// This many entries are told after a fold, to show what led up to the end of a loop.
constexpr std::size_t told_after_fold = 3;

}  // namespace

void Biography::add(const TraceRow& row) {
  const Happening what{row.event, row.queue < 0 ? unrouted : static_cast<Account>(row.queue), row.consumer, row.cause,
                       std::exchange(next_repeat_, std::nullopt)};
  if (row.event == Event::pending) {
    // A pending copy is only counted, since the ending tells where it is.
    ++counts_[what];
  } else if (row.event != Event::lost && row.event != Event::failed) {
    latest_[what.account] = what;
    append({row.time, what});
  }
}

void Biography::append(Entry entry) {
  if (++counts_[entry.what] <= times_told) {
    flush();
    entries_.push_back(std::move(entry));
    return;
  }
  recent_.push_back(std::move(entry));
  if (!folded_.tally.empty() || recent_.size() > shortest_fold) {
    while (recent_.size() > told_after_fold) {
      fold_oldest();
    }
  }
}

void Biography::fold_oldest() {
  const Entry& oldest = recent_.front();
  auto& tally = folded_.tally;
  folded_.time = tally.empty() ? oldest.time : folded_.time;
  folded_.until = oldest.time;
  const auto known =
      std::find_if(tally.begin(), tally.end(), [&](const auto& counted) { return counted.first == oldest.what; });
  ++(known != tally.end() ? *known : tally.emplace_back(oldest.what, 0)).second;
  recent_.pop_front();
}

void Biography::flush() {
  if (!folded_.tally.empty()) {
    entries_.push_back(std::exchange(folded_, {}));
  }
  entries_.insert(entries_.end(), recent_.begin(), recent_.end());
  recent_.clear();
}

void Biography::close(Ending ending) {
  flush();
  ending_ = std::move(ending);
}

bool Biography::was_processed() const {
  return std::any_of(counts_.begin(), counts_.end(), [](const auto& counted) {
    return counted.first.event == Event::processed || counted.first.event == Event::processed_onward;
  });
}

Biography::Happening Biography::latest_in(Account account) const {
  const auto found = latest_.find(account);
  return found != latest_.end() ? found->second : Happening{};
}

}  // namespace brokersim
