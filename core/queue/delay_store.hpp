#pragma once

#include <deque>
#include <map>

#include "core/broker_timer.hpp"
#include "core/queue/mnesia_log.hpp"
#include "core/queue/queue.hpp"

namespace brokersim::core {

/// Holds the messages of a delayed-message exchange, and routes each when its delay is over. A message stays on the
/// node that it came through, and is confirmed before it is written.
class DelayStore final : public Queue {
 public:
  DelayStore(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration);

  [[nodiscard]] std::uint64_t ready() const override { return count_; }
  void for_each_copy(const CopyVisitor& visit) const override;
  /// The store has a part on each node, which stops and starts with `stop_on` and `start_on`.
  void stop(std::optional<Position> /*surviving*/) override {}
  void start() override {}

  /// Makes the next crash of the node lose its page cache too.
  void cut_power(NodeId node) { parts_[node].has_lost_power = true; }
  void stop_on(NodeId node, bool is_crash);
  void start_on(NodeId node);

 private:
  struct Held {
    Message message;
    std::uint64_t record;
  };

  /// A message that has been routed, and that a crash would bring back.
  struct Shadow {
    Held held;
    Time due;
    std::uint64_t removal;
  };

  struct Part {
    std::multimap<Time, Held> held;
    std::deque<Shadow> shadows;
    MnesiaLog log;
    bool is_down = false;
    bool has_lost_power = false;
  };

  void handle(const Command& command) override;
  void dismantle() override;
  void release_due();
  void release(Part& part);
  void forget_shadows(Part& part, std::uint64_t before);
  void set_timer();

  std::map<NodeId, Part> parts_;
  std::uint64_t count_ = 0;
  BrokerTimer timer_;
};

}  // namespace brokersim::core
