#include "sim/jobs/hunt/hunt.hpp"

#include <chrono>
#include <numeric>

#include "sim/jobs/hunt/paths.hpp"
#include "sim/jobs/parallel/parallel.hpp"

namespace brokersim::hunt {
namespace {

/// Maps the progress of one part of the work to the range between `from` and `to`.
Progress part_of(const Progress& progress, double from, double to) {
  return [&progress, from, to](double part) {
    if (progress) {
      progress(from + part * (to - from));
    }
  };
}

Options with_kinds(Options options) {
  if (options.kinds.empty()) {
    options.kinds = healing_kinds();
  }
  return options;
}

}  // namespace

void Tally::count(const Played& played, std::uint64_t number, std::size_t search) {
  const auto& [trial, verdict, is_lightened, aside] = played;
  std::set<FaultKind> kinds;
  for (const FaultSpec& fault : trial.faults) {
    by_kind[fault.kind] += kinds.insert(fault.kind).second ? 1 : 0;
    longest_by_kind[fault.kind] = std::max(longest_by_kind[fault.kind], fault.downtime.center);
  }
  by_search[search] += trial.faults.empty() ? 0 : 1;
  lightened += is_lightened ? 1 : 0;
  for (const Breach& breach : aside) {
    if (breach.kind != Breach::Kind::shortfall) {
      set_aside.insert(breach.cause);
    }
  }
  if (!verdict.breaches.empty()) {
    ++breached;
  } else if (!verdict.doubt.empty()) {
    ++undecided;
    if (!first_undecided || std::pair(number, search) < first_undecided->place) {
      first_undecided = {{number, search}, trial, verdict.doubt};
    }
  } else {
    ++passed;
    met_nothing += verdict.met_a_message || trial.faults.empty() ? 0 : 1;
  }
}

std::set<std::size_t> Sightings::places() const {
  std::set<std::size_t> all = paths;
  for (const std::vector<std::size_t>& group : suspects) {
    if (std::none_of(group.begin(), group.end(), [&](std::size_t path) { return paths.contains(path); })) {
      all.insert(group.begin(), group.end());
    }
  }
  return all;
}

Hunt::Hunt(const Source& source, Options options)
    : chosen_kinds_(options.kinds), options_(with_kinds(std::move(options))), premises_(premises_of(source)) {}

void Hunt::run(const Progress& progress) {
  constexpr double rehearsed = 0.05;
  constexpr double searched = 0.9;
  rehearse(part_of(progress, 0, rehearsed));
  search(part_of(progress, rehearsed, searched));
  shrink_all(part_of(progress, searched, 1));
  is_complete_ = true;
}

void Hunt::rehearse(const Progress& progress) {
  const Progress waiting = part_of(progress, 0, 0);
  try_own_faults(premises_, chosen_kinds_, waiting);
  system_.emplace(premises_.scenario);
  paths_ = paths_of(*system_);
  index_paths();
  for (Search::Plan& plan : plan_searches(*system_, premises_.source, paths_)) {
    searches_.emplace_back(std::move(plan));
  }
  tally_.by_search.resize(searches_.size());

  Search& whole = searches_.front();
  whole.rehearse(*system_, options_, nullptr, waiting);
  whole.begin_with(premises_.own_strikes);
  const Played& calm = whole.stage()->calm();
  if (whole.stage()->planner() && !whole.can_be_tested()) {
    throw calm.verdict.produced == 0
        ? premises_.source.document().error("no message is produced, so there is nothing to hunt")
        : InputError("kinds: nothing in this scenario can be hit by any of these");
  }
  record(0, 0, {calm, true});
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    Search& part = searches_[index + 1];
    part.rehearse(*system_, options_, &calm.verdict, beat);
    record(index + 1, 0, {part.stage()->calm(), true});
  };
  in_parallel(searches_.size() - 1, threads_for(premises_.source, options_.jobs), task, progress);
}

void Hunt::index_paths() {
  for (std::size_t path = 0; path < paths_.size(); ++path) {
    paths_by_name_[system_->scenario().publishers[*paths_[path].publishers.begin()].name].insert(path);
    for (const Account account : paths_[path].focus) {
      paths_by_name_[system_->name_of(account)].insert(path);
    }
    for (const std::string& consumer : system_->consumer_names(paths_[path].focus)) {
      paths_by_name_[consumer].insert(path);
    }
  }
}

