#pragma once

#include <vector>

#include "sim/world/clients/process.hpp"

namespace brokersim {

class ConsumerInstance;

/// The orderly end of one process. Its consumers wind down, each as its `on_stop` says, and the process exits when all
/// are done or the first of their time limits is over.
class Shutdown : Pinned {
 public:
  explicit Shutdown(Process& process);

  void add(ConsumerInstance& instance) { instances_.push_back(&instance); }
  [[nodiscard]] bool is_under_way() const { return is_under_way_; }
  /// When the process starts again after its latest shutdown. While that is under way, this is the earliest time.
  [[nodiscard]] Time over_at() const { return is_under_way_ ? engine_.now() + 1 + downtime_ : over_at_; }

  /// The process is told to stop. It stays down until `until`, and longer by the time that it takes to exit.
  void signal(Time until);
  /// The process ends by itself, after an error that the consumer does not survive. Nobody kills it. Returns whether it
  /// will be started again.
  bool give_up(const ClientSpec& spec);
  /// Called when a consumer may have finished winding down.
  void review();
  void on_crash();

 private:
  void begin(Time downtime, bool has_grace_period);
  void exit();

  Process& process_;
  Engine& engine_;
  std::vector<ConsumerInstance*> instances_;
  bool is_under_way_ = false;
  Time downtime_ = 0;
  Time over_at_ = 0;
  Deadline exit_timer_;
};

}  // namespace brokersim
