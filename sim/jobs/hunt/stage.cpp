#include "sim/jobs/hunt/stage.hpp"

#include <cmath>

namespace brokersim::hunt {
namespace {

/// Moves the breaches that `is_aside` picks out of the verdict.
template <typename Predicate>
void set_aside(Played& played, Predicate is_aside) {
  std::vector<Breach>& breaches = played.verdict.breaches;
  std::copy_if(breaches.begin(), breaches.end(), std::back_inserter(played.set_aside), is_aside);
  std::erase_if(breaches, is_aside);
}

/// Cuts the messages first, in case each is retried, and then the outages, in case of a loop that never rests. Returns
/// whether there was anything left to cut.
bool lighten(Trial& trial) {
  constexpr std::uint64_t few = 8;
  constexpr Time shortening = 10;
  bool is_cut = false;
  if (trial.faults.size() == 1 && total_of(trial.counts) > few * trial.counts.size()) {
    trial.counts = capped(trial.counts, few);
    trial.start_at(microsecond);
    return true;
  }
  for (FaultSpec& fault : trial.faults) {
    if (Time& downtime = fault.downtime.center; downtime > second && downtime < forever) {
      downtime = whole_seconds(downtime / shortening);
      is_cut = true;
    }
  }
  return is_cut;
}

}  // namespace

Stage::Stage(const System& system, Slice slice, const Options& options, const Verdict* whole_calm, const Progress& beat)
    : system_(system), slice_(std::move(slice)), options_(options), judge_(system.scenario_of(slice_)) {
  for (const Account account : slice_.queues) {
    if (!slice_.focus.contains(account)) {
      bystanders_.insert(system.name_of(account));
    }
  }
  full_.moments = std::make_unique<Moments>(bystanders_);
  calm_.trial.duration = judge_.base().duration;
  calm_.verdict =
      judge_.run_to_learn_effort(calm_.trial, beat, {full_.moments.get(), [this](World& calm) { learn(calm); }});
  controls_[{}] = calm_.verdict;
  if (whole_calm != nullptr) {
    // A slice may lack what the other slices give it, such as messages that `expect` counts or that fill a batch.
    set_aside(calm_, [&](const Breach& breach) {
      return breach.kind == Breach::Kind::shortfall ||
             std::none_of(whole_calm->breaches.begin(), whole_calm->breaches.end(),
                          [&](const Breach& real) { return real.cause == breach.cause; });
    });
  }
}

void Stage::learn(World& calm) {
  full_.moments->end();
  full_.cost = cost_of(*full_.moments);
  planner_.emplace(calm, *full_.moments, system_.consumer_names(slice_.focus), options_);
  for (const Publisher& publisher : calm.publishers()) {
    const PublisherSpec& spec = publisher.spec();
    const std::uint64_t issued = publisher.workload().issued();
    const bool is_cut = calm.outcome() == Outcome::time_limit && !publisher.is_exhausted();
    const std::uint64_t count = is_cut ? issued : std::max(issued, spec.count.value_or(0));
    full_.counts[spec.name] = count;
    is_endless_ |= is_cut;

    Supply& supply = supplies_[spec.name] = {.start = spec.start.center, .most = count};
    if (spec.backlog_of) {
      continue;
    }
    const double seconds = to_seconds(std::max(publisher.statistics().last_sent_at - supply.start, millisecond));
    supply.per_second = spec.rate ? std::max(spec.rate->mean_per_second(count), is_cut ? spec.rate->per_second : 0)
                                  : static_cast<double>(issued) / seconds;
    if (is_cut) {
      const double until = spec.until ? supply.per_second * to_seconds(spec.until->center - supply.start) : 0;
      supply.most = spec.count || spec.until
                        ? std::max({count, spec.count.value_or(0), static_cast<std::uint64_t>(std::max(until, 0.0))})
                        : core::unlimited;
    }
  }
}

std::uint64_t Stage::cost_of(const Moments& moments) const {
  constexpr std::uint64_t rows_of_a_message = 8;
  constexpr std::uint64_t messages_for_a_part = 20;
  const Scenario& scenario = judge_.base();
  return moments.rows() / rows_of_a_message +
         messages_for_a_part * (scenario.publishers.size() + scenario.consumers.size() + slice_.queues.size());
}

void Stage::prepare(bool is_thorough, const Progress& beat) {
  constexpr std::uint64_t first_size = 150;
  constexpr std::uint64_t least_of_each = 4;
  const std::uint64_t total = total_of(full_.counts);
  for (std::uint64_t size = first_size; 2 * size <= total && !brief_.moments; size *= 2) {
    Load load{full_.counts, std::make_unique<Moments>(bystanders_)};
    for (auto& [publisher, count] : load.counts) {
      // A load that ended before the planned changes would leave them untested.
      if (judge_.base().changes.empty() || supplies_.at(publisher).per_second == 0) {
        count = std::min(count, std::max(least_of_each, count * size / total));
      }
    }
    const Verdict verdict = judge_.run({{}, load.counts, judge_.base().duration}, beat, {.trace = load.moments.get()});
    load.moments->end();
    load.cost = cost_of(*load.moments);
    // Not every kind of gap is needed: some come only from steps in a rare order, and show nothing new.
    constexpr std::size_t tenths_needed = 8;
    const bool is_alike =
        load.moments->queues() == full_.moments->queues() &&
        10 * load.moments->kinds_for(Victim::node) >= tenths_needed * full_.moments->kinds_for(Victim::node);
    if (!verdict.is_given_up && (is_alike || !is_thorough)) {
      brief_ = std::move(load);
    }
  }
  if (is_thorough && planner_) {
    planner_->add_drills(*brief_load().moments);
  }
}

Counts Stage::load_until(Time end) const {
  // This count is beyond any load that could be run, and far from an overflow.
  constexpr double countless = 1e12;
  Counts counts = full_.counts;
  for (auto& [publisher, count] : counts) {
    const Supply& supply = supplies_.at(publisher);
    const double due = std::clamp(std::ceil(supply.per_second * to_seconds(end - supply.start)), 0.0, countless);
    count = std::clamp(static_cast<std::uint64_t>(due), count, supply.most);
  }
  return counts;
}

double Stage::rate() const {
  double sum = 0;
  for (const auto& [publisher, supply] : supplies_) {
    sum += supply.per_second;
  }
  return sum;
}

// An extra hour outlasts the broker's own timeouts. A run that never rests cannot afford the hour, and is tried again
// without it.
Played Stage::play(std::vector<FaultSpec> faults, Counts counts, const Progress& beat,
                   const Judge::Observer& observer) const {
  Played played{.trial = {std::move(faults), std::move(counts)}};
  for (;; played.is_lightened = true) {
    Trial& trial = played.trial;
    for (const Time extra : {hour, Time{0}}) {
      trial.duration = whole_seconds(judge_.base().duration + trial.healed_at() + extra);
      played.verdict = judge_.run(trial, beat, observer);
      if (!played.verdict.is_given_up) {
        set_aside_what_needs_no_fault(played, beat);
        return played;
      }
    }
    if (!lighten(trial)) {
      return played;
    }
  }
}

Played Stage::play_as_written(std::vector<FaultSpec> faults, const Progress& beat) const {
  Played played{.trial = {.faults = std::move(faults), .duration = judge_.base().duration}};
  played.verdict = judge_.run(played.trial, beat);
  set_aside_what_needs_no_fault(played, beat);
  return played;
}

// A hunt changes the load and the duration. That alone can miss a count in `expect`, leave a batch unfilled, or let a
// parked message expire.
void Stage::set_aside_what_needs_no_fault(Played& played, const Progress& beat) const {
  if (played.verdict.breaches.empty()) {
    return;
  }
  const Counts& counts = played.trial.counts;
  std::unique_lock lock(mutex_);
  auto control = controls_.find(counts);
  if (control == controls_.end()) {
    lock.unlock();
    const auto outages = static_cast<Time>(options_.max_faults) * options_.max_downtime;
    Verdict verdict = judge_.run({{}, counts, whole_seconds(judge_.base().duration + outages + 2 * hour)}, beat);
    lock.lock();
    control = controls_.try_emplace(counts, std::move(verdict)).first;
  }
  set_aside(played, [&](const Breach& breach) {
    return control->second.find(breach) != nullptr && calm_.verdict.find(breach) == nullptr;
  });
}

}  // namespace brokersim::hunt
