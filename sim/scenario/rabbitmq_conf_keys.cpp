#include "sim/scenario/rabbitmq_conf_keys.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace brokersim::conf {
namespace {

constexpr auto applied_settings = std::to_array<Applied>({
    {"total_memory_available_override_value", "memory", Unit::information},
    {"vm_memory_high_watermark.absolute", "memory_high_watermark", Unit::information},
    {"vm_memory_high_watermark.relative", "memory_high_watermark_relative", Unit::number},
    {"disk_free_limit.absolute", "disk_free_limit", Unit::information},
    {"disk_free_limit.relative", "disk_free_limit_relative", Unit::number},
    {"raft.wal_max_size_bytes", "wal_max_size", Unit::count},
    {"raft.wal_max_entries", "wal_max_entries", Unit::count},
    {"consumer_timeout", "consumer_timeout", Unit::milliseconds},
    {"heartbeat", "heartbeat", Unit::seconds},
    {"net_ticktime", "net_ticktime", Unit::seconds},
    {"tcp_listen_options.send_timeout", "send_timeout", Unit::milliseconds},
    {"max_message_size", "max_message_size", Unit::count},
    {"default_queue_type", "default_queue_type", Unit::word},
    {"deprecated_features.permit.transient_nonexcl_queues", "permit_transient_queues", Unit::flag},
    {"deprecated_features.permit.global_qos", "permit_global_prefetch", Unit::flag},
    {"deprecated_features.permit.queue_master_locator", "permit_master_locator", Unit::flag},
});

struct Family {
  /// How the names begin. One with `=` is a whole setting.
  std::vector<std::string_view> beginnings;
  std::string_view caveat;
};

/// The first family that has a setting decides.
const std::vector<Family>& families() {
  static const std::vector<Family> all{
      // These values are the ones that are simulated.
      {{"cluster_partition_handling=ignore", "vm_memory_calculation_strategy=rss", "channel_max=2047",
        "queue_leader_locator=client-local", "queue_master_locator=client-local", "tcp_listen_options.nodelay=true",
        "tcp_listen_options.send_timeout_close=true"},
       ""},
      // Listeners, logins, logs, monitoring, peer discovery and other protocols.
      {{"listeners.",
        "num_acceptors.",
        "ssl_",
        "trust_store.",
        "handshake_timeout",
        "proxy_protocol",
        "reverse_dns_lookups",
        "distribution.",
        "tcp_listen_options.backlog",
        "tcp_listen_options.exit_on_close",
        "tcp_listen_options.linger.",
        "auth_",
        "anonymous_login_",
        "loopback_users",
        "default_user",
        "default_pass",
        "default_permissions.",
        "default_vhost",
        "password_hashing_module",
        "credential",
        "log.",
        "management",
        "prometheus.",
        "collect_statistics",
        "sysmon_handler.",
        "tracing.",
        "http_dispatch.",
        "product.",
        "motd_file",
        "cluster_name",
        "cluster_tags.",
        "node_tags.",
        "cluster_formation.",
        "aws.",
        "mqtt.",
        "web_mqtt.",
        "stomp.",
        "web_stomp.",
        "stream.",
        "session_max_per_connection",
        "link_max_per_session",
        "hipe_compile",
        "deprecated_features.permit.management_metrics_collection"},
       ""},
      {{"cluster_partition_handling"}, "Partitions are simulated as with `ignore`, so no node pauses or restarts"},
      {{"default_policies."},
       "RabbitMQ copies these into each new vhost, so an export has them; without one, write them under `parameters`"},
      {{"load_definitions", "definitions."}, "Only the scenario's `definitions` are loaded"},
      {{"channel_max", "connection_max", "ranch_connection_max", "consumer_max_per_channel", "vhost_max",
        "default_limits.", "cluster_queue_limit", "cluster_exchange_limit", "runtime_parameters.", "queue_types.",
        "exchange_types.", "deprecated_features."},
       "The real broker may refuse a client or a declaration that the run accepts"},
      {{"queue_leader_locator", "queue_master_locator"}, "Queues are on node1, or where `broker.leaders` puts them"},
      {{"quorum_queue.", "raft."}, "Quorum queues have a member on every node, and RabbitMQ's default tuning"},
      {{"vm_memory_", "memory_monitor_interval", "background_gc_", "queue_index_embed_msgs_below", "classic_queue."},
       "Queues store messages, and memory is checked, as with RabbitMQ's defaults"},
      {{"tcp_listen_options", "frame_max", "initial_frame_max", "socket_writer."},
       "Sockets follow the scenario's `network`"},
      {{"cluster_keepalive_interval", "mnesia_table_loading_", "metadata_store.", "message_store_shutdown_timeout",
        "vhost_restart_strategy", "prevent_startup_if_node_was_reset", "mirroring_sync_", "message_interceptors.",
        "delegate_count", "default_worker_pool_size", "shovel.", "federation.", "event_exchange.", "erlang."},
       "The run follows RabbitMQ's defaults"},
      {{"default_consumer_prefetch"}, "RabbitMQ takes that only from advanced.config; set each consumer's `prefetch`"},
  };
  return all;
}

}  // namespace

const Applied* applied_as(std::string_view name) {
  const auto* found = std::find_if(applied_settings.begin(), applied_settings.end(),
                                   [&](const Applied& each) { return each.name == name; });
  return found != applied_settings.end() ? found : nullptr;
}

std::string_view caveat_for(std::string_view name, std::string_view value) {
  const auto matches = [&](std::string_view beginning) {
    const std::size_t equals = beginning.find('=');
    return equals == std::string_view::npos
               ? name.starts_with(beginning)
               : name == beginning.substr(0, equals) && value == beginning.substr(equals + 1);
  };
  for (const Family& family : families()) {
    if (std::any_of(family.beginnings.begin(), family.beginnings.end(), matches)) {
      return family.caveat;
    }
  }
  return "RabbitMQ 4.2 has no such key, and does not start with a key that it does not know";
}

}  // namespace brokersim::conf
