#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/scenario/distribution.hpp"

namespace brokersim {

enum class OnChannelError : std::uint8_t { reopen, stop, crash };

/// What publishers and consumers have in common.
struct ClientSpec {
  std::string name;
  std::string vhost;
  /// The name of a shared connection; empty if the client has its own.
  std::string connection;
  std::string node;
  Distribution start;
  Distribution reconnect_interval;
  std::optional<Distribution> first_reconnect_after;
  std::optional<Time> heartbeat;
  double silent_heartbeats = 0;
  std::optional<Time> heartbeat_check_margin;
  std::optional<Time> blocked_timeout;
  Distribution restart_after;
  std::optional<std::uint64_t> max_restarts;
  std::uint32_t instances = 1;
  OnChannelError on_channel_error{};
  bool has_preset = false;
  bool fails_over = true;
  bool reconnects = true;
  bool sends_idle_heartbeats = true;
  /// The client is part of the broker, so no network lies between them.
  bool lives_in_node = false;
};

struct RetrySpec {
  std::uint32_t max_attempts = 0;
  Distribution initial_interval;
  double multiplier = 0;
  Distribution max_interval;
  double jitter = 0;

  /// The wait after this many failures.
  [[nodiscard]] Time wait_after(std::uint32_t failures, Dice dice) const;
};

Keys keys_of(ClientSpec& client);
Keys keys_of(RetrySpec& retry);

/// Reads one item of `classes`, whose `overridable` keys change what their variables already hold.
void read_class(const DocumentNode& item, const Keys& own, const Keys& overridable);

}  // namespace brokersim