// A given budget goes first to the limits and one more schedule for each search. The rest is shared in proportion to
// the usual budgets.
std::vector<std::uint64_t> Hunt::budgets() const {
  std::vector<std::uint64_t> usual;
  std::transform(searches_.begin(), searches_.end(), std::back_inserter(usual), std::mem_fn(&Search::usual_budget));
  std::uint64_t weights = std::accumulate(usual.begin(), usual.end(), std::uint64_t{0});
  if (!options_.budget) {
    return usual;
  }
  std::uint64_t left = *options_.budget - 1;
  std::vector<std::uint64_t> shares;
  for (std::size_t index = 0; index < usual.size(); ++index) {
    left -= shares.emplace_back(std::min({left, usual[index], searches_[index].sized_schedules() + 1}));
  }
  for (std::size_t index = 0; weights > 0; ++index) {
    const std::uint64_t more = left * usual[index] / weights;
    shares[index] += more;
    left -= more;
    weights -= usual[index];
  }
  return shares;
}

// The searches take turns, so that a time limit does not leave one out while another has had many schedules.
void Hunt::search(const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  struct TimeIsUp {};
  const std::vector<std::uint64_t> shares = budgets();
  budget_ = std::accumulate(shares.begin(), shares.end(), std::uint64_t{1});
  // Within a stretch of tasks, the same searches take turns. A stretch ends when the smallest share is used up.
  struct Stretch {
    std::uint64_t first_task;
    std::uint64_t first_number;
    std::size_t searches;
  };
  std::vector<std::size_t> order(shares.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t one, std::size_t other) { return shares[one] > shares[other]; });
  std::vector<Stretch> stretches{{0, 0, order.size()}};
  while (stretches.back().searches > 0) {
    const Stretch last = stretches.back();
    const std::uint64_t end = shares[order[last.searches - 1]];
    stretches.push_back({last.first_task + (end - last.first_number) * last.searches, end, last.searches - 1});
  }

  const Clock::time_point start = Clock::now();
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    if (options_.time_limit && Clock::now() - start >= std::chrono::nanoseconds(*options_.time_limit)) {
      throw TimeIsUp{};
    }
    const Stretch& stretch = *std::prev(std::partition_point(
        stretches.begin(), stretches.end(), [&](const Stretch& each) { return each.first_task <= index; }));
    const std::size_t which = order[(index - stretch.first_task) % stretch.searches];
    const std::uint64_t number = stretch.first_number + (index - stretch.first_task) / stretch.searches;
    record(which, number + 1, searches_[which].play(number, beat));
  };
  try {
    in_parallel(budget_ - 1, threads_for(premises_.source, options_.jobs), task, progress);
  } catch (const TimeIsUp&) {
    premises_.notes.emplace_back("The time limit ended the search, so another hunt may try more schedules or fewer.");
  }
}

void Hunt::record(std::size_t search, std::uint64_t number, const Search::Outcome& outcome) {
  const Played& played = outcome.played;
  const Search::Plan& plan = searches_[search].plan();
  // A slice's run without faults is not counted as a schedule. It only locates a breach of the whole system.
  const bool is_a_schedule = number > 0 || search == 0;
  const std::scoped_lock lock(mutex_);
  if (is_a_schedule) {
    tally_.count(played, number, search);
  }
  std::set<Breach::Family> seen;
  for (const Breach& breach : played.verdict.breaches) {
    const auto place = sightings_.try_emplace(breach.family()).first;
    Sightings& sightings = place->second;
    const auto [example, is_new] = sightings.examples.try_emplace(played.trial.faults.size());
    if (const std::tuple rank(plan.role, number, search); is_new || rank < example->second.rank) {
      example->second = {rank,
                         {.breach = breach,
                          .trial = played.trial,
                          .publishers = plan.slice.publishers,
                          .expectations = *premises_.scenario.expectations,
                          .messages = played.verdict.produced}};
      sightings.finding = sightings.examples.begin()->second.finding;
    }
    sightings.schedules += is_a_schedule && seen.insert(place->first).second ? 1 : 0;
    if (breach.patch.empty()) {
      sightings.advice.insert(breach.prevented_by);
    }
    remedies::merge(sightings.patch, breach.patch);
    locate(searches_[search], breach, outcome.is_sized, sightings);
  }
}

