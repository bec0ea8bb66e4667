#include "sim/results/undecided.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/results/expectations.hpp"
#include "sim/results/harm.hpp"
#include "sim/results/trend.hpp"

namespace brokersim {
namespace {

using Kind = Objection::Kind;

std::string label_of(const World& world, std::size_t index) {
  const FaultSpec& spec = world.faults()[index].spec();
  return spec.name.empty() ? fmt::format("faults[{}] ({})", index, name_of(spec.kind))
                           : fmt::format("fault '{}' ({})", spec.name, name_of(spec.kind));
}

/// Counts the deliveries in batches that are not full, and that would fill if the load went on.
std::uint64_t waiting_for_more(const World& world) {
  std::uint64_t count = 0;
  for (const Consumer& consumer : world.consumers()) {
    consumer.for_each_subscription([&](const Subscription& subscription) {
      const bool would_fill = consumer.spec().window() == 0 || consumer.spec().window() >= consumer.spec().batch.size;
      count += would_fill && subscription.buffered() < consumer.spec().batch.size ? subscription.buffered() : 0;
    });
  }
  return count;
}

/// What came to harm in the longer run, beyond what `expect` allows.
Objections later_harm(World& longer, const Json& result, Detail detail, const NamedPaths& met) {
  const bool only_lacks_load =
      longer.cluster().ledger().totals().pending_with(PendingState::stuck) <= waiting_for_more(longer);
  const Json later = describe_world(longer, detail);
  NamedPaths still_met = met;
  Objections exceeded;
  for (const Expectation& expectation : longer.scenario().expectations.value_or(std::vector<Expectation>{})) {
    const Path path = full_path(expectation.path, result);
    // An exact count other than 0 describes the end of the run as written, and sets no limit.
    const bool is_limit = counts_harm(path) && (!expectation.value || value_at(expectation, result, "") == 0) &&
                          !(only_lacks_load && path.back() == "stuck");
    if (const Json actual = is_limit ? value_at(expectation, later, "") : Json(); is_exceeded(expectation, actual)) {
      still_met.erase(path);
      exceeded.push_back({.text = fmt::format("{} is {}", to_string(path), grouped(actual))});
    }
  }
  Objections objections = harm_in(longer);
  std::erase_if(objections, [&](const Objection& objection) {
    return objection.is_accepted_by(still_met) ||
           (only_lacks_load && (objection.kind == Kind::stalled || objection.kind == Kind::stuck));
  });
  return objections.empty() ? exceeded : objections;
}

}  // namespace

Objections untested_in(const World& world) {
  Objections objections;
  const std::string end = fmt::format("the run ended at {} s", rounded(to_seconds(world.length())));
  for (std::size_t index = 0; index < world.faults().size(); ++index) {
    if (world.faults()[index].fired() == 0) {
      objections.push_back({.kind = Kind::fault_never_fired,
                            .subject = label_of(world, index),
                            .text = fmt::format("{} never fired, as {}", label_of(world, index), end),
                            .path = {"faults", std::to_string(index), "fired"},
                            .expected = "at least 1",
                            .is_undecided = true});
    }
  }
  for (const Publisher& publisher : world.publishers()) {
    const PublisherSpec& spec = publisher.spec();
    if (spec.rate && spec.rate->shape == Arrivals::Shape::recorded && !publisher.is_exhausted()) {
      objections.push_back(
          {.kind = Kind::load_cut_short,
           .subject = spec.name,
           .text = fmt::format("{}, after only {} of the {} recorded messages of publisher '{}'", end,
                               grouped(publisher.workload().issued()), grouped(spec.count.value_or(0)), spec.name),
           .path = {"messages", "produced"},
           .expected = "the whole recorded load",
           .is_also_accepted_by =
               [name = spec.name](const NamedPaths& named) {
                 return named.contains({"publishers", name, "produced"});
               },
           .is_undecided = true});
    }
  }
  return objections;
}

void play_out(Objections& harm, World& world, const Json& result, Detail detail, const NamedPaths& met,
              const Progress& progress) {
  const auto is_stuck = [](const Objection& objection) { return objection.kind == Kind::stuck; };
  const auto leaves_it_open = [&](const Objection& objection) {
    return is_stuck(objection) || objection.is_accepted_by(met);
  };
  if (world.outcome() != Outcome::time_limit || !std::all_of(harm.begin(), harm.end(), leaves_it_open)) {
    return;
  }
  Scenario scenario = world.scenario();
  const Time cut = scenario.duration;
  const Time oldest_unfinished = world.cluster().ledger().totals().oldest_unfinished.produced_at;
  std::optional<std::size_t> unfinished;
  Time healed = cut;
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    const Fault& fault = world.faults()[index];
    scenario.faults[index].count = fault.fired();
    if (fault.fired() > 0 && (!fault.drain_time() || oldest_unfinished <= fault.over_at())) {
      unfinished = !unfinished || fault.over_at() > world.faults()[*unfinished].over_at() ? index : unfinished;
      healed = fault.over_at() < forever ? std::max(healed, fault.over_at()) : healed;
    }
  }
  if (!unfinished) {
    return;
  }
  Objection objection{.kind = Kind::fault_not_over,
                      .subject = label_of(world, *unfinished),
                      .path = {"faults", std::to_string(*unfinished), "drain_seconds"},
                      .expected = "no harm once the fault is over"};
  const std::string holds = objection.subject + " still holds messages at the end";

  // The load goes on while the faults last, as it would in a longer run. Then all that is left gets time to drain.
  scenario.duration = std::min(healed + std::max(cut, hour), longest_span);
  World longer(scenario);
  constexpr double most_further_messages = 1'000'000;
  const double share = most_further_messages / static_cast<double>(world.cluster().ledger().totals().produced + 1);
  const double affordable = to_seconds(cut) * std::max(share, 2.0);
  const Time load_until = to_seconds(healed - cut) > affordable ? cut + static_cast<Time>(affordable * second) : healed;
  longer.play_out(cut, load_until);
  const Backlogs backlogs(longer, cut, std::max(load_until - cut, cut));
  const auto object_as_undecided = [&] {
    objection.text = holds + ", and only a longer duration can tell what becomes of them";
    objection.is_undecided = true;
    harm.push_back(objection);
  };
  struct TooLong {};
  try {
    constexpr std::uint64_t least_allowance = 40'000'000;
    longer.run([&](double part) {
      progress(part);
      if (longer.events() > least_allowance + 10 * world.events()) {
        throw TooLong{};
      }
    });
  } catch (const TooLong&) {
    object_as_undecided();
    return;
  }
  const Objections later = later_harm(longer, result, detail, met);
  if (later.empty()) {
    std::erase_if(harm, is_stuck);
    // The rest of the load would add nothing new, unless the fault makes messages pile up.
    const auto piles_up = [&](const Backlogs::Place& place) {
      return trend::keeps_growing(backlogs.between(place, cut, load_until), false);
    };
    if (load_until < healed && std::any_of(backlogs.places().begin(), backlogs.places().end(), piles_up)) {
      object_as_undecided();
    }
  } else if (std::none_of(harm.begin(), harm.end(),
                          [&](const Objection& known) { return !known.is_accepted_by(met); })) {
    objection.text = fmt::format("{}, and a longer run ends badly: {}", holds, later.front().text);
    harm.push_back(objection);
  }
}

}  // namespace brokersim
