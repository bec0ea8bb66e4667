#include "sim/hunt/hunt.hpp"

#include <fmt/format.h>

#include <chrono>

#include "sim/analysis/verdict.hpp"
#include "sim/hunt/shrink.hpp"
#include "sim/sweep/parallel.hpp"

namespace brokersim::hunt {
namespace {

std::vector<Expectation> default_expectations(const Scenario& scenario) {
  std::vector<Expectation> expectations = *nothing_lost().expectations;
  if (!scenario.topology.unmodelled.empty()) {
    expectations.push_back({.path = {"unmodelled"}, .min = 0});
  }
  return expectations;
}

Scenario with_expectations(Scenario scenario) {
  if (!scenario.expectations) {
    scenario.expectations = default_expectations(scenario);
  }
  return scenario;
}

/// Each strike of a world that has run, as a fault of its own.
std::vector<FaultSpec> strikes_in(const World& world, const std::vector<FaultKind>& kinds) {
  std::vector<FaultSpec> strikes;
  for (const Fault& fault : world.faults()) {
    const FaultSpec& spec = fault.spec();
    for (const Fault::Strike& strike : fault.strikes()) {
      strikes.push_back({.kind = spec.kind,
                         .targets = spec.targets,
                         .instance = spec.instance,
                         .at = Distribution{.center = strike.at},
                         .downtime = {.center = strike.downtime},
                         .direction = spec.direction,
                         .delay = spec.delay ? std::optional(Distribution{.center = spec.delay->center}) : std::nullopt,
                         .source = spec.source,
                         .routing_key = spec.routing_key});
    }
  }
  std::erase_if(strikes, [&](const FaultSpec& strike) {
    return std::find(kinds.begin(), kinds.end(), strike.kind) == kinds.end();
  });
  std::stable_sort(strikes.begin(), strikes.end(),
                   [](const FaultSpec& left, const FaultSpec& right) { return left.at->center < right.at->center; });
  return strikes;
}

Time whole_seconds(Time time) { return std::min((time + second - 1) / second * second, longest_span); }

/// `progress` for a stage that takes this part of the whole.
Progress stage_of(const Progress& progress, double from, double to) {
  return [&progress, from, to](double part) {
    if (progress) {
      progress(from + part * (to - from));
    }
  };
}

}  // namespace

Hunt::Hunt(Source source, Options options)
    : source_(std::move(source)),
      options_(std::move(options)),
      written_(read_scenario(source_)),
      base_(with_expectations(written_)),
      judge_(base_),
      notes_(written_.notes) {
  if (options_.kinds.empty()) {
    options_.kinds = healing_kinds();
  }
  for (const Expectation& expectation : *base_.expectations) {
    if (expectation.path.front() == "faults") {
      notes_.push_back("Set aside, because the hunt replaces the faults: " + to_string(expectation.path) + ".");
    }
  }
  std::erase_if(*base_.expectations, [](const Expectation& each) { return each.path.front() == "faults"; });
  if (base_.expectations->empty()) {
    base_.expectations = default_expectations(base_);
  }
}

void Hunt::run(const Progress& progress) {
  constexpr double searched = 0.9;
  rehearse(stage_of(progress, 0, 0));
  search(stage_of(progress, 0, searched));
  shrink_all(stage_of(progress, searched, 1));
  is_complete_ = true;
}

// Runs it as written and without faults, to learn its load, its moments of exposure and what a run costs.
void Hunt::rehearse(const Progress& beat) {
  constexpr std::uint64_t least_beats = 250;
  constexpr std::uint64_t slack = 30;
  Verdict as_written;
  if (!base_.faults.empty()) {
    World world(base_);
    world.run(beat);
    as_written = judge_.assess(world);
    own_strikes_ = strikes_in(world, options_.kinds);
  }
  base_.faults.clear();
  World calm(base_, &moments_);
  std::uint64_t beats = 0;
  calm.run([&](double part) {
    ++beats;
    beat(part);
  });
  as_written = written_.faults.empty() ? judge_.assess(calm) : as_written;
  own_breaches_ = as_written.breaches;
  judge_.limit_effort(std::max(least_beats, slack * beats));
  for (const Publisher& publisher : calm.publishers()) {
    const std::uint64_t issued = publisher.workload().issued();
    calm_.counts.push_back(
        calm.outcome() == Outcome::time_limit ? issued : std::max(issued, publisher.spec().count.value_or(0)));
  }
  if (calm.cluster().ledger().totals().produced == 0) {
    throw source_.document().error("no message is produced, so there is nothing to hunt");
  }
  planner_.emplace(calm, moments_, options_.kinds, options_.max_faults, options_.max_downtime);
  if (planner_->weapons().empty()) {
    throw InputError("kinds: none of these has anything to strike in this scenario");
  }
  calm_.duration = base_.duration;
  set_aside_what_needs_its_faults(as_written, beat);
  Trial trial = calm_;
  const Verdict verdict = play(trial, beat);
  record(0, trial, verdict);
  // So that the trials need no second try for a backlog that is there without any fault.
  calm_.duration = std::max(base_.duration, whole_seconds(verdict.length));
}

// An expectation such as `lost: {min: 1}` or `outcome: time_limit` describes the scenario's own faults or duration.
void Hunt::set_aside_what_needs_its_faults(const Verdict& as_written, const Progress& beat) {
  Trial trial = calm_;
  const Verdict calm = play(trial, beat);
  const bool is_harmed = std::any_of(calm.breaches.begin(), calm.breaches.end(),
                                     [](const Breach& breach) { return breach.kind != Breach::Kind::shortfall; });
  std::vector<Expectation> kept;
  for (std::size_t index = 0; index < base_.expectations->size(); ++index) {
    const Expectation& expectation = (*base_.expectations)[index];
    if (!is_harmed && as_written.passed[index] && !calm.passed.empty() && !calm.passed[index]) {
      notes_.push_back("Set aside, because it holds only with the scenario's own faults or duration: " +
                       to_string(expectation.path) + ".");
    } else {
      kept.push_back(expectation);
    }
  }
  const auto is_on_lost = [](const Expectation& each) { return each.path.back() == "lost"; };
  if (kept.size() < base_.expectations->size() && std::none_of(kept.begin(), kept.end(), is_on_lost)) {
    kept.push_back(nothing_lost().expectations->front());
  }
  base_.expectations = kept;
}

Trial Hunt::trial_of(std::vector<FaultSpec> faults) const {
  Time healed = 0;
  for (const FaultSpec& fault : faults) {
    healed = std::max(healed, fault.at->center + (fault.downtime.center < forever ? fault.downtime.center : 0));
  }
  return {std::move(faults), calm_.counts, whole_seconds(calm_.duration + healed)};
}

// A run that has not drained gets an hour more, which outlasts the broker's own timeouts.
Verdict Hunt::play(Trial& trial, const Progress& beat) const {
  Verdict verdict = judge_.run(scenario_for(base_, trial), beat);
  if (verdict.is_drained || verdict.passed.empty()) {
    return verdict;
  }
  const Trial longer{trial.faults, trial.counts, whole_seconds(trial.duration + hour)};
  Verdict second_verdict = judge_.run(scenario_for(base_, longer), beat);
  if (second_verdict.passed.empty() && second_verdict.breaches.empty()) {
    return verdict;
  }
  trial = longer;
  return second_verdict;
}

void Hunt::record(std::uint64_t schedule, const Trial& trial, const Verdict& verdict) {
  const std::scoped_lock lock(mutex_);
  for (const Breach& breach : verdict.breaches) {
    Finding& finding = findings_[breach.identity()];
    if (finding.occurrences++ == 0 ||
        std::pair(trial.faults.size(), schedule) < std::pair(finding.trial.faults.size(), finding.schedule)) {
      finding = {breach, trial, schedule, finding.occurrences, false, *base_.expectations};
    }
  }
  std::set<FaultKind> kinds;
  for (const FaultSpec& fault : trial.faults) {
    tally_.by_kind[fault.kind] += kinds.insert(fault.kind).second ? 1 : 0;
    tally_.longest_by_kind[fault.kind] = std::max(tally_.longest_by_kind[fault.kind], fault.downtime.center);
  }
  if (!verdict.breaches.empty()) {
    ++tally_.breached;
  } else if (verdict.is_undecided) {
    ++tally_.undecided;
    if (!tally_.first_undecided || schedule < tally_.first_undecided->first) {
      tally_.first_undecided = {schedule, trial};
    }
  } else {
    ++tally_.passed;
    tally_.met_nothing += verdict.met_a_message || trial.faults.empty() ? 0 : 1;
  }
}

// Schedule 0 is the one without faults, and the next is the scenario's own, if it has one.
void Hunt::search(const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  struct TimeIsUp {};
  constexpr std::uint64_t usual_messages = 2'000'000;
  budget_ = options_.budget.value_or(std::clamp<std::uint64_t>(usual_messages / calm_.messages(), 200, 2000));
  const Clock::time_point start = Clock::now();
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    if (options_.time_limit && Clock::now() - start >= std::chrono::nanoseconds(*options_.time_limit)) {
      throw TimeIsUp{};
    }
    const std::size_t own = own_strikes_.empty() ? 0 : 1;
    Trial trial = trial_of(index < own ? own_strikes_ : planner_->schedule(index - own));
    const Verdict verdict = play(trial, beat);
    record(index + 1, trial, verdict);
  };
  try {
    in_parallel(budget_ - 1, threads_for(source_, options_.jobs), task, progress);
  } catch (const TimeIsUp&) {
    notes_.emplace_back("The time limit ended the search, so another hunt may try more schedules or fewer.");
  }
}