void Hunt::locate(const Search& search, const Breach& breach, bool is_sized, Sightings& sightings) const {
  const auto paths_with = [&](const std::string& name) {
    const auto found = paths_by_name_.find(name);
    return found != paths_by_name_.end() ? &found->second : nullptr;
  };
  const std::set<std::size_t>* of_subject = paths_with(breach.subject);
  const Search::Plan& plan = search.plan();
  if (!plan.paths.empty() && (of_subject == nullptr || of_subject->contains(plan.paths.front()))) {
    sightings.paths.insert(plan.paths.begin(), plan.paths.end());
    if (!is_sized) {
      sightings.alike_paths.insert(plan.alike_paths.begin(), plan.alike_paths.end());
    }
    return;
  }
  const std::set<std::size_t>* of_publisher = paths_with(breach.publisher);
  if (const std::set<std::size_t>* suspects = of_publisher != nullptr ? of_publisher : of_subject) {
    std::vector<std::size_t> paths;
    std::copy_if(suspects->begin(), suspects->end(), std::back_inserter(paths),
                 [&](std::size_t path) { return of_subject == nullptr || of_subject->contains(path); });
    sightings.suspects.insert(std::move(paths));
  }
}

void Hunt::shrink_all(const Progress& progress) {
  std::vector<Sightings*> all;
  for (auto& [family, sightings] : sightings_) {
    all.push_back(&sightings);
  }
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    for (const auto& [faults, example] : all[index]->examples) {
      const Stage& stage = *searches_[std::get<2>(example.rank)].stage();
      if (std::optional<Finding> small = shrunk_and_replayed(example.finding, stage, premises_.source, beat)) {
        all[index]->finding = std::move(*small);
        return;
      }
    }
  };
  in_parallel(all.size(), threads_for(premises_.source, options_.jobs), task, progress);
  // A breach that did not replay is dropped, unless there are handler functions, which may keep state between runs.
  std::erase_if(sightings_, [&](const auto& entry) {
    const Finding& finding = entry.second.finding;
    const bool is_in_doubt = !finding.is_shrunk && premises_.source.handlers().empty() &&
                             finding.breach.kind != Breach::Kind::internal_error;
    if (is_in_doubt) {
      unrepeated_.push_back(finding.breach.cause);
    }
    return is_in_doubt;
  });
}

std::vector<const Sightings*> Hunt::ranked() const {
  std::vector<const Sightings*> all;
  for (const auto& [family, sightings] : sightings_) {
    all.push_back(&sightings);
  }
  const auto rank = [](const Sightings* each) {
    const Finding& finding = each->finding;
    return std::tuple(finding.breach.kind, finding.trial.faults.size(), finding.messages);
  };
  std::stable_sort(all.begin(), all.end(),
                   [&](const auto* left, const auto* right) { return rank(left) < rank(right); });
  for (auto first = all.begin(); first != all.end();) {
    const std::string remedy = (*first)->finding.breach.mark_of_remedy();
    const auto last = std::stable_partition(first + 1, all.end(), [&](const Sightings* other) {
      return !remedy.empty() && other->finding.breach.mark_of_remedy() == remedy;
    });
    // The finding that is told in full is the commonest of the gravest and simplest.
    std::stable_sort(std::exchange(first, last), last, [](const Sightings* left, const Sightings* right) {
      return std::tuple(left->finding.breach.kind, left->finding.trial.faults.size(), right->schedules) <
             std::tuple(right->finding.breach.kind, right->finding.trial.faults.size(), left->schedules);
    });
  }
  return all;
}

std::vector<Finding> Hunt::findings() const {
  std::vector<Finding> all;
  for (const Sightings* sightings : ranked()) {
    all.push_back(sightings->finding);
  }
  return all;
}

Source Hunt::source_of(const Finding& finding) const { return hunt::source_of(finding, *system_, premises_.source); }

}  // namespace brokersim::hunt
