#include "sim/world/cluster/replication.hpp"

#include <cmath>

namespace brokersim {

Replication::Replication(Engine& engine, core::Broker& broker, std::deque<Machine>& machines, Time rtt, Dice dice)
    : engine_(engine),
      broker_(broker),
      machines_(machines),
      rtt_(rtt),
      dice_(dice),
      commit_timer_(engine, Callback::to<&Replication::commit>(this)) {}

Replication::Group::Group(Replication& replication, core::Queue& replicated)
    : owner(replication),
      queue(replicated),
      leader(replicated.node()),
      election(replication.engine_, Callback::to<&Group::elect>(this)) {
  constexpr std::int64_t default_size = 3;
  const auto wanted = core::find_as<std::int64_t>(queue.declaration().arguments, "x-quorum-initial-group-size");
  const auto nodes = static_cast<std::int64_t>(owner.machines_.size());
  for (std::int64_t offset = 0; offset < std::clamp<std::int64_t>(wanted.value_or(default_size), 1, nodes); ++offset) {
    members.push_back(static_cast<core::NodeId>((leader + offset) % nodes));
  }
  followers = members;
}

void Replication::add(core::Queue& queue) {
  groups_.resize(std::max<std::size_t>(groups_.size(), queue.id() + 1));
  groups_[queue.id()] = std::make_unique<Group>(*this, queue);
}

void Replication::write(const core::Queue& queue, std::uint64_t position, std::optional<std::uint32_t> message_size) {
  Group& group = *groups_[queue.id()];
  group.end = position;
  for (const core::NodeId node : group.followers) {
    machines_[node].log.write(group.queue, {position, 0}, message_size);
  }
}

void Replication::stored(core::NodeId node, const core::Queue& queue, std::uint64_t position) {
  Group& group = *groups_[queue.id()];
  group.stored.at(node) = position;
  std::array<std::uint64_t, core::most_nodes> positions{};
  std::transform(group.followers.begin(), group.followers.end(), positions.begin(),
                 [&](core::NodeId other) { return group.stored.at(other); });
  std::sort(positions.begin(), positions.end(), std::greater<>());
  const std::uint64_t agreed = positions.at(group.members.size() / 2);
  if (agreed > group.agreed) {
    group.agreed = agreed;
    agreements_.push({engine_.now() + rtt_, &group, group.term, agreed});
    if (!commit_timer_.is_set()) {
      commit_timer_.set(agreements_.front().arrival);
    }
  }
}

void Replication::commit() {
  while (!agreements_.empty() && agreements_.front().arrival <= engine_.now()) {
    if (const Agreement agreement = agreements_.pop(); agreement.term == agreement.group->term) {
      agreement.group->committed = agreement.position;
      broker_.written(engine_.now(), agreement.group->queue, {agreement.position, 0});
    }
  }
  if (!agreements_.empty()) {
    commit_timer_.set(agreements_.front().arrival);
  }
}

// A channel resends its unanswered commands to a new leader. What a dead channel sent survives only if a leader has it.
void Replication::on_stopped(const Machine& machine) {
  for (const auto& group : groups_) {
    if (!group || group->queue.deleted()) {
      continue;
    }
    const bool leader_died = group->leader == machine.id && machine.stopped_by != FaultKind::broker_restart;
    group->leader_has_stopped |= group->leader == machine.id;
    for (const Machine& other : machines_) {
      if (leader_died ? !other.is_up : !group->has_leader && other.id == machine.id) {
        group->queue.drop_uncommitted(other.id);
      }
    }
  }
}

std::vector<core::NodeId> Replication::reached_from(const Group& group, core::NodeId node) const {
  std::vector<core::NodeId> reached;
  std::copy_if(group.members.begin(), group.members.end(), std::back_inserter(reached), [&](core::NodeId other) {
    return machines_[node].is_up && machines_[other].is_up && !partition_.separates(node, other);
  });
  return reached;
}

/// Finds a member that reaches a majority, and prefers the current leader.
std::optional<core::NodeId> Replication::candidate_of(const Group& group) const {
  const auto has_majority = [&](core::NodeId node) {
    return 2 * reached_from(group, node).size() > group.members.size();
  };
  if (has_majority(group.leader)) {
    return group.leader;
  }
  const auto found = std::find_if(group.members.begin(), group.members.end(), has_majority);
  return found != group.members.end() ? std::optional(*found) : std::nullopt;
}

bool Replication::can_commit(const core::Queue& queue) const { return candidate_of(*groups_[queue.id()]).has_value(); }

// A follower that is told of the leader's end waits for a moment: the ranges are the pauses in confirms that were
// measured on three real nodes. Silence is noticed by a detector that looks every 5 s, and the follower then waits
// for the next look and up to a second more.
Time Replication::election_time(const Group& group, core::NodeId candidate) const {
  const Machine& leader = machines_[group.leader];
  const auto between = [](Time least, Time most, Dice dice) -> Time {
    return least + std::llrint(dice.unit() * static_cast<double>(most - least));
  };
  const Dice dice = dice_.with(group.queue.name()).with(group.term);
  if (partition_.separates(candidate, leader.id) && !partition_.has_given_up(candidate, leader.id) &&
      !(group.leader_has_stopped && leader.stopped_by != FaultKind::power_loss)) {
    constexpr Time look = 5 * second;
    constexpr Time missed_beat = 150 * millisecond;
    Time first = never;
    for (const core::NodeId follower : reached_from(group, candidate)) {
      const Dice of_node = dice_.with("look").with(follower).with(static_cast<std::uint64_t>(engine_.now()));
      first = std::min(
          first, between(missed_beat, missed_beat + look, of_node) + between(look, look + second, dice.with(follower)));
    }
    return first;
  }
  if (!leader.is_up && leader.stopped_by == FaultKind::broker_restart) {
    return between(40 * millisecond, 95 * millisecond, dice);
  }
  return between(150 * millisecond, 520 * millisecond, dice);
}

void Replication::review(const core::Partition& partition) {
  partition_ = partition;
  for (const auto& group : groups_) {
    if (group && !group->queue.deleted()) {
      review(*group);
    }
  }
}

void Replication::review(Group& group) {
  const std::optional<core::NodeId> candidate = candidate_of(group);
  // A leader without a majority stays the leader for as long as no other member has a majority.
  if (!group.leader_has_stopped && candidate.value_or(group.leader) == group.leader) {
    group.queue.move_to(group.leader);
    if (group.has_leader) {
      catch_up(group);
    } else {
      group.election.set(engine_.now());
    }
    return;
  }
  if (std::exchange(group.has_leader, false)) {
    ++group.term;
    group.followers.clear();
    group.queue.set_leaderless(true);
  }
  if (!candidate) {
    group.election.cancel();
    return;
  }
  group.queue.move_to(*candidate);
  const bool is_leader_known_gone =
      !partition_.separates(*candidate, group.leader) || partition_.has_given_up(*candidate, group.leader);
  if (!group.election.is_set() || is_leader_known_gone) {
    group.election.set(std::min(group.election.due(), engine_.now() + election_time(group, *candidate)));
  }
}

void Replication::take_office(Group& group) {
  const bool is_the_same =
      std::exchange(group.leader, group.queue.node()) == group.queue.node() && !group.leader_has_stopped;
  group.has_leader = true;
  group.leader_has_stopped = false;
  group.agreed = group.committed;
  if (!group.queue.deleted()) {
    catch_up(group);
    broker_.set_leader(engine_.now(), group.queue, is_the_same);
  }
}

void Replication::catch_up(Group& group) {
  group.followers = reached_from(group, group.leader);
  if (group.end > group.committed) {
    write(group.queue, group.end, true);
  }
}

}  // namespace brokersim
