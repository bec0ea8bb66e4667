#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/jobs/audit/move.hpp"

namespace brokersim::audit {
namespace {

using Checklist = std::vector<std::pair<std::string, std::string>>;

void add_upgrade_path(Series from, Series to, Checklist& list) {
  std::vector<std::string> stops;
  if (from < Series(3, 12) && to > Series(from.first, from.second + 1)) {
    stops.emplace_back(to > Series(3, 13) ? "the 3.x series up to 3.13" : "the series in between");
  } else if (from == Series(3, 12) && to > Series(3, 13)) {
    stops.emplace_back("3.13");
  }
  if (from < Series(4, 2) && to > Series(4, 2)) {
    stops.emplace_back("4.2");
  }
  list.emplace_back(
      "upgrade-path",
      (stops.empty() ? ""
                     : fmt::format("There is no direct upgrade: go through {}, or move to a new cluster. ",
                                   fmt::join(stops, ", then "))) +
          "Enable all stable feature flags before each upgrade.");
}

void add_upgrade_checks(const Move& move, Checklist& list) {
  const core::BrokerConfig old = move.before().broker.limits();
  const core::BrokerConfig now = move.after().broker.limits();
  const Series from = series_of(move.before());
  const Series to = series_of(move.after());
  const auto add_if = [&](bool holds, const char* topic, std::string text) {
    if (holds) {
      list.emplace_back(topic, std::move(text));
    }
  };
  add_upgrade_path(from, to, list);
  add_if(now.max_message_size < old.max_message_size, "max-message-size",
         fmt::format("The largest message falls from {} MiB to {} MiB, and a larger one closes its channel. "
                     "max_message_size raises it.",
                     old.max_message_size >> 20U, now.max_message_size >> 20U));
  add_if(old.continues_published_deaths && !now.continues_published_deaths, "x-death",
         "x-death no longer counts on in a message that a client republishes. Count retries in a header of your own.");
  add_if(from < Series(4, 1) && to >= Series(4, 1), "frame-max",
         "A client with a frame_max below 8192 cannot connect, such as amqplib before 0.10.7.");
  add_if(from < Series(4, 2) && to == Series(4, 2) && !now.has_khepri, "metadata-store",
         "An upgraded cluster keeps Mnesia, and a new one has Khepri, with which nodes in a minority cannot declare.");
  add_if(!old.has_khepri && now.has_khepri, "metadata-store",
         "Khepri is the only metadata store, so enable khepri_db on 4.2 first. Nodes in a minority then cannot "
         "declare, and cluster_partition_handling has no effect.");
  add_if(old.has_khepri && from < Series(4, 3) && to >= Series(4, 3), "metadata-store",
         "Khepri is the only metadata store. If the cluster still has Mnesia, enable khepri_db first.");
  add_if(old.permits_transient_queues && !now.permits_transient_queues, "transient-queues",
         "Clients can no longer declare a queue that is neither durable nor exclusive, as many do for replies.");
  add_if(old.permits_global_prefetch && !now.permits_global_prefetch, "global-qos-ignored",
         "A global prefetch (basic.qos with global) counts for each consumer, and no longer for the channel.");
  add_if(!old.times_out_each_delivery && now.times_out_each_delivery, "consumer-timeout",
         "The consumer timeout of a quorum queue cancels the consumer, and no longer closes its channel.");
  add_if(!old.counts_only_failed_deliveries && now.counts_only_failed_deliveries, "nack",
         "basic.nack does not count towards a delivery limit, so a message that is always nacked loops for ever.");
}

}  // namespace

Checklist checklist_of(const Move& move) {
  Checklist list;
  if (move.is_upgrade()) {
    add_upgrade_checks(move, list);
  }
  if (std::any_of(move.queues().begin(), move.queues().end(), [](const MovedQueue& queue) {
        return queue.changes_type() && queue.after->type() == core::QueueType::quorum;
      })) {
    list.emplace_back("new-queue",
                      "A queue cannot change its type. Declare a new one, move the bindings, and shovel the backlog.");
    list.emplace_back("redeclaration",
                      "A client that declares the queue with its old arguments gets a 406. Change the client, or set "
                      "quorum_queue.property_equivalence.relaxed_checks_on_redeclaration.");
    if (move.after().broker.limits().permits_global_prefetch) {
      list.emplace_back("global-qos",
                        "A channel with a global prefetch (basic.qos with global) cannot consume from a quorum queue: "
                        "the broker closes its connection.");
    }
    list.emplace_back("exclusive-consumer",
                      "A quorum queue does not keep a consumer exclusive. Use x-single-active-consumer.");
  }
  return list;
}

}  // namespace brokersim::audit
