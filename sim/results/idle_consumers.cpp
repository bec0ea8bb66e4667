#include "sim/results/idle_consumers.hpp"

#include <fmt/format.h>

#include "sim/results/reach.hpp"

namespace brokersim {
namespace {

/// The queues in which a handler has finished a message, if only by publishing it onward.
std::set<Account> fruitful_queues(const World& world, Time duration) {
  std::set<Account> accounts;
  for (const Feed& feed : world.feeds()) {
    if (feed.statistics().successes > 0 && feed.consumer().spec().start.center < duration) {
      accounts.insert(feed.account());
    }
  }
  return accounts;
}

/// All publishers' hops together.
class Routes {
 public:
  Routes(const Scenario& scenario, const std::set<Account>& consumed) {
    for (const Reach& reach : reach_of(scenario)) {
      for (const Reach::Hop& hop : reach.hops) {
        next_[hop.from].insert(hop.to);
        bool& is_for_failures = is_for_failures_.try_emplace(hop.to, true).first->second;
        is_for_failures &= hop.kind == Reach::Hop::Kind::failure_republish ||
                           (hop.kind == Reach::Hop::Kind::dead_letter && consumed.contains(hop.from));
      }
    }
  }

  [[nodiscard]] bool lead_to(Account account) const { return is_for_failures_.contains(account); }
  /// Whether the queue gets only messages that other consumers could not finish.
  [[nodiscard]] bool is_for_failures(Account account) const { return is_for_failures_.at(account); }

  [[nodiscard]] bool lead_from(Account start, const std::set<Account>& goals) const {
    std::set<Account> seen{start};
    for (std::vector open{start}; !open.empty();) {
      const Account account = open.back();
      open.pop_back();
      if (goals.contains(account)) {
        return true;
      }
      if (const auto next = next_.find(account); next != next_.end()) {
        std::copy_if(next->second.begin(), next->second.end(), std::back_inserter(open),
                     [&](Account to) { return seen.insert(to).second; });
      }
    }
    return false;
  }

 private:
  std::map<Account, std::set<Account>> next_;
  std::map<Account, bool> is_for_failures_;
};

}  // namespace

Objections idle_consumers_in(World& world, const Progress& progress) {
  // Fewer messages than this can all fail, or all be late, by chance.
  constexpr std::uint64_t fair_trial = 10;
  const Ledger& ledger = world.cluster().ledger();
  std::set<Account> fruitful = fruitful_queues(world, world.scenario().duration);
  std::vector<const Feed*> idle;
  std::set<Account> consumed;
  for (const Feed& feed : world.feeds()) {
    consumed.insert(feed.account());
    // An export has shovels on routes that the scenario does not use, and a shovel's work may be over.
    const Shovel* shovel = feed.consumer().shovel();
    const bool is_excused =
        shovel != nullptr && (shovel->deleted_at() != never ||
                              (!shovel->spec().is_written && ledger.totals().queues[feed.account()].copies == 0));
    const bool is_unused =
        !feed.is_in_use() || feed.consumer().is_retired() || (shovel != nullptr && shovel->spec().step);
    if (!fruitful.contains(feed.account()) && feed.is_modelled() && !is_excused && !is_unused) {
      idle.push_back(&feed);
    }
  }
  if (idle.empty() || ledger.totals().produced == 0) {
    return {};
  }

  Objections objections;
  std::set<Account> named;
  const auto object = [&](Objection::Kind kind, const Feed& feed, std::string_view pattern) {
    if (!named.insert(feed.account()).second) {
      return;
    }
    const Consumer& consumer = feed.consumer();
    const std::string& queue = ledger.names().queues[feed.account()];
    objections.push_back({.kind = kind,
                          .subject = consumer.name(),
                          .text = fmt::format(fmt::runtime(pattern), consumer.name(), queue),
                          .path = {"messages", "processed"},
                          .expected = "every consumer at work",
                          .is_also_accepted_by = accepted_by_progress_of(queue, consumer.name())});
  };
  const Routes routes(world.scenario(), consumed);
  std::erase_if(idle, [&](const Feed* feed) {
    const auto is_reachable = [&](const Feed* each) { return routes.lead_to(each->account()); };
    const std::vector<Feed*>& all = feed->consumer().feeds();
    // A live system has consumers that were idle while it was measured.
    const bool is_imported = world.scenario().traffic.consumers.contains(feed->consumer().name());
    if (!is_imported && feed == *std::find_if(all.begin(), all.end(), std::mem_fn(&Feed::is_in_use)) &&
        std::none_of(all.begin(), all.end(), is_reachable)) {
      object(Objection::Kind::unreachable_consumer, *feed,
             "consumer '{}' can get no message, as nothing in the scenario leads to its queue '{}'");
    }
    return !is_reachable(feed);
  });
  // Messages that came to harm are judged as such. Only those that are left over would pass unnoticed.
  std::set<Account> with_leftovers;
  for (const auto& [place, states] : ledger.totals().pending) {
    if (states[PendingState::parked] + states[PendingState::moving] > 0) {
      with_leftovers.insert(place.first <= Site::network ? unrouted : place.second);
    }
  }
  const auto has_excuse = [&](const Feed* feed) {
    const Account account = feed->account();
    const std::uint64_t copies = ledger.totals().queues[account].copies;
    const HandlerSpec& handler = feed->consumer().spec().handler;
    const bool was_unlucky = copies < fair_trial && handler.can_fail() && handler.failure_rate < 1;
    if (fruitful.empty()) {
      return with_leftovers.empty();
    }
    return copies == 0 || was_unlucky || routes.is_for_failures(account) || routes.lead_from(account, fruitful) ||
           !routes.lead_from(account, with_leftovers);
  };
  std::erase_if(idle, has_excuse);
  if (!idle.empty() && (world.outcome() == Outcome::time_limit || !world.faults().empty())) {
    // Without the faults, and with time for a delay, a retry or a slow handler to come to its end.
    Scenario calm = world.scenario();
    const Time cut = calm.duration;
    calm.faults.clear();
    calm.duration = std::min(cut + std::max(cut, hour), longest_span);
    World undisturbed(calm);
    undisturbed.play_out(cut, calm.duration);
    const std::uint64_t most_events = 2'000'000 + 3 * world.events();
    for (Time until = cut; !idle.empty() && until < 2 * calm.duration && undisturbed.events() < most_events;
         until *= 2) {
      undisturbed.advance(until, progress);
      fruitful.merge(fruitful_queues(undisturbed, cut));
      std::erase_if(idle, has_excuse);
    }
  }
  for (const Feed* feed : idle) {
    object(Objection::Kind::nothing_finished, *feed, "consumer '{}' finishes no message from queue '{}'");
  }
  return objections;
}

}  // namespace brokersim
