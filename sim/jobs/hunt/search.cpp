#include "sim/jobs/hunt/search.hpp"

#include "sim/jobs/hunt/likeness.hpp"
#include "sim/jobs/hunt/paths.hpp"

namespace brokersim::hunt {
namespace {

using Role = Search::Role;

/// Sorts slices into kinds, and plans a search for each distinct load of each kind.
class Kinds {
 public:
  Kinds(const Likeness& likeness, Role role) : likeness_(likeness), role_(role) {}

  void add(const Slice& slice, const std::set<Account>& limited, const std::vector<std::size_t>& paths) {
    Likeness::Portrait portrait = likeness_.of(slice, limited);
    const auto [exact, is_new] = by_exact_.try_emplace(std::move(portrait.exact), plans_.size());
    if (is_new) {
      const std::size_t kind = by_rough_.try_emplace(std::move(portrait.rough), kinds_.size()).first->second;
      kinds_.resize(by_rough_.size());
      kinds_[kind].push_back(plans_.size());
      strains_.push_back(portrait.strain);
      plans_.push_back({Role::variant, slice, limited});
    }
    std::vector<std::size_t>& known = plans_[exact->second].paths;
    known.insert(known.end(), paths.begin(), paths.end());
  }

  void finish(std::vector<Search::Plan>& all) {
    for (const std::vector<std::size_t>& kind : kinds_) {
      const std::size_t busiest = *std::max_element(kind.begin(), kind.end(), [&](std::size_t left, std::size_t right) {
        return strains_[left] < strains_[right];
      });
      Search::Plan& leader = plans_[busiest];
      leader.role = role_;
      leader.rivals = role_ == Role::junction ? kinds_.size() : 1;
      for (const std::size_t other : kind) {
        if (other != busiest) {
          leader.alike_paths.insert(leader.alike_paths.end(), plans_[other].paths.begin(), plans_[other].paths.end());
        }
      }
    }
    std::move(plans_.begin(), plans_.end(), std::back_inserter(all));
  }

