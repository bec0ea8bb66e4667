#include "sim/scenario/resource_spec.hpp"

#include <fmt/format.h>

#include <cmath>

namespace brokersim {
namespace {

Format<std::int64_t> capacity() {
  return {"size", [](const DocumentNode& node) {
            // Read as bytes, a share such as 0.6 would block all publishing or lift the limit.
            if (node.text.find('.') != std::string::npos &&
                node.text.find_first_not_of("0123456789.") == std::string::npos && read_size(node) < 1000) {
              throw expected(node, "a size such as 2GB; a share of the memory goes in a key that ends in _relative");
            }
            return read_size(node);
          }};
}

}  // namespace

double ResourceSpec::watermark_share(core::Version version) const {
  return std::min(relative_watermark.value_or(version == core::Version::v3_13 ? 0.4 : 0.6), 1.0);
}

std::optional<std::int64_t> ResourceSpec::memory_limit(core::Version version) const {
  if (watermark) {
    return std::min(*watermark, memory.value_or(*watermark));
  }
  if (memory || relative_watermark == 0) {
    return std::llround(watermark_share(version) * static_cast<double>(memory.value_or(0)));
  }
  return std::nullopt;
}

std::optional<std::int64_t> ResourceSpec::least_disk_free() const {
  constexpr std::int64_t default_limit = 50'000'000;
  if (!relative_disk_free_limit) {
    return disk_free_limit.value_or(default_limit);
  }
  return memory ? std::optional<std::int64_t>(std::llround(*relative_disk_free_limit * static_cast<double>(*memory)))
                : std::nullopt;
}

std::optional<std::int64_t> ResourceSpec::disk_headroom() const {
  const std::optional<std::int64_t> least = least_disk_free();
  return disk_free && least ? std::optional(*disk_free - *least) : std::nullopt;
}

Keys keys_of(ResourceSpec& resources) {
  return {
      key("config", resources.config, formats::text(), unset,
          {"Its [rabbitmq.conf](resources.md#rabbitmqconf), relative to this file. Keys that you write here win.",
           "none"}),
      key("memory", resources.memory, capacity(), unset,
          {"The memory of each node's machine or container. See [Memory and disk](resources.md).", "unknown"}),
      key("memory_high_watermark", resources.watermark, capacity(), unset,
          {"A node that uses more memory raises the memory alarm.", "the relative one"}),
      key("memory_high_watermark_relative", resources.relative_watermark, formats::number(0, 100), unset,
          {"The memory watermark as a share of `memory`.", "0.6, or 0.4 in 3.13"}),
      key("idle_memory", resources.idle_memory, capacity(), "146MB", "What a node uses while its queues are empty."),
      key("disk_free", resources.disk_free, capacity(), unset,
          {"The free disk space of each node while its queues are empty.", "unknown"}),
      key("disk_free_limit", resources.disk_free_limit, capacity(), unset,
          {"A node with less free disk space raises the disk alarm.", "50MB"}),
      key("disk_free_limit_relative", resources.relative_disk_free_limit, formats::number(0, 100), unset,
          {"The free disk limit as a multiple of `memory`.", "none"}),
      key("wal_max_size", resources.wal_max_size, capacity(), "512MiB",
          "The write-ahead log of quorum queues rolls over at this size."),
      key("wal_max_entries", resources.wal_max_entries, formats::integer(1, formats::largest_count), "500000",
          "The write-ahead log also rolls over at this many messages.")};
}

void check_resources(const ResourceSpec& resources, const DocumentNode& broker) {
  for (const std::string absolute : {"memory_high_watermark", "disk_free_limit"}) {
    if (const DocumentNode* relative = broker.find(absolute + "_relative");
        relative != nullptr && broker.find(absolute) != nullptr) {
      throw relative->error(fmt::format("give either {0} or {0}_relative", absolute));
    }
  }
  if (resources.disk_free && !resources.least_disk_free()) {
    throw broker.find("disk_free_limit_relative")
        ->error("the disk limit is a multiple of the machine's memory, so give that as broker.memory");
  }
}

}  // namespace brokersim
