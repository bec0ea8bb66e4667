#include "core/held_commands.hpp"

#include "core/channel/channel.hpp"
#include "core/queue/quorum_senders.hpp"

namespace brokersim::core {
namespace {

bool is_resent(const Runtime::Letter& letter) {
  return letter.queue->storage() == Queue::Storage::log && letter.command.sender != nullptr;
}

}  // namespace

bool HeldCommands::intercept(const Runtime::Letter& letter) {
  const auto& [queue, command] = letter;
  const Partition::Cut& cut = runtime_.partition.cuts.at(command.from, queue->node());
  const bool is_enqueue = command.kind == Command::Kind::enqueue;
  if (!cut.is_open || queue->storage() == Queue::Storage::none || (is_enqueue && command.silent)) {
    return false;
  }
  const bool is_given_up = cut.given_up_at != never;
  // The queue has no need of this command to know that the channel is gone, so it overtakes the held ones.
  if (is_given_up && command.kind == Command::Kind::channel_down) {
    timer_.set(runtime_.now, BrokerTimer::Urgency::work);
    return false;
  }
  const Time fails_at = is_given_up ? failure_after(runtime_.now, cut.given_up_at) : never;
  held_.push_back({letter, fails_at, is_given_up});
  count(letter, 1);
  if (is_enqueue && !is_resent(letter) && fails_at < timer_.due()) {
    timer_.set(fails_at, BrokerTimer::Urgency::work);
  }
  return true;
}

// A channel that has used up its credit with a queue takes no more from its connection.
void HeldCommands::count(const Runtime::Letter& letter, int change) {
  constexpr int classic_credit = 400;
  if (letter.command.kind != Command::Kind::enqueue || letter.command.sender == nullptr) {
    return;
  }
  const int credit = letter.queue->storage() == Queue::Storage::log ? QuorumSenders::soft_limit : classic_credit;
  int& publishes = publishes_[{letter.command.sender, letter.queue}];
  const bool was_over = publishes > credit;
  publishes += change;
  if (was_over != (publishes > credit)) {
    letter.command.sender->throttle(!was_over);
  }
}

// When its call for the delegates fails, the channel sends the publishes that waited behind it, in a new try to
// connect. Only then does it read that the queue is down, and nack them, although they may yet arrive.
void HeldCommands::send_after_failed_call(Held& held) const {
  auto& [queue, command] = held.letter;
  auto& channel = static_cast<Channel&>(*command.sender);
  channel.give_up_asking_for_delegates();
  command.awaits_delegates = false;
  held.fails_at = runtime_.now + connection_try;
  if (const std::uint64_t sequence = std::exchange(command.number, 0); sequence != 0) {
    channel.refused(sequence, *queue);
  }
}

bool HeldCommands::drop_if_lost(Held& held) {
  const auto& [queue, command] = held.letter;
  const bool is_given_up = runtime_.partition.has_given_up(command.from, queue->node());
  held.needs_resend |= is_given_up || unaware_of_leader_.contains({queue, command.from});
  if (command.kind == Command::Kind::enqueue && !is_resent(held.letter)) {
    const bool has_failed = held.fails_at == never ? held.needs_resend : held.fails_at <= runtime_.now;
    if (has_failed && command.awaits_delegates) {
      send_after_failed_call(held);
      return false;
    }
    if (has_failed) {
      queue->refuse(command, Exit::queue_down);
    }
    return has_failed;
  }
  if (command.sender == nullptr || command.guarded || command.kind == Command::Kind::channel_down) {
    return false;
  }
  // A channel that comes back into reach subscribes by itself.
  const bool is_lost = (held.needs_resend && !static_cast<Channel*>(command.sender)->is_open()) ||
                       (is_given_up && command.kind == Command::Kind::subscribe);
  if (is_lost && command.kind == Command::Kind::enqueue) {
    queue->refuse(command, Exit::died_with_channel);
  }
  return is_lost;
}

void HeldCommands::review() {
  const Partition& partition = runtime_.partition;
  Time next_failure = never;
  for (Held& held : std::exchange(held_, {})) {
    const auto& [queue, command] = held.letter;
    const bool overtakes =
        command.kind == Command::Kind::channel_down && partition.has_given_up(command.from, queue->node());
    if (drop_if_lost(held)) {
      count(held.letter, -1);
    } else if (overtakes || !partition.separates(command.from, queue->node())) {
      count(held.letter, -1);
      runtime_.mailbox.push(held.letter);
    } else {
      held_.push_back(held);
      if (command.kind == Command::Kind::enqueue && !is_resent(held.letter)) {
        next_failure = std::min(next_failure, held.fails_at);
      }
    }
  }
  std::erase_if(unaware_of_leader_,
                [&](const auto& each) { return !partition.separates(each.second, each.first->node()); });
  timer_.set(next_failure, BrokerTimer::Urgency::work);
}

void HeldCommands::on_new_leader(const Queue& queue, NodeId nodes) {
  for (NodeId node = 0; node < nodes; ++node) {
    if (runtime_.partition.separates(node, queue.node())) {
      unaware_of_leader_.emplace(&queue, node);
    }
  }
}

void HeldCommands::drop_publishes_from(NodeId node) {
  std::erase_if(held_, [&](const Held& held) {
    const auto& [queue, command] = held.letter;
    const bool is_lost = command.from == node && command.kind == Command::Kind::enqueue;
    if (is_lost) {
      count(held.letter, -1);
      queue->refuse(command, Exit::not_written);
    }
    return is_lost;
  });
}

}  // namespace brokersim::core
