#include "sim/cli/measure/clients.hpp"

#include <algorithm>
#include <utility>

namespace brokersim::measure {
namespace {

using namespace std::chrono_literals;
using Strategy = Load::Strategy;

class ConfirmedPublisher {
 public:
  explicit ConfirmedPublisher(Connection& connection) : connection_(connection) {}

  [[nodiscard]] std::size_t sent() const { return sent_at_.size(); }
  [[nodiscard]] std::size_t unconfirmed() const { return sent() - log_.done_at.size(); }
  Log take_log() { return std::move(log_); }

  void send() {
    sent_at_.emplace_back(Clock::now());
    connection_.publish();
  }

  bool take_confirm(std::chrono::microseconds patience) {
    const std::optional<Arrival> ack = connection_.receive(patience);
    if (ack) {
      confirm(ack->multiple ? oldest_ : ack->tag - 1, ack->tag);
    }
    return ack.has_value();
  }

  void commit() {
    connection_.commit();
    confirm(oldest_, sent());
  }

 private:
  void confirm(std::size_t first, std::size_t end) {
    const Clock::time_point now = Clock::now();
    ++log_.confirm_frames;
    for (std::size_t index = first; index < std::min(end, sent()); ++index) {
      if (const auto sent_at = std::exchange(sent_at_[index], std::nullopt)) {
        log_.done_at.push_back(now);
        log_.latencies.push_back(now - *sent_at);
      }
    }
    while (oldest_ < sent() && !sent_at_[oldest_]) {
      ++oldest_;
    }
  }

  Connection& connection_;
  /// A message's entry is cleared once it is confirmed.
  std::vector<std::optional<Clock::time_point>> sent_at_;
  std::size_t oldest_ = 0;
  Log log_;
};

Log publish_unconfirmed(Connection& connection, std::size_t most, const std::atomic<bool>& stop) {
  Log log;
  while (!stop && log.done_at.size() < most) {
    connection.publish();
    log.done_at.push_back(Clock::now());
    // Nothing comes back but an error or the news of an alarm.
    if (log.done_at.size() % 256 == 0) {
      connection.receive(0us);
    }
  }
  return log;
}

}  // namespace

Log publish(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop) {
  if (load.strategy == Strategy::none) {
    return publish_unconfirmed(connection, most, stop);
  }
  const auto window = static_cast<std::size_t>(load.n);
  ConfirmedPublisher publisher(connection);
  const auto wait_for_fewer_than = [&](std::size_t limit) {
    while (publisher.unconfirmed() >= limit) {
      publisher.take_confirm(1s);
    }
  };
  while (!stop && publisher.sent() < most) {
    while (publisher.unconfirmed() < window && publisher.sent() < most) {
      publisher.send();
      // A confirm that waited in the socket until the window was full would seem slower than it was.
      while (load.strategy != Strategy::transaction && publisher.sent() % 32 == 0 && publisher.take_confirm(0us)) {
      }
      if (load.strategy == Strategy::async ? stop.load() : publisher.sent() % window == 0) {
        break;
      }
    }
    if (load.strategy == Strategy::transaction) {
      publisher.commit();
    }
    wait_for_fewer_than(load.strategy == Strategy::async ? window : 1);
  }
  wait_for_fewer_than(1);
  return publisher.take_log();
}

Log consume(Connection& connection, const Load& load, std::size_t most, const std::atomic<bool>& stop) {
  Log log;
  while (!stop && log.done_at.size() < most) {
    if (const std::optional<Arrival> delivery = connection.receive(20ms)) {
      log.done_at.push_back(Clock::now());
      if (load.consumers_ack()) {
        connection.acknowledge(delivery->tag);
      }
    }
  }
  return log;
}

}  // namespace brokersim::measure
