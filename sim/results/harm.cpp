#include "sim/results/harm.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/results/expectations.hpp"
#include "sim/results/names.hpp"

namespace brokersim {
namespace {

using Kind = Objection::Kind;

std::string share_of_messages(std::uint64_t count, const Totals& totals) {
  return fmt::format("{} of {} message{}", grouped(count), grouped(totals.produced), totals.produced == 1 ? "" : "s");
}

/// Lost or failed messages are allowed if all of their causes are named, or all of their queues.
void add_casualties(Objections& objections, const Ledger& ledger, Fate fate) {
  const Totals& totals = ledger.totals();
  const std::uint64_t count = totals.fates[fate];
  if (count == 0) {
    return;
  }
  const std::string name = name_of(fate);
  std::vector<Path> by_cause;
  std::pair<std::uint64_t, Cause> commonest;
  for (const auto& [key, casualties] : totals.casualties) {
    if (key.first == fate) {
      by_cause.push_back({name + "_by_cause", std::string(text_of(key.second).name)});
      commonest = std::max(commonest, {casualties.count, key.second});
    }
  }
  std::vector<Path> by_queue;
  for (Account account = 0; account < totals.queues.size(); ++account) {
    if (totals.queues[account].fates[fate] > 0) {
      by_queue.push_back({"queues", ledger.names().queues[account], name});
    }
  }
  const bool is_lost = fate == Fate::lost;
  const bool were_all_confirmed = is_lost && totals.confirmed_lost == count;
  objections.push_back(
      {.kind = is_lost ? Kind::lost : Kind::failed,
       .text = fmt::format("{} {} ({}{}){}", share_of_messages(count, totals),
                           is_lost ? "lost" : "given up by the publisher", by_cause.size() > 1 ? "mostly " : "",
                           text_of(commonest.second).name,
                           is_lost && totals.confirmed_lost > 0
                               ? fmt::format(", {} of them after a confirm", grouped(totals.confirmed_lost))
                               : ""),
       .path = {"messages", name},
       .expected = "0",
       .is_also_accepted_by = [=](const NamedPaths& named) {
         const auto is_named = [&](const Path& path) { return named.contains(path); };
         return std::all_of(by_cause.begin(), by_cause.end(), is_named) ||
                std::all_of(by_queue.begin(), by_queue.end(), is_named) ||
                (were_all_confirmed && is_named({"messages", "confirmed_lost"}));
       }});
}

void add_jam(Objections& objections, const World& world, const Ledger& ledger) {
  const Totals& totals = ledger.totals();
  const bool is_stalled = world.outcome() == Outcome::stalled;
  const bool is_jammed = is_stalled || world.outcome() == Outcome::livelock;
  if (is_jammed) {
    Objection& jam =
        objections.emplace_back(Objection{.kind = is_stalled ? Kind::stalled : Kind::livelock,
                                          .text = is_stalled ? "the run stalled" : "the run is in a livelock",
                                          .path = {"outcome"},
                                          .expected = "neither stalled nor livelock"});
    if (const Totals::Example& loop = totals.oldest_looping; !is_stalled && loop.produced_at != never) {
      jam.subject = ledger.names().queues[loop.account];
      jam.text += fmt::format(": {} comes back without end", ledger.name_of(loop.kind, loop.number));
    } else if (!world.waits().empty()) {
      jam.subject = world.waits().front().who;
      jam.text += fmt::format(" at '{}': {}", jam.subject, world.waits().front().what);
    }
  }
  if (const std::uint64_t stuck = totals.pending_with(PendingState::stuck); stuck > 0) {
    // An `expect` that names the outcome of a stall or a livelock accepts the stuck messages too.
    objections.push_back(
        {.kind = Kind::stuck,
         .text = share_of_messages(stuck, totals) + " stuck",
         .path = {"messages", "stuck"},
         .expected = "0",
         .is_also_accepted_by = [=](const NamedPaths& named) { return is_jammed && named.contains({"outcome"}); }});
  }
}

/// Whether `expect` names this path, with no limit below this count.
bool allows(const Scenario& scenario, const Path& path, std::uint64_t count) {
  const auto is_enough = [&](const Expectation& each) {
    const bool is_named = each.path == path || (path.front() == "messages" && each.path == Path{path.back()});
    return is_named && !is_exceeded(each, count);
  };
  return scenario.expectations && std::any_of(scenario.expectations->begin(), scenario.expectations->end(), is_enough);
}

/// A message counts for its worst branch only, so allowing that harm must not let other harm on its other branches
/// pass.
void add_overshadowed(Objections& objections, const World& world, const Ledger& ledger) {
  const auto is_accepted = [&](const Objection& objection) {
    NamedPaths named;
    for (const Expectation& each : world.scenario().expectations.value_or(std::vector<Expectation>{})) {
      named.insert(each.path.size() == 1 && each.path.front() != "outcome" ? Path{"messages", each.path.front()}
                                                                           : each.path);
    }
    return objection.is_accepted_by(named);
  };
  if (ledger.totals().overshadowed.empty() || !std::all_of(objections.begin(), objections.end(), is_accepted)) {
    return;
  }
  for (const auto& [key, count] : ledger.totals().overshadowed) {
    const auto [fate, cause, account] = key;
    const std::string harm = fate == Fate::pending ? "stuck" : name_of(fate);
    const std::string cause_name(text_of(cause).name);
    if (allows(world.scenario(), {"messages", harm}, count) ||
        allows(world.scenario(), {harm + "_by_cause", cause_name}, count)) {
      continue;
    }
    const std::string& queue = ledger.names().queues[account];
    objections.push_back(
        {.kind = fate == Fate::lost      ? Kind::lost
                 : fate == Fate::failed  ? Kind::failed
                 : fate == Fate::pending ? Kind::stuck
                                         : Kind::unmodelled,
         .subject = queue,
         .text = fmt::format(
             "{} messages {} in queue '{}'{}, besides the harm that `expect` allows on their other branches",
             grouped(count), harm, queue, cause == Cause::none ? "" : " (" + cause_name + ")"),
         .path = {"queues", queue, name_of(fate)},
         .expected = "0"});
  }
}

void add_departed_publishers(Objections& objections, const World& world) {
  for (const Publisher& publisher : world.publishers()) {
    const auto& instances = publisher.instances();
    if (std::all_of(instances.begin(), instances.end(), std::mem_fn(&PublisherInstance::has_left)) &&
        (!publisher.is_exhausted() || publisher.workload().skipped() > 0 || publisher.in_hand() > 0)) {
      objections.push_back({.kind = Kind::client_gone,
                            .subject = publisher.name(),
                            .text = fmt::format("publisher '{}' is gone for good with messages left to send: {}",
                                                publisher.name(), instances.front().channels().front()->obstacle()),
                            .path = {"messages", "processed"},
                            .expected = "no publisher gone with work left",
                            .is_also_accepted_by = names_progress});
    }
  }
}

/// Judges the consumers of each queue together, as any of them can do the others' work.
void add_consumers_that_cannot_go_on(Objections& objections, const World& world, const Ledger& ledger) {
  // A handler that can succeed does not fail this many times in a row by chance.
  constexpr std::uint64_t endless_failures = 100;
  struct Standing {
    const Feed* departed = nullptr;
    const Consumer* present = nullptr;
    std::uint64_t failures_in_a_row = 0;
    Time last_success_at = 0;
  };
  std::map<Account, Standing> queues;
  for (const Feed& feed : world.feeds()) {
    if (const Shovel* shovel = feed.consumer().shovel();
        (shovel != nullptr && shovel->deleted_at() != never) || feed.use() == Feed::Use::later) {
      continue;
    }
    Standing& standing = queues[feed.account()];
    standing.departed = feed.has_left() ? &feed : standing.departed;
    standing.present = feed.consumer().is_present() && !feed.has_left() ? &feed.consumer() : standing.present;
    standing.failures_in_a_row += feed.statistics().failures_in_a_row;
    standing.last_success_at = std::max(standing.last_success_at, feed.statistics().last_success_at);
  }
  const auto& publishers = world.publishers();
  const bool is_load_going_on =
      !std::all_of(publishers.begin(), publishers.end(), std::mem_fn(&Publisher::is_exhausted));
  const Time half_time = world.now() / 2;
  const bool is_left_to_itself =
      world.outcome() == Outcome::time_limit && !world.changes().has_step_coming() &&
      std::all_of(world.faults().begin(), world.faults().end(),
                  [&](const Fault& fault) { return fault.over_at() < half_time; }) &&
      std::all_of(world.publishers().begin(), world.publishers().end(), [&](const Publisher& publisher) {
        return publisher.is_exhausted() && publisher.statistics().last_sent_at < half_time;
      });
  const auto waiting_in = [&](Account account) { return ledger.totals().queues[account].fates[Fate::pending]; };
  std::vector<std::pair<Account, Standing>> fullest_first(queues.begin(), queues.end());
  std::stable_sort(fullest_first.begin(), fullest_first.end(), [&](const auto& left, const auto& right) {
    return waiting_in(left.first) > waiting_in(right.first);
  });
  for (const auto& [account, standing] : fullest_first) {
    const std::string& queue = ledger.names().queues[account];
    const std::uint64_t waiting = waiting_in(account);
    const bool has_more_coming = is_load_going_on && world.changes().is_still_fed(account);
    if (standing.present == nullptr && standing.departed != nullptr && (waiting > 0 || has_more_coming)) {
      const std::string& name = standing.departed->consumer().name();
      const std::string why = !standing.departed->is_in_use()              ? "a planned change moved it away"
                              : standing.departed->consumer().is_retired() ? "a planned change stopped it"
                                                                           : standing.departed->departure().why;
      objections.push_back({.kind = Kind::client_gone,
                            .subject = name,
                            .text = fmt::format("consumer '{}' is gone for good, with {} queue '{}'{}", name,
                                                waiting > 0 ? grouped(waiting) + " left in" : "more to come for", queue,
                                                why.empty() ? "" : ": " + why),
                            .path = {"messages", "processed"},
                            .expected = "no consumer gone with work left",
                            .is_also_accepted_by = accepted_by_progress_of(queue, name)});
    } else if (waiting > 0 && standing.present != nullptr && is_left_to_itself &&
               standing.last_success_at < half_time && standing.failures_in_a_row >= endless_failures) {
      const std::string& name = standing.present->name();
      objections.push_back({.kind = Kind::livelock,
                            .subject = name,
                            .text = fmt::format("consumer '{}' is in a livelock: its last {} calls all failed", name,
                                                grouped(standing.failures_in_a_row)),
                            .path = {"outcome"},
                            .expected = "neither stalled nor livelock"});
    }
  }
}

}  // namespace

Objections harm_in(World& world) {
  const Ledger& ledger = world.cluster().ledger();
  const Totals& totals = ledger.totals();
  Objections objections;
  add_casualties(objections, ledger, Fate::lost);
  add_casualties(objections, ledger, Fate::failed);
  add_jam(objections, world, ledger);
  add_departed_publishers(objections, world);
  add_consumers_that_cannot_go_on(objections, world, ledger);
  if (const std::uint64_t count = totals.fates[Fate::unmodelled]; count > 0) {
    objections.push_back({.kind = Kind::unmodelled,
                          .text = share_of_messages(count, totals) + " met something that is not simulated",
                          .path = {"messages", "unmodelled"},
                          .expected = "0"});
  }
  add_overshadowed(objections, world, ledger);
  if (totals.produced == 0) {
    objections.push_back({.kind = Kind::nothing_produced,
                          .text = "no message was produced",
                          .path = {"messages", "produced"},
                          .expected = "at least 1"});
  }
  return objections;
}

bool counts_harm(const Path& path) {
  static const std::set<std::string> harms{"lost", "failed", "stuck", "unmodelled", "confirmed_lost"};
  return harms.contains(path.back()) || path.front() == "lost_by_cause" || path.front() == "failed_by_cause";
}

}  // namespace brokersim
