#include "sim/jobs/explain/standing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "sim/results/remedies/causes.hpp"

namespace brokersim {
namespace {

std::string quoted_queue(World& world, Account account) {
  return "'" + world.cluster().ledger().names().queues[account] + "'";
}

Standing with_remedy(std::string why, const remedies::Remedy& remedy) {
  return {std::move(why), remedy.words(), remedy.patch};
}

Standing standing_when_processed(World& world, const Biography& life, Account account) {
  std::set<std::string> consumers;
  for (const auto& [what, count] : life.counts()) {
    if (what.event == Event::processed && what.account == account) {
      consumers.insert(world.cluster().ledger().names().consumers[static_cast<std::size_t>(what.consumer)]);
    }
  }
  if (consumers.empty()) {
    return {"a program acknowledged it, and no mark says whether its work was done"};
  }
  return {fmt::format("the handler of '{}' finished it{}", fmt::join(consumers, "' and '"),
                      life.latest_in(account).event == Event::held ? ", though it was never acknowledged" : "")};
}

Standing standing_when_unmodelled(World& world, Account account) {
  if (account == unrouted) {
    return {"no binding matched it, but a federation link, which is not simulated, may carry it"};
  }
  const core::Queue& queue = world.cluster().accounts().first_of(account);
  if (queue.storage() == core::Queue::Storage::none) {
    return {"it went into " + quoted_queue(world, account) + ", which is not simulated"};
  }
  return {"the node of " + quoted_queue(world, account) +
          (queue.policy().contains("ha-mode") ? " failed, and its mirrors are not simulated"
                                              : " was given up, and Mnesia may then have the queue on both sides")};
}

/// Empty unless an alarm keeps a consumer's acknowledgements from the broker.
std::string remedy_for_alarm(const World& world) {
  for (const Consumer& consumer : world.consumers()) {
    for (const ConsumerInstance& instance : consumer.instances()) {
      if (const Socket* socket = instance.process().socket(); socket != nullptr && socket->is_blocked()) {
        return "a connection for " + to_string(Path{"consumers", consumer.name()}) + " on which nothing is published";
      }
    }
  }
  return "";
}

Standing standing_in_loop(World& world, const Biography::Ending& ending) {
  const auto looping =
      std::find_if(ending.debts.begin(), ending.debts.end(), [](const DebtFate& of) { return of.debt.is_looping; });
  if (looping == ending.debts.end()) {
    const Ledger& ledger = world.cluster().ledger();
    const std::string& publisher = ledger.names().publishers[ledger.kind(ending.facts.kind).publisher];
    return {"the outbox resends it and the broker returns it, without end",
            "a binding for its key, or " + to_string(Path{"publishers", publisher, "outbox", "max_resends"})};
  }
  return with_remedy("it comes back to " + quoted_queue(world, looping->debt.account) + " without end",
                     remedies::remedy_for_loop(world, ending.facts.kind, looping->debt.account));
}

Standing standing_with_publisher(World& world, const Biography::Ending& ending, Whereabouts whereabouts) {
  const Ledger& ledger = world.cluster().ledger();
  const std::string& publisher = ledger.names().publishers[ledger.kind(ending.facts.kind).publisher];
  const std::string place = whereabouts.site == Site::network
                                ? "it is on its way from '" + publisher + "' to the broker"
                            : ending.facts.was_sent ? "'" + publisher + "' has no confirm for it, and may send it again"
                                                    : "'" + publisher + "' has not sent it yet";
  if (whereabouts.state != PendingState::stuck) {
    return {place + "; the run's time was up", "a longer duration"};
  }
  const auto wait = std::find_if(world.waits().begin(), world.waits().end(),
                                 [&](const World::Wait& candidate) { return candidate.who == publisher; });
  return {place + (wait != world.waits().end() ? "; the publisher cannot go on: " + wait->what : ""),
          remedy_for_alarm(world)};
}

/// Why the consumers of a queue get no further.
Standing standing_behind_consumers(World& world, Account account, const std::string& place) {
  const Ledger& ledger = world.cluster().ledger();
  if (const Totals::Example& loop = ledger.totals().oldest_looping;
      loop.produced_at != never && loop.account == account) {
    return with_remedy(
        fmt::format("{}, behind {}, which comes back without end", place, ledger.name_of(loop.kind, loop.number)),
        remedies::remedy_for_loop(world, loop.kind, account));
  }
  Standing standing{place, remedy_for_alarm(world)};
  for (const Feed& feed : world.feeds()) {
    const std::string& name = feed.consumer().name();
    feed.consumer().for_each_subscription([&](const Subscription& subscription) {
      if (feed.account() != account || standing.why != place || subscription.complaint(feed).empty()) {
        return;
      }
      standing.why += fmt::format("; consumer '{}' cannot go on: {}", name, subscription.complaint(feed));
      if (const Departure departure = subscription.departure(feed); !departure.remedy.empty()) {
        standing = with_remedy(standing.why, remedies::remedy_for(world, feed.consumer(), departure));
      } else if (!subscription.held().empty()) {
        standing.remedy = "an ack, nack or reject for every delivery in " + to_string(Path{"consumers", name});
      }
    });
  }
  for (const World::Wait& wait : world.waits()) {
    if (standing.why == place && wait.who == ledger.names().queues[account]) {
      standing.why += "; " + wait.what;
    }
  }
  return standing;
}

Standing standing_when_parked(World& world, Account account) {
  const std::string queue = quoted_queue(world, account);
  for (const Feed& feed : world.feeds()) {
    if (feed.account() == account) {
      if (const Departure gone = feed.departure(); !gone.why.empty()) {
        const std::string& name = feed.consumer().name();
        return with_remedy(fmt::format("it waits in {}, whose consumer '{}' is gone: {}", queue, name, gone.why),
                           remedies::remedy_for(world, feed.consumer(), gone));
      }
      return {fmt::format("it waits in {}, whose consumer '{}' has not started or has stopped for good", queue,
                          feed.consumer().name()),
              "a consumer on " + queue + " that is running"};
    }
  }
  return {"it waits in " + queue + ", which has no consumer", "a consumer on " + queue};
}

Standing standing_when_pending(World& world, const Biography& life, const DebtFate& debt_fate) {
  const Biography::Ending& ending = *life.ending();
  const Whereabouts whereabouts = debt_fate.whereabouts;
  if (ending.facts.is_looping && whereabouts.state == PendingState::stuck) {
    return standing_in_loop(world, ending);
  }
  if (whereabouts.site <= Site::network) {
    return standing_with_publisher(world, ending, whereabouts);
  }
  if (debt_fate.debt.whereabouts.state == PendingState::absent) {
    // This queue has no copy, but may yet get one from another queue.
    for (const DebtFate& other : ending.debts) {
      if (other.debt.whereabouts.state == whereabouts.state) {
        return standing_when_pending(world, life, {other.debt, Fate::pending, other.debt.whereabouts});
      }
    }
    return {"another queue still has it, and may pass it on"};
  }

  const Account account = debt_fate.debt.account;
  const std::string queue = quoted_queue(world, account);
  const Biography::Happening latest = life.latest_in(account);
  if (whereabouts.state == PendingState::parked) {
    return standing_when_parked(world, account);
  }
  if (latest.event == Event::held) {
    const std::string& consumer = world.consumers()[static_cast<std::size_t>(latest.consumer)].name();
    return {"consumer '" + consumer + "' holds it and never acks or nacks it",
            "an ack, nack or reject for every delivery in " + to_string(Path{"consumers", consumer})};
  }
  if (latest.event == Event::dead_lettered && whereabouts.state == PendingState::stuck) {
    return {"it is a dead letter that cannot leave " + queue + ", as no queue takes it",
            "a dead-letter exchange for " + queue + " that exists, and routes it to a queue with room"};
  }
  const bool is_arriving = latest.event == Event::routed || latest.event == Event::forwarded;
  const std::string place = whereabouts.site == Site::consumer ? "it is with a consumer of " + queue
                            : is_arriving                      ? "it is on its way into " + queue
                                                               : "it waits in " + queue;
  return whereabouts.state == PendingState::stuck ? standing_behind_consumers(world, account, place)
                                                  : Standing{place + "; the run's time was up", "a longer duration"};
}

}  // namespace

Standing standing_of(World& world, const Biography& life, const DebtFate& debt_fate) {
  const Account account = debt_fate.debt.account;
  switch (debt_fate.fate) {
    case Fate::processed: return standing_when_processed(world, life, account);
    case Fate::pending: return standing_when_pending(world, life, debt_fate);
    case Fate::unmodelled: return standing_when_unmodelled(world, account);
    default:
      return with_remedy(
          std::string(text_of(debt_fate.cause).meaning),
          remedies::remedy_for(world, debt_fate.fate, debt_fate.cause, life.ending()->facts.kind, account));
  }
}

}  // namespace brokersim
