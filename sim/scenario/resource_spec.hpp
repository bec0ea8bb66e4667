#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/version.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// The memory and the disk of each node, and the levels at which RabbitMQ raises its alarms. Sizes are in bytes.
struct ResourceSpec {
  /// The node's rabbitmq.conf; may be empty.
  std::string config;
  std::optional<std::int64_t> memory;
  std::optional<std::int64_t> watermark;
  std::optional<double> relative_watermark;
  std::int64_t idle_memory = 0;
  std::optional<std::int64_t> disk_free;
  std::optional<std::int64_t> disk_free_limit;
  std::optional<double> relative_disk_free_limit;
  std::int64_t wal_max_size = 0;
  std::int64_t wal_max_entries = 0;

  /// Memory and disk use are followed only if the scenario says something about them.
  [[nodiscard]] bool is_given() const {
    return !config.empty() || memory || watermark || relative_watermark || disk_free || disk_free_limit ||
           relative_disk_free_limit;
  }
  [[nodiscard]] double watermark_share(core::Version version) const;

  // Each of these is empty if it depends on something that is not known.
  [[nodiscard]] std::optional<std::int64_t> memory_limit(core::Version version) const;
  [[nodiscard]] std::optional<std::int64_t> least_disk_free() const;
  /// How much the queues may write before the disk alarm. It is negative if the alarm is on from the start.
  [[nodiscard]] std::optional<std::int64_t> disk_headroom() const;
};

/// These are keys of `broker`.
Keys keys_of(ResourceSpec& resources);

/// Throws InputError if the keys of `broker` contradict each other.
void check_resources(const ResourceSpec& resources, const DocumentNode& broker);

}  // namespace brokersim
