#include "sim/jobs/limit/search.hpp"

#include <cmath>
#include <numeric>

namespace brokersim::limit {
namespace {

/// The search goes by one seed, and gives the others only to the value that it ends on. If one of them fails there, the
/// search goes on by that seed. While an overload is what bounds it, it goes by the steady load, and runs nothing.
class Search {
 public:
  Search(Trials& trials, Range range, bool seeks_highest)
      : trials_(trials), start_(range.start), harder_{seeks_highest ? 1 : -1}, easier_{-harder_.sign} {
    harder_.end = seeks_highest ? range.high : range.low;
    easier_.end = seeks_highest ? range.low : range.high;
    seeds_.resize(trials.seeds());
    std::iota(seeds_.begin(), seeds_.end(), 0);
  }

  Answer run() {
    try_out({start_});
    while (step()) {
    }
    const auto [passing, beyond] = bracket();
    if (!passing) {
      return {.kind = has_any(Status::fail) ? Answer::Kind::nothing_passes : Answer::Kind::undecided,
              .beyond = in_order().front(),
              .obstacle = easier_.obstacle};
    }
    if (beyond) {
      probe_around(*passing, *beyond);
    }
    return conclude(*passing, beyond);
  }

 private:
  struct Direction {
    Rung sign;
    Rung end = 0;
    int steps = 0;
    std::string obstacle{};
  };

  [[nodiscard]] const Trial& at(Rung rung) const { return trials_.all().at(rung); }
  [[nodiscard]] double value_on(Rung rung) const { return trials_.dial().quantity().value_on(rung); }
  [[nodiscard]] bool is_harder(Rung one, Rung other) const { return (one - other) * harder_.sign > 0; }
  [[nodiscard]] bool is_confirmed(Rung rung) const {
    return at(rung).status == Status::pass && at(rung).runs.size() == seeds_.size();
  }
  [[nodiscard]] bool is_least(Rung rung) const {
    return trials_.dial().quantity().is_whole() && harder_.sign < 0 && rung == 1;
  }
  [[nodiscard]] static bool is_heavy(const Trial& trial) {
    return !trial.runs.empty() && trial.runs.begin()->second.work > heavy_work;
  }
  [[nodiscard]] bool has_any(Status status) const {
    return std::ranges::any_of(trials_.all(), [&](const auto& each) { return each.second.status == status; });
  }
  [[nodiscard]] double ratio_of(Rung one, Rung other) const {
    return value_on(std::max(one, other)) / value_on(std::min(one, other));
  }

  /// The values so far, the easiest first.
  [[nodiscard]] std::vector<Rung> in_order() const {
    std::vector<Rung> rungs;
    for (const auto& [rung, trial] : trials_.all()) {
      rungs.push_back(rung);
    }
    std::ranges::sort(rungs, [&](Rung one, Rung other) { return is_harder(other, one); });
    return rungs;
  }

  /// The last value that passes before one fails, and the value after it.
  [[nodiscard]] std::pair<std::optional<Rung>, std::optional<Rung>> bracket() const {
    std::optional<Rung> passing;
    std::optional<Rung> beyond;
    for (const Rung rung : in_order()) {
      if (at(rung).status == Status::pass) {
        passing = rung;
        beyond.reset();
      } else if (passing) {
        beyond = beyond.value_or(rung);
        if (at(rung).status == Status::fail) {
          break;
        }
      }
    }
    return {passing, beyond};
  }

  /// Gives false when there is nothing more to learn.
  bool step() {
    const auto [passing, beyond] = bracket();
    const Rung easiest = in_order().front();
    if ((!passing || at(easiest).status == Status::fail) && widen(easier_, easiest, most_steps)) {
      return true;
    }
    if (!passing) {
      // The question may have been asked the wrong way round, or the scenario's value may be too slight to test.
      return widen(harder_, in_order().back(), most_steps / 2);
    }
    if (!beyond && widen(harder_, *passing, most_steps)) {
      return true;
    }
    if (beyond && (narrow(*passing, *beyond) || back_off(*passing, *beyond))) {
      return true;
    }
    // Without a limit there is no answer to confirm, and the furthest value is the costliest.
    if (is_confirmed(*passing) || (!beyond && !is_least(*passing) && is_heavy(at(*passing)))) {
      return false;
    }
    trials_.run({*passing}, seeds_);
    lead_with_failure_of(*passing);
    return true;
  }

  void try_out(const std::vector<Rung>& rungs) {
    trials_.run(rungs, {seeds_.front()});
    for (const Rung rung : rungs) {
      // On one seed, a fault may meet nothing by luck.
      if (at(rung).status == Status::untested) {
        trials_.run({rung}, seeds_);
      }
    }
  }

