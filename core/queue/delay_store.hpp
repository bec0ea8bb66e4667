#pragma once

#include <map>

#include "core/broker_timer.hpp"
#include "core/queue/queue.hpp"

namespace brokersim::core {

/// Holds the messages of a delayed-message exchange, and routes each when its delay is over. They survive restarts.
class DelayStore final : public Queue {
 public:
  DelayStore(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration);

  [[nodiscard]] std::uint64_t ready() const override { return held_.size(); }
  void for_each_copy(const CopyVisitor& visit) const override;
  void stop(std::optional<Position> /*surviving*/) override { timer_.clear(); }
  void start() override { release_due(); }

 private:
  void handle(const Command& command) override;
  void dismantle() override;
  void release_due();

  std::multimap<Time, Message> held_;
  BrokerTimer timer_;
};

}  // namespace brokersim::core
