#include "sim/scenario/broker_spec.hpp"

#include <fmt/format.h>

#include "sim/scenario/version_notes.hpp"

namespace brokersim {

using namespace formats;

namespace {

std::vector<std::pair<std::string, std::string>> read_leaders(const DocumentNode& node) {
  if (node.kind != DocumentNode::Kind::map) {
    throw expected(node, "a mapping such as {billing: node2}");
  }
  std::vector<std::pair<std::string, std::string>> leaders;
  leaders.reserve(node.items.size());
  for (const DocumentNode& item : node.items) {
    leaders.emplace_back(item.key, read_text(item));
  }
  return leaders;
}

}  // namespace

// This overload is found by argument-dependent lookup, so it cannot be in the unnamed namespace.
static Keys keys_of(Watermark& watermark) {
  return {key("messages", watermark.messages, integer(0, largest_count), unset,
              "The limit in messages, ready and unacknowledged together."),
          key("bytes", watermark.bytes, Format<std::int64_t>{"size", read_size}, unset,
              "The limit in bytes of message bodies.")};
}

core::BrokerConfig BrokerSpec::limits() const {
  core::BrokerConfig limits = release.limits();
  limits.consumer_timeout = consumer_timeout.value_or(limits.consumer_timeout);
  limits.channel_tick_interval = channel_tick_interval.value_or(limits.channel_tick_interval);
  limits.dead_letter_retry_interval = dead_letter_retry_interval.value_or(limits.dead_letter_retry_interval);
  limits.max_message_size = max_message_size.value_or(limits.max_message_size);
  limits.default_delivery_limit = default_delivery_limit.value_or(limits.default_delivery_limit);
  limits.has_khepri = has_khepri.value_or(limits.has_khepri);
  limits.permits_transient_queues = permits_transient_queues.value_or(limits.permits_transient_queues);
  limits.permits_global_prefetch = permits_global_prefetch.value_or(limits.permits_global_prefetch);
  limits.permits_master_locator = permits_master_locator.value_or(limits.permits_master_locator);
  return limits;
}

std::vector<std::string> BrokerSpec::node_names() const {
  std::vector<std::string> all;
  for (int node = 1; node <= nodes; ++node) {
    all.push_back(fmt::format("node{}", node));
  }
  return all;
}

Keys keys_of(BrokerSpec& broker) {
  using Leaders = decltype(broker.leaders);
  Keys keys{
      key("nodes", broker.nodes, integer(1, core::most_nodes), "1",
          "How many nodes the cluster has. They are called `node1`, `node2` and so on."),
      key("leaders", broker.leaders, Format<Leaders>{"mapping", read_leaders}, unset,
          {"The node of a queue, or of its first leader, as in `{billing: node2}`.", "`node1`"}),
      key("version", broker.version, release_format(), unset,
          {"The RabbitMQ version: 3.13, 4.2 or 4.3. Others are approximated.", "that of the definitions, or else 4.2"}),
      key("metadata_store", broker.has_khepri, choice<bool>({"mnesia", "khepri"}), unset,
          {"It decides what survives a restart, and [what a minority of the nodes can "
           "do](faults.md#the-metadata-store).",
           "`khepri` from 4.2 on, but `mnesia` on 4.2 for the definitions of an older broker"}),
      key("profile", broker.profile.file, text(), unset,
          {"A timing profile that `brokersim calibrate` wrote, relative to this file.", "the built-in one"}),
      key("fsync", broker.fsync, random_time(), "0",
          "What one fsync takes on top of the timing profile. Quorum queues wait for it, and classic ones in 3.13."),
      key("heartbeat", broker.heartbeat, duration(), "60s",
          "The heartbeat timeout that the broker proposes to clients."),
      key("net_ticktime", broker.net_ticktime, period(), "60s",
          "A node considers another one down when it has heard nothing from it for this long, or up to a quarter "
          "longer."),
      key("boot_time", broker.boot_time, duration(), "2500ms",
          "How long a restarting node is back in its cluster before it accepts clients. This is the last part of the "
          "fault's `for`."),
      key("send_timeout", broker.send_timeout, period(), "30s",
          "The broker closes a connection that it could not write to for this long."),
      section("memory_alarm", broker.memory_alarm,
              {"The broker blocks publishers while all queues together hold more than this. It checks once a second.",
               "none"}),
      section("disk_alarm", broker.disk_alarm,
              "Like `memory_alarm`, but it raises the disk alarm and is checked ten times a second."),
      key("consumer_timeout", broker.consumer_timeout, positive_duration(), unset,
          {"How long a delivery may stay unacknowledged before the broker takes it back.",
           "30min. In 4.3 it is for quorum queues only"}),
      key("channel_tick_interval", broker.channel_tick_interval, period(), unset,
          {"How often a channel checks `consumer_timeout`.", "1min"}),
      key("dead_letter_retry_interval", broker.dead_letter_retry_interval, period(), unset,
          {"How long at-least-once dead-lettering waits for a confirm before it sends a message again.", "3min"}),
      key("max_message_size", broker.max_message_size, size(), unset,
          {"The broker refuses a larger message.", "16MiB, or 128MiB in 3.13"}),
      key("default_delivery_limit", broker.default_delivery_limit, integer(-1, largest_int), unset,
          {"The delivery limit of quorum queues that set none. -1 means no limit.", "20, or none in 3.13"}),
      key("default_queue_type", broker.default_queue_type, choice<core::QueueType>({"classic", "quorum", "stream"}),
          unset, {"The type of a queue that names none, unless its vhost has a default.", "`classic`"}),
      key("permit_transient_queues", broker.permits_transient_queues, flag(), unset,
          {"Permits the deprecated feature `transient_nonexcl_queues`.", "true before 4.3"}),
      key("permit_global_prefetch", broker.permits_global_prefetch, flag(), unset,
          {"Permits the deprecated feature `global_qos`.", "true before 4.3"}),
      key("permit_master_locator", broker.permits_master_locator, flag(), unset,
          {"Permits the deprecated feature `queue_master_locator`.", "true before 4.3"})};
  return joined(std::move(keys), keys_of(broker.resources));
}

void choose_version(BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes) {
  const std::string& exported_by = topology.exported_by;
  const std::optional<core::VersionMatch> exported = core::match_version(exported_by);
  const bool follows_export = broker.version.empty() && exported;
  broker.release = Release(follows_export ? exported_by : broker.version);
  // An upgraded broker keeps its metadata store until 4.3, which has only Khepri.
  if (!broker.has_khepri && broker.release.version() == core::Version::v4_2 && is_older(exported_by, {4, 2, 0})) {
    broker.has_khepri = false;
  }
  const char* simulated = name_of(broker.release.version());

  if (std::string note = broker.release.note(); !note.empty()) {
    notes.push_back(std::move(note));
  } else if (follows_export && broker.release.version() != core::default_version) {
    notes.push_back(fmt::format("The rules are those of RabbitMQ {}, which the definitions come from.", simulated));
  }
  const bool is_overridden =
      exported && !follows_export && (exported->version != broker.release.version() || !exported->is_exact);
  if (is_overridden) {
    notes.push_back(fmt::format("The definitions come from RabbitMQ {}, and the rules are those of {}, as asked.",
                                exported_by, simulated));
  } else if (!exported && !exported_by.empty() && broker.version.empty()) {
    notes.push_back(
        fmt::format("The version '{}' of the definitions is not known, so the rules are those of RabbitMQ {}.",
                    exported_by, simulated));
  }
  note_version_surprises(broker, topology, notes);
}

}  // namespace brokersim
