#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "core/broker.hpp"
#include "sim/world/node/machine.hpp"

namespace brokersim {

/// What Raft does for the quorum queues of a cluster, as far as clients can tell: a command is committed once most
/// members have synced it, and nothing is committed while the queue has no leader.
class Replication : Pinned {
 public:
  Replication(Engine& engine, core::Broker& broker, std::deque<Machine>& machines, Time rtt, Dice dice);

  /// The queue's first leader is the node that it is on, and its other members are the next nodes.
  void add(core::Queue& queue);
  void write(const core::Queue& queue, std::uint64_t position, std::optional<std::uint32_t> message_size);
  void stored(core::NodeId node, const core::Queue& queue, std::uint64_t position);

  /// Call this once the machine is marked as down, and before `review`.
  void on_stopped(const Machine& machine);
  /// Call this when nodes have started, stopped or been cut off.
  void review(const core::Partition& partition);
  [[nodiscard]] bool can_commit(const core::Queue& queue) const;
  [[nodiscard]] const std::vector<core::NodeId>& members_of(const core::Queue& queue) const {
    return groups_[queue.id()]->members;
  }

 private:
  struct Group : Pinned {
    Group(Replication& replication, core::Queue& replicated);
    void elect() { owner.take_office(*this); }

    Replication& owner;
    core::Queue& queue;
    std::vector<core::NodeId> members;
    /// The members that the leader reaches, itself included.
    std::vector<core::NodeId> followers;
    core::NodeId leader;
    bool has_leader = true;
    bool leader_has_stopped = false;
    std::uint64_t term = 0;
    std::array<std::uint64_t, core::most_nodes> stored{};
    std::uint64_t end = 0;
    std::uint64_t agreed = 0;
    std::uint64_t committed = 0;
    Timer election;
  };

  /// The news, on its way back to the leader, that most members have stored a position.
  struct Agreement {
    Time arrival;
    Group* group;
    std::uint64_t term;
    std::uint64_t position;
  };

  [[nodiscard]] std::vector<core::NodeId> reached_from(const Group& group, core::NodeId node) const;
  [[nodiscard]] std::optional<core::NodeId> candidate_of(const Group& group) const;
  [[nodiscard]] Time election_time(const Group& group, core::NodeId candidate) const;
  void review(Group& group);
  void take_office(Group& group);
  void catch_up(Group& group);
  void commit();

  Engine& engine_;
  core::Broker& broker_;
  std::deque<Machine>& machines_;
  Time rtt_;
  Dice dice_;
  core::Partition partition_;
  /// By the id of the queue.
  std::vector<std::unique_ptr<Group>> groups_;
  Ring<Agreement> agreements_;
  Timer commit_timer_;
};

}  // namespace brokersim
