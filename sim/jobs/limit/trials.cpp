#include "sim/jobs/limit/trials.hpp"

#include <fmt/format.h>

#include <atomic>
#include <set>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/results/probe.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim::limit {
namespace {

/// Whether `expect` asks how far the work has got when the run ends, so that the duration is part of the question.
bool has_deadline(const Scenario& scenario) {
  static const std::set<std::string> at_the_end{"outcome", "virtual_seconds", "produced", "processed", "pending",
                                                "moving",  "parked",          "ready",    "unacked",   "confirmed"};
  return scenario.expectations && std::ranges::any_of(*scenario.expectations, [](const Expectation& expectation) {
           return at_the_end.contains(expectation.path.back());
         });
}

bool sets_fault_length(const Path& path) { return path.size() > 2 && path[0] == "faults" && path[2] == "for"; }

/// The length of a fault that is seldom exceeded.
Time long_draw_of(const Distribution& time) {
  Time longest = 0;
  for (std::uint64_t draw = 0; draw < 20; ++draw) {
    longest = std::max(longest, time.draw(Dice(0).with(draw)));
  }
  return longest;
}

/// How long a run must go on after a fault to see whether the backlog drains as soon as `expect` asks.
Time longest_drain_allowed(const Scenario& scenario) {
  double seconds = 0;
  for (const Expectation& expectation : scenario.expectations.value_or(std::vector<Expectation>{})) {
    seconds = std::max(seconds, expectation.path.back() == "drain_seconds" ? expectation.max.value_or(0) : 0);
  }
  return static_cast<Time>(std::min(seconds, to_seconds(longest_span)) * second);
}

Json details_of(const Json& result) {
  Json details;
  details["outside_fitted_range"] = result["profile"]["outside_fitted_range"];
  details["subject"] = result["verdict"]["objections"].empty() ? Json() : result["verdict"]["objections"][0]["subject"];
  details["checks"] = result["expect"]["checks"];
  std::uint64_t deepest = 0;
  for (const Json& queue : result["queues"]) {
    deepest = std::max(deepest, queue["max_depth"].get<std::uint64_t>());
  }
  details["max_depth"] = deepest;
  return details;
}

bool has_failed(const Sample& sample) {
  return !std::ranges::all_of(sample.objections, &Sample::Objection::is_undecided);
}

}  // namespace

Trials::Trials(const Source& source, Dial dial, std::size_t seeds, bool may_be_heavy)
    : dial_(std::move(dial)),
      as_written_(read_scenario(source)),
      seeds_(seeds),
      may_be_heavy_(may_be_heavy),
      has_functions_(!source.handlers().empty()) {
  World unrun(as_written_);
  detail_for_expectations(unrun);
}

void Trials::work_with(std::size_t jobs, Progress progress) {
  threads_ = has_functions_ ? 1 : threads_for(jobs);
  // Nobody knows how many values a search will take, so the bar slows down as it goes.
  progress_ = [this, progress = std::move(progress)](double /*part*/) {
    if (progress) {
      const auto tried = static_cast<double>(trials_.size());
      progress(tried / (tried + 6));
    }
  };
}

Scenario Trials::scenario_at(Rung rung, std::size_t seed) const {
  Source source = dial_.at(dial_.quantity().value_on(rung));
  source.set({"seed"}, plain_scalar(std::to_string(as_written_.seed + seed), "seeds"));
  return read_scenario(source);
}

// A run that ends during an outage, or just after it, has not seen its deepest backlog or its slowest message.
std::optional<Time> Trials::duration_needed(const Scenario& scenario) const {
  if (!sets_fault_length(dial_.path()) || has_deadline(scenario)) {
    return std::nullopt;
  }
  Time needed = 0;
  for (const FaultSpec& fault : scenario.faults) {
    const Time downtime = long_draw_of(fault.downtime);
    if (fault.at && !fault.every && downtime < forever && fault.at->center < scenario.duration) {
      const Time end = long_draw_of(*fault.at) + downtime;
      needed = std::max(needed, end + downtime / 10 + recovery_from(std::min(downtime, 10 * second), scenario) +
                                    longest_drain_allowed(scenario));
    }
  }
  return needed > scenario.duration ? std::optional(std::min(needed, longest_span)) : std::nullopt;
}

