#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/support/callback.hpp"
#include "core/support/pinned.hpp"
#include "sim/engine/radix_heap.hpp"

namespace brokersim {

class Timer;

/// The virtual clock. It fires timers in the order of their times, and ties in the order in which they were set.
class Engine : Pinned {
 public:
  [[nodiscard]] Time now() const { return now_; }
  /// Whether any timer is set that is not in the background.
  [[nodiscard]] bool has_work() const { return foreground_ > 0; }

  /// Fires the next timer that is due by `limit`. If there is none, moves the clock to `limit` and returns false.
  bool step(Time limit);
  /// No timer fires before this.
  [[nodiscard]] Time next_time() const { return events_.next_time(); }
  /// When the next timer fires that is not in the background. It looks at every event.
  Time next_work();
  /// From now on, a timer that is cancelled may be destroyed. It looks at every event.
  void forget_cancelled();

 private:
  friend class Timer;

  struct Event {
    Time time;
    Timer* timer;
    std::uint64_t generation;

    void prefetch() const { __builtin_prefetch(timer); }
  };

  RadixHeap<Event> events_;
  /// Stands in for the timers of events that no longer count. It is never set.
  std::unique_ptr<Timer> stand_in_;
  Time now_ = 0;
  std::int64_t foreground_ = 0;
};

/// One pending event, which its owner sets again and again. A timer must live for as long as its engine runs, or until
/// `forget_cancelled`. An owner with many events in time order keeps them in a FIFO and sets one timer for the first.
class Timer : Pinned {
 public:
  Timer(Engine& engine, Callback callback) : engine_(engine), callback_(callback) {}

  [[nodiscard]] bool is_set() const { return due_ != never; }
  [[nodiscard]] Time due() const { return due_; }

  /// Replaces the earlier setting. `time` must be neither in the past nor `never`.
  [[gnu::always_inline]] void set(Time time) {
    engine_.foreground_ += is_set() ? 0 : weight_;
    due_ = time;
    engine_.events_.push(time, this, ++generation_);
  }

  /// O(1): the event stays in the heap and is skipped.
  void cancel() {
    engine_.foreground_ -= is_set() ? weight_ : 0;
    due_ = never;
    ++generation_;
  }

  /// A timer in the background fires like any other, but does not count as work.
  void set_background(bool background) {
    const int weight = background ? 0 : 1;
    engine_.foreground_ += is_set() ? weight - weight_ : 0;
    weight_ = weight;
  }

 private:
  friend class Engine;

  Engine& engine_;
  Callback callback_;
  Time due_ = never;
  std::uint64_t generation_ = 0;
  int weight_ = 1;
};

inline Time Engine::next_work() {
  Time earliest = never;
  events_.for_each([&](const Event& event) {
    if (event.generation == event.timer->generation_ && event.timer->weight_ > 0) {
      earliest = std::min(earliest, event.time);
    }
  });
  return earliest;
}

inline void Engine::forget_cancelled() {
  if (!stand_in_) {
    stand_in_ = std::make_unique<Timer>(*this, Callback::to<&Engine::forget_cancelled>(this));
  }
  events_.for_each([&](Event& event) {
    if (event.generation != event.timer->generation_) {
      event.timer = stand_in_.get();
    }
  });
}

inline bool Engine::step(Time limit) {
  while (events_.next_time() <= limit) {
    const Event& event = events_.pop();
    if (Timer& timer = *event.timer; event.generation == timer.generation_) {
      now_ = event.time;
      foreground_ -= timer.weight_;
      timer.due_ = never;
      timer.callback_();
      return true;
    }
  }
  now_ = std::max(now_, limit);
  return false;
}

}  // namespace brokersim
