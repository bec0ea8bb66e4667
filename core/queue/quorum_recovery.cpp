// The part of a quorum queue that copes with the loss of a channel, a leader or a node, and with its own deletion.

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/channel/channel.hpp"
#include "core/queue/quorum_queue.hpp"

namespace brokersim::core {

void QuorumQueue::channel_down(const Channel& channel, bool has_failed) {
  forget_absence_of(channel);
  // Messages are requeued consumer by consumer, the oldest consumer first. Gets follow, in the alphabetical order of
  // their tags.
  std::vector<std::tuple<std::uint64_t, std::string, std::uint64_t>> order;
  checkouts_.for_each([&](std::uint64_t number, const Checkout& held) {
    if (held.channel == &channel) {
      const bool is_get = held.consumer == nullptr;
      const std::uint64_t age = is_get ? unlimited : held.consumer->seniority;
      order.emplace_back(runtime_.limits.orders_consumers_by_age ? age : 0,
                         is_get ? std::to_string(held.get_tag) : held.consumer->tag, number);
    }
  });
  std::sort(order.begin(), order.end());

  const std::uint32_t consumers_before = consumer_count();
  consumers_.remove_waiting_of(channel);
  for (const auto& [seniority, tag, number] : order) {
    const Checkout held = *checkouts_.take(number);
    release(held);
    // As in RabbitMQ, a yielding consumer whose last message meets the delivery limit here goes back to standing by,
    // and so outlives its channel.
    const bool is_kept = give_back(held.entry, has_failed);
    if ((!is_kept || runtime_.limits.yielding_consumer_outlives_channel) && held.consumer != nullptr) {
      consumers_.review(*held.consumer);
    }
  }
  consumers_.remove_attached_of(channel);
  senders_.remove(channel);
  consumers_.elect();
  if (consumer_count() != consumers_before) {
    note_activity();
  }
}

void QuorumQueue::suspect(const Channel& channel) {
  bool is_worth_waiting = false;
  for (Consumer* consumer : consumers_.attached()) {
    if (consumer->channel == &channel) {
      consumer->is_suspected = true;
      is_worth_waiting |= consumer->unsettled > 0 || settings_.single_active_consumer;
    }
  }
  if (!is_worth_waiting || settings_.consumer_disconnected_timeout == 0) {
    channel_down(channel);
    return;
  }
  consumers_.remove_waiting_of(channel);
  forget_absence_of(channel);
  absentees_.push_back({&channel, runtime_.now + settings_.consumer_disconnected_timeout});
}

void QuorumQueue::forget_absence_of(const Channel& channel) {
  std::erase_if(absentees_, [&](const Absentee& absentee) { return absentee.channel == &channel; });
}

// A consumer that is known to be dead has failed, and one that is only late has not.
void QuorumQueue::give_up_absentees(std::optional<NodeId> restarted) {
  for (const auto& [channel, due] : std::vector(absentees_)) {
    if (restarted ? channel->connection().node == restarted : due <= runtime_.now) {
      channel_down(*channel, restarted.has_value());
    }
  }
}

void QuorumQueue::stop(std::optional<Position> surviving) {
  std::uint64_t position = applied_;
  log_.erase_if([&](const Command& command) {
    const bool lost = surviving && position++ >= surviving->entries;
    if (lost && command.kind == Command::Kind::enqueue) {
      leave(command.message, Exit::not_written, command.guard());
    }
    return lost;
  });
  applied_ = surviving ? position - log_.size() : applied_;
  senders_.clear();
  halt();
}

void QuorumQueue::halt() {
  dead_letters_.rewind();
  wake_timer_.clear();
  unused_timer_.clear();
}

void QuorumQueue::set_leaderless(bool is_leaderless) {
  is_leaderless_ = is_leaderless;
  if (is_leaderless) {
    leaderless_from_ = applied_ + log_.size();
    halt();
  } else {
    note_activity();
    advance();
  }
}

void QuorumQueue::drop_uncommitted(NodeId from) {
  for (std::size_t index = 0; index < log_.size(); ++index) {
    Command& command = log_[index];
    if (command.kind == Command::Kind::enqueue && !command.guarded &&
        (command.from == from || command.sender == nullptr)) {
      drop_publish(command, Exit::not_written);
    }
  }
}

void QuorumQueue::drop_unsent() {
  for (std::size_t index = std::max(leaderless_from_, applied_) - applied_; index < log_.size(); ++index) {
    Command& command = log_[index];
    if (command.kind == Command::Kind::enqueue && !command.guarded && command.sender != nullptr &&
        !channel_of(command).is_open()) {
      drop_publish(command, Exit::died_with_channel);
    }
  }
}

// A command without effect takes the slot, so that later commands keep their positions.
void QuorumQueue::drop_publish(Command& command, Exit exit) {
  leave(command.message, exit);
  command = {.kind = Command::Kind::resume};
}

void QuorumQueue::start() {
  started_at_ = runtime_.now;
  written({unlimited, 0});

  std::vector<const Channel*> channels;
  const auto note = [&](const Channel* channel) {
    if (std::find(channels.begin(), channels.end(), channel) == channels.end()) {
      channels.push_back(channel);
    }
  };
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { note(held.channel); });
  for (const auto* group : {&consumers_.attached(), &consumers_.waiting()}) {
    for (const Consumer* consumer : *group) {
      note(consumer->channel);
    }
  }
  // The queue learns of the closed channels one by one, and meanwhile delivers to those that it still thinks open.
  std::sort(channels.begin(), channels.end(),
            [](const Channel* left, const Channel* right) { return left->id() < right->id(); });
  for (const Channel* channel : channels) {
    channel_down(*channel);
    advance();
  }
  note_activity();
  advance();
}

// What is queued keeps its order.
void QuorumQueue::on_upgrade() {
  const QuorumBacklog old = std::exchange(backlog_, QuorumBacklog(runtime_.limits));
  old.for_each([&](const Entry& entry) { backlog_.append_without_priority(entry); });
  if (delays_.size() == 0) {
    delays_ = QuorumDelays(runtime_.limits);
  }
  consumers_.set_yielding(runtime_.limits.single_consumer_yields);
  settings_ = current_settings();
}

void QuorumQueue::list_senders(std::set<const Sender*>& senders) const {
  log_.for_each([&](const Command& command) { senders.insert(command.sender); });
  checkouts_.for_each([&](std::uint64_t /*number*/, const Checkout& held) { senders.insert(held.channel); });
  for (const auto* group : {&consumers_.attached(), &consumers_.waiting()}) {
    for (const Consumer* consumer : *group) {
      senders.insert(consumer->channel);
    }
  }
  for (const Absentee& absentee : absentees_) {
    senders.insert(absentee.channel);
  }
  senders_.list(senders);
}

void QuorumQueue::dismantle() {
  for (const auto* group : {&consumers_.attached(), &consumers_.waiting()}) {
    for (Consumer* consumer : *group) {
      consumer->channel->cancel_by_broker(*consumer);
    }
  }
  while (!log_.empty()) {
    if (const Command command = log_.pop(); command.kind == Command::Kind::enqueue && command.sender != nullptr) {
      confirm(command);
    }
  }
  backlog_ = QuorumBacklog(runtime_.limits);
  delays_ = QuorumDelays(runtime_.limits);
  absentees_.clear();
  consumers_ = QuorumConsumers(false, false);
  senders_.clear();
  dead_letters_.clear();
  checkouts_.clear();
  open_gets_ = 0;
  wake_timer_.clear();
  unused_timer_.clear();
}

}  // namespace brokersim::core
