#include "core/broker.hpp"

#include <utility>

namespace brokersim::core {

VirtualHost& Broker::vhost(const std::string& name) { return vhosts_.try_emplace(name, runtime_, name).first->second; }

void Broker::for_each_queue(const std::function<void(Queue&)>& visit) const {
  for (const auto& [name, vhost] : vhosts_) {
    for (const auto& queue : vhost.all_queues()) {
      visit(*queue);
    }
  }
}

void Broker::for_each_copy(const std::function<void(const Queue&, const Entry&, Place)>& visit) const {
  for_each_queue([&](const Queue& queue) {
    queue.for_each_copy([&](const Entry& entry, Place place) { visit(queue, entry, place); });
  });
  held_.for_each_publish([&](const Queue& queue, const Command& command) {
    visit(queue, {command.message, 0, never, 0, 0}, command.guarded ? Place::arriving_guarded : Place::arriving);
  });
}

void Broker::administer(Time now, const std::function<void()>& change) {
  runtime_.now = now;
  change();
  drain_mailbox();
}

Connection& Broker::connect(VirtualHost& vhost, Label label, NodeId node) {
  return *open_connections_.emplace_back(
      &connections_.emplace_back(Connection{.vhost = &vhost, .label = label, .node = node}));
}

Channel& Broker::open_channel(Time now, Connection& connection, Label label) {
  runtime_.now = now;
  return channels_.emplace_back(runtime_, connection, label);
}

void Broker::disconnect(Time now, Connection& connection) {
  runtime_.now = now;
  close(connection, nullptr);
}

void Broker::refuse(Time now, Connection& connection, Channel* channel, const AmqpError& error) {
  runtime_.now = now;
  channel != nullptr ? fail(*channel, error) : close(connection, &error);
  drain_mailbox();
}

void Broker::forget_closed(std::set<const Sender*> kept, std::set<const Connection*> kept_connections) {
  for_each_queue([&](const Queue& queue) { queue.list_senders(kept); });
  held_.list_senders(kept);
  channels_.remove_if([&](const Channel& channel) {
    if (channel.is_open() || kept.contains(&channel)) {
      kept_connections.insert(&channel.connection());
      return false;
    }
    runtime_.spare_timer_ids.push_back(channel.timer_id());
    return true;
  });
  connections_.remove_if([&](const Connection& each) { return !each.is_open && !kept_connections.contains(&each); });
}

void Broker::set_writable(Time now, Connection& connection, bool is_writable) {
  runtime_.now = now;
  connection.is_writable = is_writable;
  if (is_writable) {
    for (Channel* channel : connection.channels) {
      channel->resume_deliveries();
    }
    drain_mailbox();
  }
}

void Broker::fail(Channel& channel, const AmqpError& error) {
  if (error.closes_connection()) {
    close(channel.connection(), &error);
  } else {
    channel.fail(error);
  }
}

void Broker::close(Connection& connection, const AmqpError* reason) {
  if (!std::exchange(connection.is_open, false)) {
    return;
  }
  std::erase(open_connections_, &connection);
  if (reason != nullptr) {
    const std::string text = reason->reply_text();
    runtime_.host.send(connection.label, 0,
                       {.method = Frame::Method::connection_close, .reply_code = reason->code(), .text = text});
  }
  while (!connection.channels.empty()) {
    connection.channels.front()->close();
  }
  drain_mailbox();
  for (Queue* queue : connection.exclusive_queues) {
    if (!queue->deleted()) {
      connection.vhost->delete_queue(*queue);
    }
  }
  drain_mailbox();
}

bool Broker::send_confirms() {
  for (Channel* channel : runtime_.confirming) {
    channel->send_confirms();
  }
  runtime_.confirming.clear();
  return !runtime_.mailbox.empty();
}

void Broker::ring(Time now, BrokerTimer& timer) {
  runtime_.now = now;
  timer.ring();
  drain_mailbox();
}

void Broker::written(Time now, Queue& queue, Position position) {
  runtime_.now = now;
  queue.written(position);
  drain_mailbox();
}

Time Broker::next_timeout() const {
  Time earliest = never;
  for (const Connection* connection : open_connections_) {
    for (const Channel* channel : connection->channels) {
      earliest = std::min(earliest, channel->timeout_due());
    }
  }
  for_each_queue([&](const Queue& queue) {
    if (queue.ready() > 0) {
      earliest = std::min(earliest, queue.expiry());
    }
  });
  return earliest;
}

}  // namespace brokersim::core