void Hunt::shrink_all(const Progress& progress) {
  std::vector<Finding*> found;
  for (auto& entry : findings_) {
    found.push_back(&entry.second);
  }
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    Finding small = *found[index];
    small.trial = shrink(base_, judge_, small.trial, small.breach, beat);
    if (small.trial.counts != calm_.counts) {
      // What speaks of the full load, such as `processed: 1000`, would fail a repaired system too.
      const Verdict calm = judge_.run(scenario_for(base_, {{}, small.trial.counts, small.trial.duration}), beat);
      std::erase_if(small.expectations, [&](const Expectation& expectation) {
        return std::any_of(calm.breaches.begin(), calm.breaches.end(), [&](const Breach& breach) {
          const std::string path = to_string(expectation.path);
          return breach.kind == Breach::Kind::shortfall && (breach.check == path || breach.check == "messages." + path);
        });
      });
    }
    // What is reported is what the written scenario gives.
    const Verdict replay = judge_.run(read_scenario(source_of(small)), beat);
    if (const Breach* breach = replay.find(small.breach)) {
      small.breach = *breach;
      small.is_shrunk = true;
      *found[index] = std::move(small);
    } else if (source_.handlers().empty()) {
      throw std::logic_error("the scenario for " + small.breach.cause + " does not replay it");
    }
  };
  in_parallel(found.size(), threads_for(source_, options_.jobs), task, progress);
}

std::vector<Finding> Hunt::findings() const {
  std::vector<Finding> all;
  for (const auto& entry : findings_) {
    all.push_back(entry.second);
  }
  const auto rank = [](const Finding& each) {
    return std::tuple(each.breach.kind, each.trial.faults.size(), each.trial.messages());
  };
  std::stable_sort(all.begin(), all.end(),
                   [&](const Finding& left, const Finding& right) { return rank(left) < rank(right); });
  return all;
}

Source Hunt::source_of(const Finding& finding) const {
  Source source = source_for(source_, written_, finding.trial, finding.expectations);
  Node description = plain_scalar("A breach that `brokersim hunt` found: " + finding.breach.cause + ".", "hunt");
  description.quoted = true;
  source.set({"description"}, std::move(description));
  return source;
}

}  // namespace brokersim::hunt
