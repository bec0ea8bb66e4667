#pragma once

#include <deque>

#include "sim/world/changes/change.hpp"

namespace brokersim {

/// Takes the planned steps when they are due. A step that the broker refuses does not stop the later ones.
class Operator : Pinned {
 public:
  explicit Operator(Deployment& deployment);

  [[nodiscard]] const std::deque<Change>& steps() const { return steps_; }
  /// Whether a step is yet to begin within the run, whatever becomes of the others.
  [[nodiscard]] bool has_step_coming() const { return due_timer_.is_set(); }
  /// When the operator next finds a step that can go on, if nothing else happens; `never` if none can.
  [[nodiscard]] Time next_fruitful_look() const;
  /// Whether messages have gone to this queue since the latest step began or ended.
  [[nodiscard]] bool is_still_fed(Account account) const;

 private:
  [[nodiscard]] Time due_of(std::size_t index) const;
  void look();

  Engine& engine_;
  const Ledger& ledger_;
  std::deque<Change> steps_;
  /// All steps before this one have ended.
  std::size_t first_open_ = 0;
  /// By account, the copies that had gone there at the latest step.
  std::vector<std::uint64_t> copies_;
  Deadline due_timer_;
  /// It is set while a step waits for something other than a time, and keeps no run alive.
  Deadline look_timer_;
};

}  // namespace brokersim
