#pragma once

#include "core/queue/queue.hpp"

namespace brokersim::core {

/// Stands for something that is not simulated, such as a stream or a shovel. It confirms whatever it gets.
class Sink final : public Queue {
 public:
  Sink(Runtime& runtime, VirtualHost& vhost, method::QueueDeclare declaration, Table policy)
      : Queue(runtime, vhost, std::move(declaration), std::move(policy), Storage::none) {}

  [[nodiscard]] std::uint64_t ready() const override { return 0; }
  void for_each_copy(const CopyVisitor& /*visit*/) const override {}
  void stop(std::optional<Position> /*surviving*/) override {}
  void start() override {}

 private:
  void handle(const Command& command) override {
    if (command.kind == Command::Kind::enqueue) {
      observe(Observation::Kind::enqueued, command.message, command.guard());
      leave(command.message, Exit::unmodelled);
      confirm(command);
    }
  }

  void dismantle() override {}
};

}  // namespace brokersim::core
