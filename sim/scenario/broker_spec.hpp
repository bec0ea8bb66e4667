#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/broker_config.hpp"
#include "core/partition.hpp"
#include "sim/scenario/distribution.hpp"
#include "sim/scenario/profile.hpp"
#include "sim/scenario/release.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// The backlog of all queues together above which an alarm is on.
struct Watermark {
  std::optional<std::int64_t> messages;
  std::optional<std::int64_t> bytes;
};

struct BrokerSpec {
  core::NodeId nodes = 1;
  /// Queues, by their names in results, and their nodes.
  std::vector<std::pair<std::string, std::string>> leaders;
  /// As the scenario gives it; may be empty.
  std::string version;
  /// What `choose_version` chose.
  Release release;
  /// As the scenario gives it, or as `choose_version` chose for an upgrade.
  std::optional<bool> has_khepri;
  Distribution fsync;
  Profile profile = built_in_profile();
  Time heartbeat = 0;
  Time net_ticktime = 0;
  std::optional<Watermark> memory_alarm;
  std::optional<Watermark> disk_alarm;
  std::optional<Time> consumer_timeout;
  std::optional<Time> channel_tick_interval;
  std::optional<Time> dead_letter_retry_interval;
  std::optional<std::uint32_t> max_message_size;
  std::optional<std::int64_t> default_delivery_limit;

  /// Those of its version, less what the scenario overrides.
  [[nodiscard]] core::BrokerConfig limits() const;
  [[nodiscard]] std::vector<std::string> node_names() const;
  /// The name must be one of `node_names`.
  [[nodiscard]] static core::NodeId node_called(const std::string& name) {
    return static_cast<core::NodeId>(name.back() - '1');
  }
};

Keys keys_of(BrokerSpec& broker);

/// Decides which version is simulated, and notes where that only approximates the one that was asked for.
void choose_version(BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes);

}  // namespace brokersim