std::string Trials::obstacle_to(Rung rung) const {
  try {
    Scenario scenario = scenario_at(rung, 0);
    const std::optional<Time> longer = duration_needed(scenario);
    scenario.duration = longer.value_or(scenario.duration);
    const auto clients_of = [](const Scenario& of) {
      double clients = 0;
      std::ranges::for_each(of.publishers, [&](const ClientSpec& each) { clients += each.instances; });
      for (const ConsumerSpec& each : of.consumers) {
        clients +=
            static_cast<double>(each.instances) * (each.concurrency < formats::largest_int ? each.concurrency : 1);
      }
      return clients;
    };
    const double most_messages = std::max(longer ? 2e6 : 1e7, 4 * expected_messages(as_written_));
    if (!may_be_heavy_ && expected_messages(scenario) > most_messages) {
      return fmt::format("a run would have over {} messages; name the end of the range to go on",
                         rounded(most_messages));
    }
    const double most_clients = std::max(20'000.0, 4 * clients_of(as_written_));
    if (!may_be_heavy_ && clients_of(scenario) > most_clients) {
      return fmt::format("a run would have over {} clients; name the end of the range to go on", rounded(most_clients));
    }
    const World unrun(scenario);
    return "";
  } catch (const UserError& error) {
    return error.what();
  }
}

void Trials::measure(const std::vector<Rung>& rungs) {
  std::set<Rung> distinct(rungs.begin(), rungs.end());
  std::erase_if(distinct, [&](Rung rung) { return trials_.contains(rung); });
  const std::vector<Rung> fresh(distinct.begin(), distinct.end());
  std::vector<Trial> measured(fresh.size());
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    const Scenario scenario = scenario_at(fresh[index], 0);
    measured[index].lengthened_to = duration_needed(scenario);
    // The steady load is measured without the faults that end.
    const bool is_known = sets_fault_length(dial_.path()) && !trials_.empty();
    measured[index].load = is_known ? trials_.begin()->second.load : measure_steady_load(scenario, beat);
  };
  in_parallel(fresh.size(), threads_, task, progress_);
  for (std::size_t index = 0; index < fresh.size(); ++index) {
    judge(trials_[fresh[index]] = std::move(measured[index]));
  }
}

Trial::Run Trials::run_one(Rung rung, Scenario scenario, bool is_first, const Progress& beat) const {
  constexpr double events_in_beat = 8192;
  Trial::Run run;
  const Progress counting = [&](double part) {
    run.work += events_in_beat;
    beat(part);
  };
  // A run that is made longer also drains, which spares the verdict a second one to play the fault out.
  const std::optional<Time> cut = duration_needed(scenario);
  scenario.duration = cut ? std::min(*cut + std::max(*cut, hour), longest_span) : scenario.duration;
  World world(scenario);
  if (cut) {
    world.play_out(*cut, *cut);
  }
  // To settle a doubt about one queue, the verdict keeps up the load of all, which costs little only if they are few.
  // That asks about the long run, so outside the margin of chance one seed answers for all.
  constexpr std::size_t few_queues = 4;
  const SteadyLoad load = trials_.at(rung).load.value_or(SteadyLoad{});
  const bool has_room = world.feeds().size() > few_queues && (load.has_room || (!is_first && !load.is_marginal()));
  const Json result =
      run_and_judge(world, {.progress = counting, .load_must_be_sustained = true, .load_has_room = has_room});
  run.sample = Metrics().sample(world, result);
  run.details = details_of(result);
  const bool is_outlasted = std::ranges::any_of(world.faults(), [&](const Fault& fault) {
    return fault.fired() > 0 && fault.strikes().front().downtime < forever && world.outcome() == Outcome::time_limit &&
           fault.strikes().front().at + fault.strikes().front().downtime >= world.length();
  });
  if (sets_fault_length(dial_.path()) && is_outlasted && run.sample.objections.empty()) {
    run.sample.objections.push_back({"fault_not_over", "the fault outlasts the run; give a longer duration", true});
  }
  return run;
}

