#pragma once

#include <set>

#include "sim/world/faults/effect.hpp"

namespace brokersim {

/// One entry of a scenario's changes, and what came of it.
class Change : Pinned {
 public:
  enum class Status : std::uint8_t { not_begun, running, done, refused };

  Change(Deployment& deployment, const ChangeSpec& spec);

  [[nodiscard]] const ChangeSpec& spec() const { return spec_; }
  /// Such as "changes[2]".
  [[nodiscard]] std::string path() const;
  [[nodiscard]] Status status() const { return status_; }
  // Each is `never` until then.
  [[nodiscard]] Time began_at() const { return began_at_; }
  [[nodiscard]] Time ended_at() const { return ended_at_; }
  /// The broker's error if it refused the step, or else what is worth knowing of the step's effect; may be empty.
  [[nodiscard]] const std::string& remark() const { return remark_; }
  /// The queues that the step acted on; empty if it concerns all.
  [[nodiscard]] const std::set<Account>& queues() const { return queues_; }
  /// Those of them that lost their dead-letter exchange by it.
  [[nodiscard]] const std::set<Account>& bereft_queues() const { return bereft_queues_; }

  /// Whether `proceed` would do anything now. An operator waits while the nodes that a step needs are away.
  [[nodiscard]] bool can_proceed() const;
  /// Begins the step, or takes it further.
  void proceed();
  /// The time before which a running step does nothing, though the run goes on.
  [[nodiscard]] Time rests_until() const { return rests_until_; }

 private:
  [[nodiscard]] Consumer& consumer() const { return deployment_.consumers[spec_.consumer]; }
  [[nodiscard]] const core::Queue* live_queue() const;
  [[nodiscard]] bool are_all_nodes_up() const;
  void begin();
  void change_topology();
  void compare_policies(const std::map<const core::Queue*, core::Table>& before);
  void restart_next_node();
  void end(Status status, Time time);

  Deployment& deployment_;
  Cluster& cluster_;
  const ChangeSpec& spec_;
  Status status_ = Status::not_begun;
  Time began_at_ = never;
  Time ended_at_ = never;
  Time rests_until_ = 0;
  std::string remark_;
  std::set<Account> queues_;
  std::set<Account> bereft_queues_;
  /// A rolling restart stops each node as this fault would.
  FaultSpec restart_{.kind = FaultKind::broker_restart};
  Exposure caught_;
  std::size_t restarted_nodes_ = 0;
  bool awaits_node_ = false;
};

}  // namespace brokersim