 private:
  const Likeness& likeness_;
  Role role_;
  std::vector<Search::Plan> plans_;
  std::vector<std::pair<double, double>> strains_;
  std::vector<std::vector<std::size_t>> kinds_;
  std::map<std::string, std::size_t> by_exact_;
  std::map<std::string, std::size_t> by_rough_;
};

}  // namespace

std::vector<Search::Plan> plan_searches(const System& system, const Source& source, const std::vector<Slice>& paths) {
  const Slice whole = system.whole();
  if (paths.size() == 1 && paths.front() == whole) {
    return {{Role::path, whole, whole.focus, {0}}};
  }
  std::vector<Search::Plan> plans{{Role::whole, whole, {}}};
  const Likeness likeness(system, source);
  Kinds of_paths(likeness, Role::path);
  for (std::size_t path = 0; path < paths.size(); ++path) {
    of_paths.add(paths[path], paths[path].focus, {path});
  }
  of_paths.finish(plans);
  Kinds of_junctions(likeness, Role::junction);
  for (const Junction& junction : junctions_of(system, paths)) {
    if (const Slice slice = slice_of(system, paths, junction); slice == whole) {
      plans.front().limited.insert(junction.shared_queues.begin(), junction.shared_queues.end());
    } else {
      of_junctions.add(slice, junction.shared_queues, {});
    }
  }
  of_junctions.finish(plans);
  return plans;
}

void Search::rehearse(const System& system, const Options& options, const Verdict* whole_calm, const Progress& beat) {
  stage_ = std::make_unique<Stage>(system, plan_.slice, options, whole_calm, beat);
  if (!can_be_tested()) {
    return;
  }
  stage_->prepare(is_thorough(), beat);
  limits_ = queue_limits(*stage_, plan_.limited);
  // The busiest slice of a kind is the first to raise an alarm or to run into an unnamed limit, so variants skip these.
  if (plan_.role != Role::variant) {
    const std::vector<Limit> alarms = alarm_limits(*stage_);
    limits_.insert(limits_.end(), alarms.begin(), alarms.end());
    limits_.push_back({.kind = Limit::Kind::none});
  }
  standings_.resize(limits_.size(), Limit::Standing::untested);
}

bool Search::can_be_tested() const {
  return stage_ && stage_->calm().verdict.produced > 0 && stage_->planner() &&
         !stage_->planner()->all_choices().empty();
}

bool Search::is_thorough() const {
  constexpr std::size_t few_clients = 12;
  const Scenario& scenario = stage_->judge().base();
  return plan_.role == Role::path ||
         (plan_.role != Role::variant && scenario.publishers.size() + scenario.consumers.size() <= few_clients);
}

// Efforts are in messages. A path's effort takes about a second to run.
std::uint64_t Search::usual_budget() const {
  constexpr std::uint64_t for_a_variant = 8;
  constexpr std::uint64_t path_effort = 2'000'000;
  constexpr std::uint64_t junction_effort = 400'000;
  if (!can_be_tested()) {
    return 0;
  }
  const std::uint64_t cost = stage_->brief_load().cost;
  const std::uint64_t by_chance = plan_.role == Role::path ? std::clamp<std::uint64_t>(path_effort / cost, 200, 2000)
                                  : plan_.role == Role::variant
                                      ? for_a_variant
                                      : std::clamp<std::uint64_t>(junction_effort / plan_.rivals / cost, 24, 1000);
  return std::max(by_chance, stage_->planner()->schedules_for_drills()) + sized_schedules();
}

Search::Outcome Search::play(std::uint64_t number, const Progress& beat) {
  const std::uint64_t own = own_faults_.empty() ? 0 : 1;
  if (number < own) {
    return {stage_->play(own_faults_, stage_->full_load().counts, beat), true};
  }
  if (number >= sized_schedules()) {
    return {play_planned(number - sized_schedules(), beat)};
  }
  Push push = push_beyond(limits_[number - own], *stage_, beat);
  standings_[number - own] = push.standing;
  if (push.played) {
    return {std::move(*push.played), true};
  }
  // A limit that needs no run gives its turn to a random schedule, with a number that no budget reaches.
  return {play_planned(core::unlimited - number, beat)};
}

// Most weaknesses show in a few messages. The full load is for those that do not, and for an `expect` that allows some
// harm. It takes every fifth turn, or fewer if it is large; a small full load also takes the longest outages.
Played Search::play_planned(std::uint64_t number, const Progress& beat) const {
  constexpr std::uint64_t effort = 400'000;
  constexpr std::uint64_t affordable_for_each = 70'000;
  constexpr std::uint64_t least_stride = 5;
  const Planner& planner = *stage_->planner();
  const Stage::Load& full = stage_->full_load();
  const std::uint64_t budget = usual_budget();
  // The stride is odd, so that schedules with one fault and with several get the full load in turn.
  const std::uint64_t stride =
      std::max(least_stride, std::min(budget * full.cost * plan_.rivals / effort, budget / 3)) | 1U;
  const bool is_its_turn = number % stride == stride - 1;
  const Stage::Load& load = is_its_turn || (planner.is_longest_outage(number) && full.cost <= affordable_for_each)
                                ? full
                                : stage_->brief_load();
  const Trial trial{.faults = planner.schedule(number, *load.moments)};

  // Only a load that goes on after the faults can show that the system no longer keeps up with it.
  constexpr Time recovery = 5 * second;
  if (is_its_turn && stage_->is_endless() && 2 * (trial.healed_at() + recovery) <= stage_->judge().base().duration) {
    Played played = stage_->play_as_written(trial.faults, beat);
    const std::vector<Breach>& breaches = played.verdict.breaches;
    if (played.verdict.doubt.empty() && std::none_of(breaches.begin(), breaches.end(), [](const Breach& breach) {
          return breach.cause == "fault_not_over";
        })) {
      return played;
    }
  }
  return stage_->play(trial.faults, load.counts, beat);
}

}  // namespace brokersim::hunt
