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
    // In a cluster the record of a transient queue outlives its node, and the other nodes go on routing to it.
    if (queue.declaration().durable || (nodes_ > 1 && queue.owner() == nullptr)) {
      queue.stop(surviving(queue));
      queue.set_down(true);
    } else {
      queue.vhost().delete_queue(queue, Exit::queue_not_durable);
    }
  });
  if (stopped_nodes_ == nodes_ && !runtime_.limits.has_khepri) {
    for (auto& [name, vhost] : vhosts_) {
      vhost.delete_transient_exchanges();
    }
  }
  held_.drop_publishes_from(node);
  drain_mailbox();
}

void Broker::delete_transient_queues(Time now, NodeId node) {
  runtime_.now = now;
  for_each_queue([&](Queue& queue) {
    if (!queue.deleted() && queue.is_down() && queue.node() == node && !queue.declaration().durable) {
      queue.vhost().delete_queue(queue, Exit::queue_not_durable);
    }
  });
  drain_mailbox();
}

void Broker::start(Time now, NodeId node) {
  delete_transient_queues(now, node);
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

void Broker::upgrade(Time now, const BrokerConfig& limits) {
  runtime_.now = now;
  runtime_.limits = limits;
  for (auto& [name, vhost] : vhosts_) {
    vhost.apply_policies();
  }
  for_each_queue([](Queue& queue) {
    if (!queue.deleted()) {
      queue.on_upgrade();
    }
  });
  drain_mailbox();
}

void Broker::set_partition(Time now, const Partition& partition) {
  runtime_.now = now;
  runtime_.partition = partition;
  runtime_.is_divided = partition != Partition{};
  held_.review();
  for (const Connection* connection : open_connections_) {
    for (Channel* channel : connection->channels) {
      channel->review_reach();
    }
  }
  drain_mailbox();
}

void Broker::set_leader(Time now, Queue& queue, bool is_the_same) {
  runtime_.now = now;
  if (!is_the_same) {
    held_.on_new_leader(queue, nodes_);
    queue.drop_unsent();
  }
  queue.set_leaderless(false);
  drain_mailbox();
}

bool Broker::holds_publishes() const {
  bool holds_any = false;
  held_.for_each_publish([&](const Queue& /*queue*/, const Command& /*command*/) { holds_any = true; });
  return holds_any;
}

}  // namespace brokersim::core
