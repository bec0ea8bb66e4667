// The half of the broker that stops, starts and separates nodes.

#include <utility>

#include "core/broker.hpp"

namespace brokersim::core {

std::vector<Connection*> Broker::close_channels_on(NodeId node) {
  std::vector<Connection*> affected;
  for (Connection* connection : open_connections_) {
    if (connection->node == node) {
      affected.push_back(connection);
      while (!connection->channels.empty()) {
        connection->channels.front()->close();
      }
    }
  }
  return affected;
}

void Broker::shut_down(Time now, NodeId node) {
  runtime_.now = now;
  const AmqpError reason(ReplyCode::connection_forced, "broker forced connection closure with reason 'shutdown'");
  // All channels close first, so that no channel is delivered a message that another one requeues.
  for (Connection* connection : close_channels_on(node)) {
    close(*connection, &reason);
  }
  for (auto& [name, vhost] : vhosts_) {
    vhost.stop_plugins(node, /*is_crash=*/false);
  }
  stop_queues(node, [](const Queue& /*queue*/) { return std::nullopt; });
}

void Broker::crash(Time now, const std::function<Position(const Queue&)>& surviving, NodeId node) {
  runtime_.now = now;
  for (Connection* connection : open_connections_) {
    connection->died_with_node = connection->node == node;
  }
  // The queues that die with the node are down before they are told that these channels closed.
  for (Connection* connection : close_channels_on(node)) {
    connection->is_open = false;
  }
  std::erase_if(open_connections_, [](const Connection* connection) { return !connection->is_open; });
  for (auto& [name, vhost] : vhosts_) {
    vhost.stop_plugins(node, /*is_crash=*/true);
  }
  stop_queues(node, surviving);
}

bool Broker::shares_fate(const Queue& queue, NodeId node) const {
  if (queue.storage() == Queue::Storage::index) {
    return queue.node() == node;
  }
  return queue.storage() == Queue::Storage::log ? nodes_ == 1 : stopped_nodes_ == nodes_;
}

void Broker::stop_queues(NodeId node, const std::function<std::optional<Position>(const Queue&)>& surviving) {
  ++stopped_nodes_;
  for_each_queue([&](Queue& queue) {
    if (queue.deleted() || !shares_fate(queue, node)) {
      return;
    }
    if (queue.declaration().durable) {
      queue.stop(surviving(queue));
      queue.set_down(true);
    } else {
      queue.vhost().delete_queue(queue, Exit::queue_not_durable);
    }
  });
  if (stopped_nodes_ == nodes_ && !runtime_.limits.transient_exchanges_survive) {
    for (auto& [name, vhost] : vhosts_) {
      vhost.delete_transient_exchanges();
    }
  }
  std::erase_if(held_, [&](const Runtime::Letter& letter) {
    const bool is_lost = letter.command.from == node && letter.command.kind == Command::Kind::enqueue;
    if (is_lost) {
      throttle_sender(letter, false);
      letter.queue->refuse(letter.command, Exit::not_written);
    }
    return is_lost;
  });
  drain_mailbox();
}

void Broker::start(Time now, NodeId node) {
  runtime_.now = now;
  std::vector<Queue*> waking;
  for_each_queue([&](Queue& queue) {
    if (!queue.deleted() && shares_fate(queue, node)) {
      queue.set_down(false);
      waking.push_back(&queue);
    }
  });
  --stopped_nodes_;
  runtime_.is_starting = nodes_ == 1;
  for (Queue* queue : waking) {
    if (!queue->deleted()) {
      queue->start();
    }
  }
  drain_mailbox();
  runtime_.is_starting = false;
  // Plugins come up after the queues.
  for (auto& [name, vhost] : vhosts_) {
    vhost.start_plugins(node);
  }
  drain_mailbox();
  if (nodes_ > 1 && runtime_.limits.consumer_disconnected_timeout > 0) {
    for_each_queue([&](Queue& queue) {
      if (queue.storage() == Queue::Storage::log) {
        runtime_.post(node, queue, {.kind = Command::Kind::node_up});
      }
    });
    drain_mailbox();
  }
}

void Broker::set_partition(Time now, const Partition& partition) {
  runtime_.now = now;
  const Partition before = std::exchange(runtime_.partition, partition);
  is_divided_ = partition != Partition{};
  for (const Runtime::Letter& letter : std::exchange(held_, {})) {
    throttle_sender(letter, false);
    runtime_.mailbox.push(letter);
  }
  for (const Connection* connection : open_connections_) {
    for (Channel* channel : connection->channels) {
      channel->review_reach(before);
    }
  }
  drain_mailbox();
}

bool Broker::holds_publishes() const {
  return std::any_of(held_.begin(), held_.end(),
                     [](const Runtime::Letter& letter) { return letter.command.kind == Command::Kind::enqueue; });
}

void Broker::throttle_sender(const Runtime::Letter& letter, bool on) {
  if (letter.command.kind == Command::Kind::enqueue && letter.command.sender != nullptr) {
    letter.command.sender->throttle(on);
  }
}

// A channel resends its commands to a quorum queue until they arrive. No other command is resent.
bool Broker::intercept(const Runtime::Letter& letter) {
  Queue& queue = *letter.queue;
  const Command& command = letter.command;
  if (queue.storage() == Queue::Storage::none || !runtime_.partition.separates(command.from, queue.node())) {
    return false;
  }
  const bool is_resent = queue.storage() == Queue::Storage::log && command.sender != nullptr;
  if (runtime_.partition.has_given_up(command.from, queue.node())) {
    if (command.kind == Command::Kind::channel_down) {
      // This command overtakes the channel's held commands. A subscribe or get that arrived after it would take
      // messages that are never requeued, so those are dropped.
      std::erase_if(held_, [&](const Runtime::Letter& held) {
        const bool is_futile_get =
            held.command.kind == Command::Kind::get && !static_cast<Channel*>(command.sender)->is_open();
        return held.queue == &queue && held.command.sender == command.sender &&
               (held.command.kind == Command::Kind::subscribe || is_futile_get);
      });
      return false;
    }
    if (command.kind == Command::Kind::enqueue && !is_resent) {
      queue.refuse(command, Exit::queue_down);
      return true;
    }
  }
  throttle_sender(letter, true);
  held_.push_back(letter);
  return true;
}

}  // namespace brokersim::core