  void lead_with_failure_of(Rung rung) {
    if (const Trial& trial = at(rung); trial.status == Status::fail && trial.problem) {
      const auto failing = std::ranges::find(seeds_, trial.problem->seed - trials_.as_written().seed);
      std::rotate(seeds_.begin(), failing, failing + 1);
    }
  }

  /// The value that is `factor` times beyond `from`, or the nearest to it that is in range and can be run.
  Rung reach(Direction& direction, Rung from, double factor) {
    const double wanted = direction.sign > 0 ? value_on(from) * factor : value_on(from) / factor;
    const Rung far = std::max<Rung>(1, std::abs(trials_.dial().quantity().rung_near(wanted) - from));
    Rung blocked = from + direction.sign * std::min(far, std::abs(direction.end - from));
    std::string obstacle = blocked == from ? "" : trials_.obstacle_to(blocked);
    if (obstacle.empty()) {
      return blocked;
    }
    while (std::abs(blocked - from) > 1) {
      const Rung middle = std::midpoint(from, blocked);
      std::string found = trials_.obstacle_to(middle);
      (found.empty() ? from : blocked) = middle;
      obstacle = found.empty() ? obstacle : found;
    }
    direction.end = from;
    direction.obstacle = obstacle;
    return from;
  }

  // The steps are of 2, 4, 8 times and so on, so that six reach two million times the scenario's value.
  bool widen(Direction& direction, Rung from, int most) {
    if (from == direction.end || direction.steps >= most) {
      return false;
    }
    const Rung next = reach(direction, from, std::pow(2, ++direction.steps));
    if (next == from) {
      return false;
    }
    // The verdict is at its costliest just below the capacity, and the search will back off from there if it can.
    trials_.measure({next});
    if (at(next).is_overloaded() || !at(next).load.value_or(SteadyLoad{}).is_marginal()) {
      try_out({next});
    }
    return true;
  }

  /// Where runs take millions of messages, the last few percent are not worth the wait.
  [[nodiscard]] bool is_close_enough(Rung passing, Rung beyond) const {
    const bool is_costly = has_backed_off_ || is_heavy(at(passing)) || is_heavy(at(beyond));
    return std::abs(beyond - passing) == 1 || (is_costly && ratio_of(passing, beyond) <= coarse);
  }

  /// The last value that fits, if the load is a power of the value, as it is of a rate, a time or a number of workers.
  /// Where it is not, guesses would creep towards the capacity, so only a few are made.
  std::optional<Rung> guess_capacity(Rung passing, Rung beyond) {
    constexpr int most_guesses = 2;
    if (!at(beyond).is_overloaded() || !at(passing).load || std::min(passing, beyond) <= 0) {
      return std::nullopt;
    }
    const double spare = -std::log(at(passing).load->utilisation);
    const double excess = std::log(at(beyond).load->utilisation);
    const double share = spare / (spare + excess);
    if (!(share >= 0 && share <= 1) || ++guesses_ > most_guesses) {
      return std::nullopt;
    }
    const double capacity = value_on(passing) * std::pow(value_on(beyond) / value_on(passing), share);
    Rung guess = trials_.dial().quantity().rung_near(capacity);
    guess -= (value_on(guess) - capacity) * static_cast<double>(harder_.sign) >= 0 ? harder_.sign : 0;
    const Rung last = beyond - harder_.sign;
    guess = std::clamp(guess, std::min(passing, last), std::max(passing, last));
    const bool is_new = !trials_.all().contains(guess) || !trials_.all().contains(guess + harder_.sign);
    return is_new ? std::optional(guess) : std::nullopt;
  }

  // Two values at a time keep two cores busy.
  bool narrow(Rung passing, Rung beyond) {
    if (is_close_enough(passing, beyond)) {
      return false;
    }
    const Rung gap = beyond - passing;
    std::vector<Rung> between{passing + (gap + harder_.sign) / 3, beyond - (gap + harder_.sign) / 3};
    if (trials_.dial().quantity().is_whole() && std::min(passing, beyond) > 0 && ratio_of(passing, beyond) > 4) {
      const double factor = std::cbrt(value_on(beyond) / value_on(passing));
      between = {std::llround(value_on(passing) * factor), std::llround(value_on(beyond) / factor)};
    }
    if (const std::optional<Rung> guess = guess_capacity(passing, beyond)) {
      between = {*guess, *guess + harder_.sign};
    }
    std::erase_if(between, [&](Rung rung) { return trials_.all().contains(rung); });
    if (at(beyond).is_overloaded()) {
      trials_.measure(between);
    } else if (!at(passing).runs.contains(seeds_.front())) {
      try_out({passing});
      return true;
    } else {
      try_out(between);
    }
    return !between.empty();
  }

