// What a partition does to a channel's confirms and consumers. A queue goes on delivering to a consumer that is cut
// off, since it cannot tell, until its node gives the channel's node up.

#include <algorithm>
#include <set>
#include <utility>

#include "core/channel/channel.hpp"

namespace brokersim::core {

bool Channel::has_room_in_transit(const Consumer& consumer) const {
  constexpr std::ptrdiff_t unsent_message_limit = 200;
  return std::count_if(in_transit_.begin(), in_transit_.end(), [&](const InTransit& each) {
           return each.consumer->queue == consumer.queue;
         }) < unsent_message_limit;
}

// Commands to a classic queue on another node go through one of that node's delegate processes. A channel asks how many
// there are before it sends its first.
bool Channel::ask_for_delegates(const Queue& queue) {
  if (queue.storage() != Queue::Storage::index) {
    return false;
  }
  knows_delegates_ = !runtime_.partition.separates(connection_.node, queue.node());
  return !knows_delegates_;
}

void Channel::keep_in_transit(Consumer& consumer, const Delivery& delivery) {
  runtime_.host.observe({.kind = Observation::Kind::shadowed, .message = delivery.message, .queue = consumer.queue});
  in_transit_.push_back({&consumer, delivery});
}

void Channel::keep_in_transit(std::uint64_t confirm, Queue& queue) {
  if (queue.storage() == Queue::Storage::none) {
    confirms_.accept(confirm);
    note_confirm_news();
  } else {
    confirms_in_transit_.emplace_back(confirm, &queue);
  }
}

// A classic queue that is given up gets a nack for a message that it has stored. A quorum queue confirms again.
void Channel::review_confirms_in_transit() {
  for (const auto& [sequence, queue] : std::exchange(confirms_in_transit_, {})) {
    if (queue->storage() == Queue::Storage::index && runtime_.partition.has_given_up(connection_.node, queue->node())) {
      refused(sequence, *queue);
    } else {
      confirmed(sequence, *queue);
    }
  }
}

void Channel::end_transit(const Queue* from, bool arrives) {
  for (const InTransit& each : std::exchange(in_transit_, {})) {
    const Queue* queue = each.consumer->queue;
    if (from != nullptr && queue != from) {
      in_transit_.push_back(each);
      continue;
    }
    if (arrives && each.consumer->subscribed) {
      deliver(*each.consumer, each.delivery);
    }
    runtime_.host.observe({.kind = Observation::Kind::forgotten, .message = each.delivery.message, .queue = queue});
  }
}

// The member on this node makes the deliveries as it catches up with the log, even those that the queue has since taken
// back. Once their messages are gone the log is cut short, and the member gets a snapshot instead.
bool Channel::log_still_has_transit(const Queue& queue) const {
  std::set<std::uint32_t> tickets;
  for (const InTransit& each : in_transit_) {
    if (each.consumer->queue == &queue) {
      tickets.insert(each.delivery.message.ticket);
    }
  }
  bool has_any = false;
  if (!tickets.empty()) {
    queue.for_each_copy(
        [&](const Entry& entry, Place /*place*/) { has_any = has_any || tickets.contains(entry.message.ticket); });
  }
  return has_any;
}

// Only a classic queue's consumers are cancelled. A quorum queue merely suspects them.
void Channel::lose_sight_of(Queue& queue) {
  given_up_queues_.push_back(&queue);
  post(queue, {.kind = Command::Kind::channel_down, .silent = true, .sender = this});
  if (queue.storage() != Queue::Storage::index) {
    return;
  }
  end_transit(&queue, false);
  for (const auto& consumer : consumers_) {
    if (consumer->queue == &queue) {
      cancel_by_broker(*consumer);
    }
  }
}

void Channel::regain_sight_of(Queue& queue) {
  end_transit(&queue, log_still_has_transit(queue));
  for (const auto& consumer : consumers_) {
    if (consumer->queue == &queue && consumer->subscribed && queue.storage() == Queue::Storage::log) {
      post(queue, {.kind = Command::Kind::subscribe, .sender = this, .consumer = consumer.get()});
    }
  }
}

void Channel::review_reach() {
  const Partition& partition = runtime_.partition;
  const NodeId node = connection_.node;
  review_confirms_in_transit();
  for (const auto& consumer : consumers_) {
    Queue& queue = *consumer->queue;
    if (std::exchange(consumer->is_cut_off, partition.separates(node, queue.node())) && !consumer->is_cut_off) {
      post(queue, {.kind = Command::Kind::resume, .sender = this});
    }
  }
  for (Queue* queue : known_queues_) {
    const auto given_up = std::find(given_up_queues_.begin(), given_up_queues_.end(), queue);
    const bool was_given_up = given_up != given_up_queues_.end();
    if (partition.separates(node, queue->node())) {
      if (!was_given_up && partition.has_given_up(node, queue->node())) {
        lose_sight_of(*queue);
      }
    } else if (was_given_up) {
      given_up_queues_.erase(given_up);
      regain_sight_of(*queue);
    } else if (!in_transit_.empty()) {
      end_transit(queue, true);
    }
  }
}

}  // namespace brokersim::core
