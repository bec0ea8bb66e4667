#include "sim/jobs/sweep/standing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "sim/formats/output/text.hpp"

namespace brokersim {
namespace {

/// What the faults did to any cell on one seed.
struct Ordeal {
  bool has_faults = false;
  std::set<std::string> caught_publishes;
};

std::vector<Ordeal> ordeals_of(const Study& study) {
  std::vector<Ordeal> ordeals(study.seeds);
  for (std::size_t run = 0; run < study.samples.size(); ++run) {
    const std::optional<Sample>& sample = study.samples[run];
    if (!sample) {
      continue;
    }
    Ordeal& ordeal = ordeals[run % study.seeds];
    for (const Sample::Contact& contact : sample->contacts) {
      ordeal.has_faults = true;
      if (contact.caught_publishes) {
        ordeal.caught_publishes.insert(contact.fault);
      }
    }
  }
  return ordeals;
}

/// Why the faults did not test a run.
struct Escape {
  std::string text;
  /// The fault struck during the load, so on other seeds it may hit what it missed here.
  bool is_luck = false;
};

std::optional<Escape> escape_of(const Sample& sample, const Ordeal& ordeal) {
  if (sample.contacts.empty() && ordeal.has_faults) {
    return Escape{"it has no faults, and the others have"};
  }
  std::optional<Escape> escape;
  for (const Sample::Contact& contact : sample.contacts) {
    const bool spared_publishes = !contact.caught_publishes && ordeal.caught_publishes.contains(contact.fault);
    if (contact.was_late && (!contact.met_anything || spared_publishes)) {
      return Escape{fmt::format("publishing was over before the {} struck", contact.fault)};
    }
    if (!contact.met_anything || (spared_publishes && sample.lacks_confirms)) {
      escape = {fmt::format("the {} hit no {}", contact.fault, contact.met_anything ? "publish" : "message"), true};
    }
  }
  return escape;
}

void add(CellStanding& standing, Problem problem) {
  auto known = std::ranges::find_if(standing.problems, [&](const Problem& other) {
    return other.kind == problem.kind && other.status == problem.status;
  });
  standing.status = std::max(standing.status, problem.status);
  ++(known != standing.problems.end() ? *known : standing.problems.emplace_back(std::move(problem))).runs;
}

Status add_objections(CellStanding& standing, const Sample& sample, std::uint64_t seed) {
  Status worst = Status::pass;
  for (const Sample::Objection& objection : sample.objections) {
    const Status status = objection.is_undecided ? Status::undecided : Status::fail;
    const bool has_cause = objection.kind == (sample["lost"] > 0 ? "lost" : "failed");
    add(standing, {.kind = objection.kind,
                   .text = objection.text,
                   .meaning = has_cause ? sample.cause_meaning : "",
                   .prevented_by = has_cause ? sample.prevented_by : "",
                   .seed = seed,
                   .status = status});
    worst = std::max(worst, status);
  }
  return worst;
}

CellStanding standing_of(const Study& study, std::size_t cell, const std::vector<Ordeal>& ordeals) {
  CellStanding standing;
  std::optional<Problem> untested;
  bool escaped_by_luck = true;
  for (std::size_t run = 0; run < study.seeds; ++run) {
    const std::optional<Sample>& sample = study.samples_of(cell)[run];
    const std::uint64_t seed = study.first_seed + run;
    if (!sample || !sample->error.empty()) {
      const Status status = standing.runs.emplace_back(sample ? Status::error : Status::unfinished);
      add(standing,
          {.kind = name_of(status), .text = sample ? sample->error : "it did not run", .seed = seed, .status = status});
      continue;
    }
    Status status = add_objections(standing, *sample, seed);
    if (const std::optional<Escape> escape = escape_of(*sample, ordeals[run])) {
      ++standing.escaped;
      status = std::max(status, Status::untested);
      if (!untested || (escaped_by_luck && !escape->is_luck)) {
        untested = {
            .kind = "untested", .text = "not tested: " + escape->text, .seed = seed, .status = Status::untested};
      }
      escaped_by_luck &= escape->is_luck;
    } else if (std::ranges::none_of(sample->objections, &Sample::Objection::is_undecided)) {
      ++standing.conclusive;
    }
    standing.runs.push_back(status);
  }
  // A few misses by luck only leave fewer runs to go by. A cell that finishes before a fault strikes is untested.
  if (untested && standing.status < Status::undecided && (!escaped_by_luck || standing.conclusive == 0)) {
    untested->runs = standing.escaped - 1;
    add(standing, *untested);
  }
  std::ranges::stable_sort(standing.problems, std::greater(), &Problem::status);
  return standing;
}

/// Sums over the runs of a cell.
struct WorkDone {
  double produced = 0;
  double processed = 0;
  double pending = 0;
  /// How many of the pending messages may merely be in flight, where a run was cut off.
  double in_flight = 0;
};

WorkDone work_done_in(const Study& study, std::size_t cell) {
  constexpr double usual_share_in_flight = 0.02;
  WorkDone sums;
  for (const std::optional<Sample>& sample : study.samples_of(cell)) {
    if (sample) {
      sums.produced += (*sample)["produced"];
      sums.processed += sample->work.processed;
      sums.pending += sample->work.pending;
      sums.in_flight += sample->outcome == "time_limit" ? usual_share_in_flight * sample->work.processed : 0;
    }
  }
  return sums;
}

/// Whether `one` leaves more pending than chance explains, given how much `other` leaves.
bool is_behind(const WorkDone& one, const WorkDone& other) {
  constexpr double deviations = 3;
  const double scale = one.produced / other.produced;
  // The last term allows for what never occurred in the other cell's smaller load, but may occur in this load.
  const double explained = scale * (other.pending + deviations * std::sqrt(2 * other.pending)) + one.in_flight +
                           deviations * std::max(0.0, scale - 1);
  return one.pending > explained && one.processed < scale * other.processed;
}

void mark_those_behind(const Study& study, std::vector<CellStanding>& standings) {
  std::vector<std::pair<std::size_t, WorkDone>> passing;
  for (std::size_t cell = 0; cell < standings.size(); ++cell) {
    if (standings[cell].status != Status::pass) {
      continue;
    }
    if (const WorkDone work = work_done_in(study, cell); work.produced > 0) {
      passing.emplace_back(cell, work);
    }
  }
  const auto leader = std::ranges::max_element(
      passing, {}, [](const auto& each) { return each.second.processed / each.second.produced; });
  for (const auto& [cell, work] : passing) {
    if (is_behind(work, leader->second)) {
      const auto seeds = static_cast<double>(study.seeds);
      add(standings[cell], {.kind = "behind",
                            .text = fmt::format("it leaves {} messages unprocessed in a run, where {} leaves {}",
                                                rounded(work.pending / seeds), name_of_cell(study, leader->first),
                                                rounded(leader->second.pending / seeds)),
                            .seed = study.first_seed,
                            .runs = study.seeds - 1,
                            .status = Status::behind});
    }
  }
}

}  // namespace

const char* name_of(Status status) {
  constexpr std::array names{"pass", "behind", "unfinished", "untested", "undecided", "fail", "error"};
  return names.at(static_cast<std::size_t>(status));
}

std::vector<CellStanding> standings_of(const Study& study) {
  const std::vector<Ordeal> ordeals = ordeals_of(study);
  std::vector<CellStanding> standings;
  standings.reserve(study.grid.size());
  for (std::size_t cell = 0; cell < study.grid.size(); ++cell) {
    standings.push_back(standing_of(study, cell, ordeals));
  }
  mark_those_behind(study, standings);
  return standings;
}

std::string name_of_cell(const Study& study, std::size_t cell) {
  return study.subject == Study::Subject::settings ? study.label_of(cell) : study.grid.value(cell, 0).text;
}

}  // namespace brokersim
