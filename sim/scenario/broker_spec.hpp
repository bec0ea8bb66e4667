#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/broker_config.hpp"
#include "core/partition.hpp"
#include "sim/scenario/distribution.hpp"
#include "sim/scenario/profile.hpp"
#include "sim/scenario/release.hpp"
#include "sim/scenario/resource_spec.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// A resource alarm is on while the backlog of all queues together is above this level.
struct Watermark {
  std::optional<std::int64_t> messages;
  std::optional<std::int64_t> bytes;
};

struct BrokerSpec {
  core::NodeId nodes = 1;
  /// Pairs of a queue's name, as results give it, and its node.
  std::vector<std::pair<std::string, std::string>> leaders;
  /// The version as the scenario gives it; may be empty.
  std::string version;
  /// The release that `choose_version` chose.
  Release release;
  /// The scenario sets this, or else `choose_version` does for an upgraded broker.
  std::optional<bool> has_khepri;
  Distribution fsync;
  Profile profile = built_in_profile();
  Time heartbeat = 0;
  Time net_ticktime = 0;
  Time boot_time = 0;
  Time send_timeout = 0;
  ResourceSpec resources;
  std::optional<Watermark> memory_alarm;
  std::optional<Watermark> disk_alarm;
  std::optional<Time> consumer_timeout;
  std::optional<Time> channel_tick_interval;
  std::optional<Time> dead_letter_retry_interval;
  std::optional<std::uint32_t> max_message_size;
  std::optional<std::int64_t> default_delivery_limit;
  std::optional<core::QueueType> default_queue_type;
  std::optional<bool> permits_transient_queues;
  std::optional<bool> permits_global_prefetch;
  std::optional<bool> permits_master_locator;

  /// The configuration of the simulated version, with the scenario's overrides.
  [[nodiscard]] core::BrokerConfig limits() const;
  [[nodiscard]] std::vector<std::string> node_names() const;
  /// The name must be one of `node_names`.
  [[nodiscard]] static core::NodeId node_called(const std::string& name) {
    return static_cast<core::NodeId>(name.back() - '1');
  }
};

Keys keys_of(BrokerSpec& broker);

/// Decides which version is simulated, and adds a note if it only approximates the version that was asked for.
void choose_version(BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes);

}  // namespace brokersim
