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

void Broker::administer(Time now, const std::function<void()>& change) {
  runtime_.now = now;
  change();
  settle();
}

Connection& Broker::connect(VirtualHost& vhost, Label label) {
  return *open_connections_.emplace_back(&connections_.emplace_back(Connection{.vhost = &vhost, .label = label}));
}

Channel& Broker::open_channel(Time now, Connection& connection, Label label) {
  runtime_.now = now;
  return channels_.emplace_back(runtime_, connection, label);
}

void Broker::disconnect(Time now, Connection& connection) {
  runtime_.now = now;
  close(connection, nullptr);
}

void Broker::set_writable(Time now, Connection& connection, bool is_writable) {
  runtime_.now = now;
  connection.is_writable = is_writable;
  if (is_writable) {
    for (Channel* channel : connection.channels) {
      channel->resume_deliveries();
    }
    settle();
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
  settle();
  for (Queue* queue : connection.exclusive_queues) {
    if (!queue->deleted()) {
      connection.vhost->delete_queue(*queue);
    }
  }
  settle();
}

void Broker::ring(Time now, Alarm& alarm) {
  runtime_.now = now;
  alarm.ring();
  settle();
}

void Broker::written(Time now, Queue& queue, Position position) {
  runtime_.now = now;
  queue.written(position);
  settle();
}

void Broker::shut_down(Time now) {
  runtime_.now = now;
  // All channels go first, so that none is handed what another gives back.
  close_all_channels(true);
  const AmqpError reason(ReplyCode::connection_forced, "broker forced connection closure with reason 'shutdown'");
  while (!open_connections_.empty()) {
    close(*open_connections_.front(), &reason);
  }
  stop_queues([](const Queue& /*queue*/) { return std::nullopt; });
}

void Broker::crash(Time now, const std::function<Position(const Queue&)>& surviving) {
  runtime_.now = now;
  close_all_channels(false);
  for (Connection* connection : std::exchange(open_connections_, {})) {
    connection->is_open = false;
  }
  stop_queues(surviving);
}

void Broker::close_all_channels(bool tell_queues) {
  for (Connection* connection : open_connections_) {
    while (!connection->channels.empty()) {
      connection->channels.front()->close(tell_queues);
    }
  }
}

void Broker::stop_queues(const std::function<std::optional<Position>(const Queue&)>& surviving) {
  for_each_queue([&](Queue& queue) {
    if (queue.deleted()) {
      return;
    }
    if (queue.declaration().durable) {
      queue.stop(surviving(queue));
    } else {
      queue.vhost().delete_queue(queue, Exit::queue_not_durable);
    }
  });
  settle();
}

void Broker::start(Time now) {
  runtime_.now = now;
  // Plugins, and with them the stores of delayed-message exchanges, come up after the queues.
  for (const bool is_starting : {true, false}) {
    runtime_.is_starting = is_starting;
    for_each_queue([&](Queue& queue) {
      if (!queue.deleted() && (queue.storage() != Queue::Storage::none) == is_starting) {
        queue.start();
      }
    });
    settle();
  }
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
