#include "sim/results/shovels.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/results/reach.hpp"

namespace brokersim {
namespace {

std::string confirming(const ShovelSpec& shovel) { return shovel.path_of("ack-mode") + ": on-confirm"; }

/// For a copy that was lost on the shovel's side of its source queue.
std::string remedy_at_source(const Consumer& consumer, Cause cause) {
  const ShovelSpec& shovel = *consumer.spec().shovel;
  const ShovelSpec::End& to = shovel.destination;
  if (cause == Cause::republish_unroutable) {
    return to.queue ? fmt::format("a queue '{}' that exists for as long as shovel '{}' runs", *to.queue, shovel.name)
                    : fmt::format("an alternate-exchange, or a binding for each key, where shovel '{}' publishes",
                                  shovel.name);
  }
  if (cause == Cause::republish_lost ? shovel.ack_mode != ShovelSpec::AckMode::on_confirm
                                     : cause == Cause::auto_ack && shovel.ack_mode == ShovelSpec::AckMode::no_ack) {
    return confirming(shovel) + (shovel.source.exchange ? ", with a durable src-queue in place of src-exchange" : "");
  }
  const bool went_with_queue =
      cause == Cause::route_removed || cause == Cause::queue_deleted || cause == Cause::queue_not_durable;
  if (shovel.source.exchange && (went_with_queue || cause == Cause::republish_lost)) {
    return fmt::format("a durable queue that is bound to '{}', as {} in place of src-exchange", *shovel.source.exchange,
                       shovel.path_of("src-queue"));
  }
  // The broker would have delivered the message again, had it still been there.
  return cause == Cause::republish_lost
             ? fmt::format("a source for shovel '{}' that keeps what is requeued: durable, with no TTL or auto_delete",
                           shovel.name)
             : "";
}

/// The accounts from which a shovel takes this publisher's messages to `account`.
std::set<Account> shovelled_from(const Scenario& scenario, std::uint32_t publisher, Account account) {
  std::set<Account> sources;
  const std::vector<Reach> reaches = reach_of(scenario);
  for (const Reach::Hop& hop : reaches[publisher].hops) {
    if (hop.to == account && hop.kind == Reach::Hop::Kind::shovel) {
      sources.insert(hop.from);
    }
  }
  return sources;
}

/// For a copy that was lost in a queue that the shovel publishes to.
std::string remedy_at_destination(const ShovelSpec& shovel, Cause cause, const std::string& queue) {
  const bool would_be_nacked = cause == Cause::not_written || cause == Cause::queue_full || cause == Cause::queue_down;
  if (would_be_nacked && shovel.ack_mode != ShovelSpec::AckMode::on_confirm) {
    return confirming(shovel) +
           (cause == Cause::queue_full ? ", or a higher x-max-length on queue '" + queue + "'" : "");
  }
  if (cause == Cause::not_persistent && core::find_as<std::int64_t>(shovel.publish_properties, "delivery_mode") == 1) {
    return "no delivery_mode of 1 in " + shovel.path_of("dest-publish-properties");
  }
  if (cause == Cause::route_removed) {
    return fmt::format("{}a durable queue '{}' that stays bound, since shovel '{}' cannot tell that it is gone",
                       shovel.destination.queue ? "" : "an alternate-exchange, or ", queue, shovel.name);
  }
  return "";
}

}  // namespace

void note_shovel(const Consumer& consumer, std::vector<std::string>& notes) {
  const Shovel& shovel = *consumer.shovel();
  const std::string name = qualified_name(shovel.spec().vhost, shovel.spec().name);
  if (shovel.failures() > 0) {
    notes.push_back(fmt::format(
        "Shovel '{}' failed {}{}: {}.", name, shovel.failures() == 1 ? "once" : grouped(shovel.failures()) + " times",
        shovel.spec().reconnect_delay == 0 ? ", and did not start again" : "", shovel.last_failure()));
  }
  if (shovel.deleted_at() != never && !shovel.spec().step) {
    notes.push_back(fmt::format("Shovel '{}' deleted itself at {:g} s, when it had moved {}.", name,
                                to_seconds(shovel.deleted_at()), grouped(consumer.statistics().processed)));
  }
}

std::string remedy_in_shovel(const World& world, const Ledger& ledger, Cause cause, const Totals::Casualties& example) {
  std::optional<std::set<Account>> sources;
  for (const Consumer& consumer : world.consumers()) {
    if (!consumer.spec().shovel) {
      continue;
    }
    std::string remedy =
        consumer.feeds().front()->account() == example.account ? remedy_at_source(consumer, cause) : "";
    if (remedy.empty() && consumer.statistics().republished > 0) {
      if (!sources) {
        sources = shovelled_from(world.scenario(), ledger.kind(example.kind).publisher, example.account);
      }
      if (sources->contains(consumer.feeds().front()->account())) {
        remedy = remedy_at_destination(*consumer.spec().shovel, cause, ledger.names().queues[example.account]);
      }
    }
    if (!remedy.empty()) {
      return remedy;
    }
  }
  return "";
}

}  // namespace brokersim
