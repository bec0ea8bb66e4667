#pragma once

#include <map>

#include "sim/engine/deadline.hpp"

namespace brokersim {

class ConsumerInstance;
class Subscription;

/// Adds workers while one is kept busy and stops them while they are idle, as Spring's simple container does.
class WorkerScaling : Pinned {
 public:
  explicit WorkerScaling(ConsumerInstance& instance);

  /// The worker of this channel has finished a call, which began at `began_at`.
  void on_call_over(const Subscription& subscription, Time began_at);
  void on_restart();

 private:
  struct Streak {
    std::uint32_t calls = 0;
    Time idle_since = 0;
  };

  void add_worker();
  void stop_idle_worker();

  ConsumerInstance& instance_;
  const Engine& engine_;
  std::map<const Subscription*, Streak> streaks_;
  Time may_add_at_ = 0;
  Time may_stop_at_ = 0;
  Deadline add_timer_;
  Deadline stop_timer_;
};

}  // namespace brokersim