  /// Just below the capacity, a value that passes on these seeds may fail on the next. If there is one close by that
  /// chance does not decide, the search goes on from there. A random load backs off as far as it may in any case.
  bool back_off(Rung passing, Rung beyond) {
    const SteadyLoad load = at(passing).load.value_or(SteadyLoad{});
    if (trials_.dial().quantity().is_whole() || !at(beyond).is_overloaded() || !load.is_marginal()) {
      return false;
    }
    const auto may_leave = [&](Rung rung) {
      return rung != easier_.end && ratio_of(rung + easier_.sign, beyond) <= coarse;
    };
    for (Rung safer = passing; may_leave(safer);) {
      safer += easier_.sign;
      if (load.utilisation / ratio_of(safer, passing) > load.margin || !trials_.obstacle_to(safer).empty()) {
        continue;
      }
      trials_.measure({safer});
      if (!at(safer).load.value_or(load).is_marginal() || (load.is_random && !may_leave(safer))) {
        for (Rung between = safer + harder_.sign; between != beyond; between += harder_.sign) {
          trials_.forget(between);
        }
        has_backed_off_ = true;
        return true;
      }
    }
    return false;
  }

  /// Tries values on both sides of a boundary, which should agree with it.
  void probe_around(Rung passing, Rung beyond) {
    std::vector<Rung> probes;
    for (const double factor : {1.25, 2.0}) {
      for (const Rung rung : {reach(easier_, passing, factor), reach(harder_, beyond, factor)}) {
        // A value that was tried on the way here serves as well.
        const auto serves = [&](const auto& each) {
          const bool is_on_that_side = is_harder(rung, passing) ? is_harder(each.first, beyond)  //
                                                                : is_harder(passing, each.first);
          return is_on_that_side && ratio_of(each.first, rung) < 1.15 &&
                 (each.second.is_overloaded() || each.second.runs.contains(seeds_.front()));
        };
        if (rung != passing && rung != beyond && std::ranges::none_of(trials_.all(), serves)) {
          probes.push_back(rung);
        }
      }
    }
    try_out(probes);
    // Close to the boundary, chance decides. Further out, a value that passes on every seed contradicts it.
    for (const Rung rung : in_order()) {
      if (is_harder(rung, beyond) && ratio_of(rung, beyond) > 1.08 && at(rung).status == Status::pass) {
        trials_.run({rung}, seeds_);
      }
    }
    // This shows whether the seeds agree.
    if (!is_heavy(at(beyond))) {
      trials_.run({beyond}, seeds_, false);
    }
  }

  Answer conclude(Rung passing, std::optional<Rung> beyond) {
    using enum Answer::Kind;
    for (const Rung rung : in_order()) {
      if (is_harder(passing, rung) && at(rung).status == Status::fail) {
        return {not_monotonic, passing, rung};
      }
      if (beyond && at(*beyond).status == Status::fail && is_harder(rung, *beyond) && is_confirmed(rung)) {
        return {not_monotonic, rung, beyond};
      }
    }
    Answer answer{.kind = !beyond ? (is_least(passing) ? least_possible : everything_passes)
                          : at(*beyond).status == Status::fail ? boundary
                                                               : undecided,
                  .passing = passing,
                  .beyond = beyond,
                  .obstacle = beyond ? "" : harder_.obstacle};
    // The verdict on an overload is already one on a load that goes on.
    const std::optional<Problem> problem = beyond ? at(*beyond).problem : std::nullopt;
    if (answer.kind == boundary && problem && problem->kind != "overload" &&
        at(passing).runs.at(0).sample.outcome == "time_limit") {
      answer.in_longer_run = trials_.problem_in_longer_run(passing);
    }
    return answer;
  }

  static constexpr double coarse = 1.05;
  static constexpr int most_steps = 6;
  static constexpr double heavy_work = 1e6;

  Trials& trials_;
  Rung start_;
  bool has_backed_off_ = false;
  int guesses_ = 0;
  Direction harder_;
  Direction easier_;
  /// The indexes of the seeds. The search goes by the first.
  std::vector<std::size_t> seeds_;
};

}  // namespace

Answer search(Trials& trials, Range range, bool seeks_highest) { return Search(trials, range, seeks_highest).run(); }

}  // namespace brokersim::limit
