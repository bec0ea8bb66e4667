#include "sim/scenario/version_notes.hpp"

#include <fmt/format.h>

#include "core/queue/arguments.hpp"
#include "sim/scenario/queue_refusals.hpp"

namespace brokersim {
namespace {

using Names = std::vector<std::string>;

template <typename Predicate>
Names queues_where(const Topology& topology, Predicate holds) {
  Names names;
  for (const Topology::Queue& queue : topology.queues) {
    if (!queue.is_inferred && holds(stored_declaration(topology, queue))) {
      names.push_back(fmt::format("queue '{}'", qualified_name(queue.vhost, queue.declaration.queue)));
    }
  }
  return names;
}

/// The queues and policies that give the key a value for which `holds` is true.
template <typename Predicate>
Names setters_of(const Topology& topology, const std::string& key, Predicate holds) {
  const auto has = [&](const core::Table& table, const std::string& name) {
    const core::Value* value = core::find(table, name);
    return value != nullptr && holds(*value);
  };
  Names names = queues_where(topology, [&](const auto& queue) { return has(queue.arguments, "x-" + key); });
  for (const Topology::Policy& policy : topology.policies) {
    if (has(policy.declaration.definition, key)) {
      names.push_back(fmt::format("policy '{}'", qualified_name(policy.vhost, policy.declaration.name)));
    }
  }
  return names;
}

Names setters_of(const Topology& topology, const std::string& key) {
  return setters_of(topology, key, [](const core::Value& /*value*/) { return true; });
}

Names transient_exchanges_of(const Topology& topology) {
  Names names;
  for (const Topology::Exchange& exchange : topology.exchanges) {
    if (!exchange.declaration.durable) {
      names.push_back(fmt::format("exchange '{}'", qualified_name(exchange.vhost, exchange.declaration.exchange)));
    }
  }
  return names;
}

/// A broker that has such an exchange on 4.3 runs some other plugin, which is simulated like the original.
void check_delayed_exchanges(const BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes) {
  const bool is_export_of_4_3 = core::match_version(topology.exported_by) && !is_older(topology.exported_by, {4, 3, 0});
  for (const Topology::Exchange& exchange : topology.exchanges) {
    if (exchange.declaration.type != "x-delayed-message" || broker.release.version() != core::Version::v4_3) {
      continue;
    }
    const std::string problem = fmt::format(
        "exchange '{}' needs the delayed-message plugin, which cannot run on RabbitMQ 4.3, because that has no Mnesia",
        qualified_name(exchange.vhost, exchange.declaration.exchange));
    if (!is_export_of_4_3) {
      throw InputError(exchange.where,
                       problem + ". Delay with a queue that has x-message-ttl and a dead-letter exchange");
    }
    notes.push_back("The " + problem + ". Whatever replaces it in your broker is simulated like the plugin.");
  }
}

}  // namespace

void note_version_surprises(const BrokerSpec& broker, const Topology& topology, std::vector<std::string>& notes) {
  check_delayed_exchanges(broker, topology, notes);
  const core::BrokerConfig limits = broker.limits();
  const auto note = [&](const Names& names, const char* surprise) {
    if (!names.empty()) {
      notes.push_back(fmt::format("In RabbitMQ {}, {}. This concerns {}{}.", name_of(broker.release.version()),
                                  surprise, names.front(),
                                  names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : ""));
    }
  };
  if (limits.has_mirroring) {
    note(setters_of(topology, "ha-mode"),
         "classic queues can be mirrored, which is only approximated: they are simulated on one node, so they confirm "
         "sooner than real ones and are down when that node is");
  }
  if (!limits.negative_delivery_limit_is_none) {
    note(setters_of(topology, "delivery-limit",
                    [](const core::Value& value) {
                      return value.as<std::int64_t>() != nullptr && *value.as<std::int64_t>() < 0;
                    }),
         "a negative delivery limit acts as 0, so the first requeue ends a message");
  }
  if (!limits.has_khepri) {
    note(transient_exchanges_of(topology),
         "a restart deletes an exchange that is not durable, with its bindings, if the metadata is in Mnesia as here");
  } else if (broker.release.version() == core::Version::v4_2 && !broker.has_khepri) {
    note(transient_exchanges_of(topology),
         "an exchange that is not durable survives a restart only with Khepri, which is assumed here. A cluster that "
         "was upgraded may still have `broker.metadata_store: mnesia`");
  }
  if (!limits.has_delayed_retry) {
    note(setters_of(topology, "delayed-retry-type"), "there is no delayed retry; it came with 4.3");
  }
  if (!limits.permits_transient_queues) {
    note(queues_where(topology, [](const auto& queue) { return !queue.durable && !queue.exclusive; }),
         "a queue that is not durable is refused unless deprecated_features.permit.transient_nonexcl_queues is set, "
         "which is assumed here");
  }
  if (limits.times_out_each_delivery) {
    const bool is_set_widely = broker.consumer_timeout || !setters_of(topology, "consumer-timeout").empty();
    note(queues_where(topology,
                      [&](const auto& queue) {
                        return is_set_widely && core::queue_type_of(queue) == core::QueueType::classic;
                      }),
         "classic queues have no consumer timeout");
  }
}

}  // namespace brokersim
