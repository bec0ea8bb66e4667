#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/support/callback.hpp"
#include "core/support/pinned.hpp"
#include "core/support/time.hpp"

namespace brokersim {

/// Counts over time, in at most 500 intervals, which widen as the run goes on. Only intervals in which something
/// happened take room, so that a long wait does not blur a short burst.
class Timeline : Pinned {
 public:
  /// `queued` is the change in the number of copies that queues hold.
  enum Series : std::uint8_t { produced, sent, confirmed, processed, duplicates, queued, lost, failed, series_count };
  static constexpr std::array<const char*, series_count> names{"produced",   "sent",   "confirmed", "processed",
                                                               "duplicates", "queued", "lost",      "failed"};
  using Counts = std::array<std::int64_t, series_count>;

  struct Interval {
    Time start = 0;
    Counts counts{};
  };

  /// Intervals from time 0 on, with none left out.
  struct Even {
    Time interval;
    std::vector<Counts> counts;
  };

  [[nodiscard]] Time interval() const { return interval_; }
  /// The intervals are sorted by time.
  [[nodiscard]] const std::vector<Interval>& busy_intervals() const { return busy_; }
  [[nodiscard]] Even even() const;

  /// `listener` is called whenever a count falls in a different interval from the previous count.
  void listen(std::optional<Callback> listener) { listener_ = listener; }

  void add(Series series, Time time, std::int64_t amount = 1) {
    if (static_cast<std::uint64_t>(time - current_start_) >= static_cast<std::uint64_t>(interval_)) [[unlikely]] {
      move_to(time);
    }
    (*current_)[series] += amount;
  }

 private:
  [[gnu::noinline]] void move_to(Time time);
  void widen();

  Time interval_ = millisecond;
  std::vector<Interval> busy_{1};
  Counts* current_ = &busy_.front().counts;
  Time current_start_ = 0;
  std::optional<Callback> listener_;
};

}  // namespace brokersim