void Trials::run(const std::vector<Rung>& rungs, const std::vector<std::size_t>& seeds, bool stop_early) {
  measure(rungs);
  struct Order {
    Rung rung;
    std::size_t seed;
    bool is_first;
    /// The first order of the same value that has failed.
    std::atomic<std::size_t>* first_failure;
    std::optional<Trial::Run> run{};
  };
  std::map<Rung, std::atomic<std::size_t>> first_failures;
  std::vector<Order> orders;
  for (const Rung rung : std::set(rungs.begin(), rungs.end())) {
    const Trial& trial = trials_.at(rung);
    first_failures[rung] = most_runs;
    for (const std::size_t seed : seeds) {
      if (!trial.is_overloaded() && !trial.runs.contains(seed) && !(stop_early && trial.status == Status::fail)) {
        orders.push_back(
            {rung, seed, trial.runs.empty() && (orders.empty() || orders.back().rung != rung), &first_failures[rung]});
      }
    }
  }
  struct Needless {};
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    Order& order = orders[index];
    const Progress unless_needless = [&](double part) {
      beat(part);
      if (*order.first_failure < index) {
        throw Needless{};
      }
    };
    try {
      unless_needless(0);
      order.run = run_one(order.rung, scenario_at(order.rung, order.seed), order.is_first, unless_needless);
    } catch (const Needless&) {
      return;
    }
    std::size_t known = *order.first_failure;
    while (stop_early && has_failed(order.run->sample) && index < known &&
           !order.first_failure->compare_exchange_weak(known, index)) {
    }
  };
  in_parallel(orders.size(), threads_, task, progress_);
  // Other threads may have finished later seeds, which one thread would never have begun.
  for (std::size_t index = 0; index < orders.size(); ++index) {
    if (Order& order = orders[index]; order.run && index <= *order.first_failure) {
      trials_.at(order.rung).runs[order.seed] = std::move(*order.run);
    }
  }
  std::ranges::for_each(rungs, [&](Rung rung) { judge(trials_.at(rung)); });
}

void Trials::judge(Trial& trial) const {
  if (trial.load && trial.is_overloaded()) {
    trial.status = Status::fail;
    trial.problem = Problem{.kind = "overload", .text = trial.load->overload};
    return;
  }
  Study study{.grid = Grid({}), .seeds = trial.runs.size()};
  std::vector<std::uint64_t> seeds;
  for (const auto& [seed, run] : trial.runs) {
    seeds.push_back(as_written_.seed + seed);
    study.samples.emplace_back(run.sample);
  }
  const CellStanding standing = standings_of(study).front();
  trial.status = standing.status;
  trial.problem.reset();
  if (!standing.problems.empty()) {
    Problem& problem = trial.problem.emplace(standing.problems.front());
    problem.seed = seeds[problem.seed];
  }
}

std::optional<Problem> Trials::problem_in_longer_run(Rung rung) const {
  Scenario scenario = scenario_at(rung, 0);
  scenario.duration = std::min(2 * scenario.duration, longest_span);
  Trial longer;
  if (!has_deadline(scenario) && !trials_.at(rung).lengthened_to && dial_.path().front() != "duration") {
    longer.runs[0] = run_one(rung, scenario, false, progress_);
  }
  judge(longer);
  return longer.status == Status::fail ? longer.problem : std::nullopt;
}

}  // namespace brokersim::limit
