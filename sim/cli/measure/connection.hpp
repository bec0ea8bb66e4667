#pragma once

#include <amqp.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/support/pinned.hpp"
#include "sim/cli/measure/endpoint.hpp"

namespace brokersim::measure {

using Clock = std::chrono::steady_clock;

/// A confirm or a delivery.
struct Arrival {
  std::uint64_t tag;
  bool multiple;
};

/// One connection with one channel, through rabbitmq-c. Every failure is an InputError.
class Connection : Pinned {
 public:
  explicit Connection(const Endpoint& endpoint);
  ~Connection();

  /// Ends any call that waits. This is the only function that another thread may call.
  void sever() const;

  void declare_queue(const std::string& name, bool is_quorum);
  void delete_queue(const std::string& name);
  std::uint32_t ready_in(const std::string& queue);
  void set_prefetch(int count);
  void select_confirms();
  void select_transactions();
  void consume(const std::string& queue, bool acknowledges);
  /// Ends the subscription. `receive` still gives the deliveries that were on their way.
  void cancel();

  /// Prepares the message that `publish` sends to each of `queues`.
  void prepare_message(const std::vector<std::string>& queues, int size, bool is_persistent);
  void publish();
  void commit();
  void acknowledge(std::uint64_t tag);
  /// Returns nothing if `patience` runs out first.
  std::optional<Arrival> receive(std::chrono::microseconds patience);

 private:
  void open_socket(const Endpoint& endpoint);
  void check(int status) const;
  void check(const amqp_rpc_reply_t& reply) const;
  void check_reply() const;
  [[noreturn]] void fail(const std::string& reason) const;
  [[noreturn]] void fail(const amqp_method_t& method) const;

  std::unique_ptr<amqp_connection_state_t_, int (*)(amqp_connection_state_t)> state_;
  std::string address_;
  /// A duplicate of the socket, because the library closes its own on failure, and that number may then be reused.
  int socket_ = -1;

  std::vector<std::string> targets_;
  std::vector<amqp_field_value_t> further_targets_;
  amqp_table_entry_t header_{};
  amqp_basic_properties_t properties_{};
  std::string body_;
};

}  // namespace brokersim::measure
