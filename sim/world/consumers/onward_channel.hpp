#pragma once

#include "core/support/sequence_map.hpp"
#include "sim/world/clients/client_channel.hpp"

namespace brokersim {

class Consumer;
class ConsumerInstance;
class Worker;
struct OnwardSpec;

/// A channel on which a process's handlers can publish.
class OnwardChannel : public ClientChannel {
 public:
  /// A worker that waits for a confirm, for one delivery of one of its batches.
  struct Waiter {
    Worker* worker;
    std::uint64_t round;
    std::size_t delivery;
    bool was_returned = false;
  };

  OnwardChannel(ConsumerInstance& instance, Process& process, bool confirms);

  /// The channel must be open.
  void publish(const core::Message& message, const OnwardSpec& onward, const Waiter& waiter);
  void forget_all() { waiters_.clear(); }

 protected:
  void set_up(Socket& socket, core::Label channel) override;
  void on_ready() override;
  void on_room() override;
  void on_error(const std::string& error) override;
  void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override { ledger_.release(reply.message.ticket); }
  void on_lost(bool is_reset) override;

  ConsumerInstance& instance_;
  Consumer& consumer_;

 private:
  bool confirms_;
  std::uint64_t sequence_ = 0;
  SequenceMap<Waiter> waiters_;
};

}  // namespace brokersim
