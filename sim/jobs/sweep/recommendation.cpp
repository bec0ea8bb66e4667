#include "sim/jobs/sweep/recommendation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/sweep/choice.hpp"

namespace brokersim {
namespace {

using Cells = std::vector<std::size_t>;

constexpr const char* unproven = "no fault cut off a publish, so what confirms are for was not tested";

/// What a publisher does under a strategy such as `async:100`, for a reader who does not know the word.
std::string practice_of(const std::string& label) {
  static const std::map<std::string, std::string> practices{
      {"none", "send without asking the broker to confirm anything"},
      {"single", "send one message, and wait until the broker confirms it"},
      {"batch", "send {} messages, and wait until the broker has confirmed them all"},
      {"async", "keep sending while up to {} messages wait for the broker to confirm them"},
      {"transaction", "send {} messages, and commit them in one transaction"}};
  const std::string strategy = label.substr(0, label.find(' '));
  const std::size_t colon = strategy.find(':');
  return fmt::format(fmt::runtime(practices.at(strategy.substr(0, colon))),
                     colon == std::string::npos ? "a set number of" : strategy.substr(colon + 1));
}

std::string messages_in_words(double count) { return rounded(count) + (count == 1 ? " message" : " messages"); }

class Adviser {
 public:
  Adviser(const Study& study, const std::vector<CellStanding>& standings)
      : study_(study), standings_(standings), compares_strategies_(study.subject == Study::Subject::strategies) {
    for (std::size_t cell = 0; cell < standings.size(); ++cell) {
      if (standings[cell].status == Status::pass && !is_unproven(cell)) {
        qualified_.push_back(cell);
      }
      if (has_result(study.samples_of(cell).front())) {
        finished_.push_back(cell);
      }
    }
  }

  Recommendation advise() {
    if (const std::optional<Choice> choice = choose(study_, qualified_)) {
      advice_ = {.cell = choice->cell, .closest = choice->cell, .tied_with = choice->tied_with};
      advice_.text = opening(choice->cell) + " " + merit_of(*choice) + contrast_to(choice->cell) + ".";
      add_caveats_on(*choice);
    } else {
      explain_refusal();
    }
    advice_.caveats.insert(advice_.caveats.end(), study_.caveats.begin(), study_.caveats.end());
    return std::move(advice_);
  }

 private:
  [[nodiscard]] const Sample& first_run(std::size_t cell) const { return study_.samples_of(cell).front().value(); }
  [[nodiscard]] double mean(std::size_t cell, const std::string& metric) const { return mean_of(study_, cell, metric); }
  [[nodiscard]] std::string name(std::size_t cell) const {
    const std::string label = name_of_cell(study_, cell);
    return study_.subject == Study::Subject::settings ? label : "'" + label + "'";
  }
  [[nodiscard]] std::string names(const Cells& cells) const {
    return name(cells.front()) + (cells.size() == 1   ? ""
                                  : cells.size() == 2 ? " and " + name(cells.back())
                                                      : fmt::format(" and {} more", grouped(cells.size() - 1)));
  }
  [[nodiscard]] const char* noun(bool is_plural = false) const {
    switch (study_.subject) {
      case Study::Subject::strategies: return is_plural ? "strategies" : "strategy";
      case Study::Subject::scenarios: return is_plural ? "scenarios" : "scenario";
      default: return is_plural ? "cells" : "cell";
    }
  }
  [[nodiscard]] const char* in_a_run() const { return study_.seeds > 1 ? " in an average run" : ""; }

  /// A fault that breaks the connection takes messages from a publisher without confirms. Unless a fault did so, the
  /// comparison has not tested what confirms are for.
  [[nodiscard]] bool is_unproven(std::size_t cell) const {
    return compares_strategies_ && first_run(cell).lacks_confirms &&
           (mean(cell, "lost") == 0 ||
            std::ranges::none_of(first_run(cell).contacts, &Sample::Contact::caught_publishes));
  }

  [[nodiscard]] std::string opening(std::size_t cell) const {
    if (compares_strategies_) {
      return fmt::format("Use the confirm strategy {}: {}.", name(cell), practice_of(name_of_cell(study_, cell)));
    }
    return "Best: " + name(cell) + ".";
  }

  [[nodiscard]] std::string safety_of(std::size_t cell) const {
    std::set<std::string> faults;
    for (const Sample::Contact& contact : first_run(cell).contacts) {
      faults.insert(contact.fault);
    }
    const double harmed = mean(cell, "lost") + mean(cell, "failed");
    return (harmed == 0
                ? "It lost no message"
                : fmt::format("It lost or gave up {}{}, as `expect` allows,", messages_in_words(harmed), in_a_run())) +
           (faults.empty()       ? " in this load"
            : faults.size() == 1 ? " despite the fault (" + *faults.begin() + ")"
                                 : fmt::format(" despite {} different faults", faults.size()));
  }

  std::string merit_of(const Choice& choice) {
    const std::size_t cell = choice.cell;
    const std::string safety = safety_of(cell);
    const std::string speed = fmt::format("{} messages a second", rounded(mean(cell, "throughput")));
    if (qualified_.size() == 1) {
      return fmt::format("{}{}, at {}", safety,
                         standings_.size() > 1 ? fmt::format(" and is the only {} that qualifies", noun()) : "", speed);
    }
    const std::string field = fmt::format("the {} {} that qualify", grouped(qualified_.size()), noun(true));
    if (!choice.decided_by && !study_.objective) {
      return fmt::format("{} and is as good as any of {}, at {}", safety, field, speed);
    }
    const Criterion criterion =
        study_.objective ? Criterion{*study_.objective, study_.minimizes} : choice.decided_by.value_or(Criterion{});
    const std::string& metric = advice_.decided_by = study_.metrics.names()[criterion.metric];
    const std::string figure = rounded(mean(cell, metric));
    if (study_.objective) {
      return fmt::format("{} and has the {} {} of {}, {}", safety, criterion.minimizes ? "lowest" : "highest", metric,
                         field, figure);
    }
    if (criterion.minimizes) {
      static const std::map<std::string, std::string> merits{
          {"latency_p99_ms", "the fastest it gets messages processed soonest (99% within {} ms)"},
          {"latency_p50_ms", "its equals it gets messages processed soonest (half within {} ms)"},
          {"publish_p99_ms", "its equals it gets messages confirmed soonest (99% within {} ms)"},
          {"duplicates", "those with the least latency it makes the fewest duplicates ({})"}};
      return fmt::format("{}, is about as fast as any of {} ({}), and of {}", safety, field, speed,
                         fmt::format(fmt::runtime(merits.at(metric)), figure));
    }
    const bool publishes_fastest = std::ranges::none_of(
        qualified_, [&](std::size_t other) { return mean(other, "throughput") > mean(cell, "throughput"); });
    return fmt::format("{}, and it is the fastest of {}, at {}", safety, field,
                       publishes_fastest && mean(cell, "throughput") < 2 * mean(cell, "end_to_end_throughput")
                           ? speed
                           : rounded(mean(cell, "end_to_end_throughput")) + " messages a second from end to end");
  }

  /// Names the fastest cell that lost messages, since a reader of the table will ask why it was not chosen.
  [[nodiscard]] std::string contrast_to(std::size_t best) const {
    Cells lossy = finished_;
    std::erase_if(lossy,
                  [&](std::size_t cell) { return standings_[cell].status != Status::fail || mean(cell, "lost") == 0; });
    if (lossy.empty()) {
      return "";
    }
    const std::size_t rival = std::ranges::max(lossy, {}, [&](std::size_t cell) { return mean(cell, "throughput"); });
    constexpr double clearly = 1.02;
    return fmt::format("; {}{} {}lost {}{}", name(rival),
                       compares_strategies_ && first_run(rival).lacks_confirms ? " (no confirms)" : "",
                       mean(rival, "throughput") > clearly * mean(best, "throughput") ? "is faster, but " : "",
                       messages_in_words(mean(rival, "lost")), in_a_run());
  }

  void add_caveats_on(const Choice& choice) {
    const std::size_t best = choice.cell;
    std::vector<std::string>& caveats = advice_.caveats;
    if (const double duplicates = mean(best, "duplicates"); duplicates > 0) {
      caveats.push_back(fmt::format("Its consumers must cope with duplicates: {} arrived again{}.",
                                    messages_in_words(duplicates), in_a_run()));
    }
    if (!choice.tied_with.empty()) {
      caveats.push_back(fmt::format("{} cannot tell it from {}.", study_.seeds > 1 ? "These seeds" : "This seed",
                                    names(choice.tied_with)));
    }
    if (first_run(best).contacts.empty()) {
      caveats.emplace_back("There are no faults, so safety under faults was not tested. `hunt` tests it.");
    } else if (study_.repeats_one_run(best)) {
      caveats.emplace_back(
          "The seeds changed nothing in it, so its runs are one test repeated. Give a fault a random time, such as "
          "`at: {uniform: [1s, 9s]}`, or try `hunt`.");
    }
    if (const std::size_t escaped = standings_[best].escaped; escaped > 0) {
      caveats.push_back(fmt::format("A fault missed it on {} of {} seeds, so this rests on the other {}.",
                                    grouped(escaped), grouped(study_.seeds), grouped(study_.seeds - escaped)));
    }
    Cells open;
    for (std::size_t cell = 0; cell < standings_.size(); ++cell) {
      const Status status = standings_[cell].status;
      if (status == Status::pass && is_unproven(cell)) {
        caveats.push_back(fmt::format("{} is left out: {}.", name(cell), unproven));
      } else if (status > Status::behind && status != Status::fail) {
        open.push_back(cell);
      }
    }
    if (!open.empty()) {
      caveats.push_back(fmt::format("{} could not be judged, and may be better or worse.", names(open)));
    }
  }

  void explain_refusal() {
    advice_.text = fmt::format("No {} can be recommended", noun());
    if (finished_.empty()) {
      advice_.text += ", as no run has finished.";
      return;
    }
    // Among equal cells the last is taken, as the strategies without confirms come first.
    const std::size_t closest =
        *std::ranges::min_element(finished_.rbegin(), finished_.rend(), {}, [&](std::size_t cell) {
          const double harmed = mean(cell, "lost") + mean(cell, "failed") + mean(cell, "stuck");
          return std::tuple(compares_strategies_ && first_run(cell).lacks_confirms, standings_[cell].status,
                            harmed / std::max(1.0, mean(cell, "produced")), -mean(cell, "throughput"));
        });
    advice_.closest = closest;
    if (!qualified_.empty()) {
      advice_.closest = qualified_.front();
      advice_.text +=
          fmt::format(", as those that passed lack a {}.", study_.metrics.names()[study_.objective.value_or(0)]);
      return;
    }
    if (standings_[closest].problems.empty()) {
      advice_.text += fmt::format(": {} passed, but {}.", name(closest), unproven);
      return;
    }
    const Problem& problem = standings_[closest].problems.front();
    advice_.text +=
        fmt::format(", as not one {}passed. {}{}{}: {}.",
                    std::ranges::count(standings_, Status::pass, &CellStanding::status) > 0 ? "with confirms " : "",
                    standings_.size() > 1 ? "The closest is " : "The only one is ", name(closest),
                    study_.seeds > 1 ? fmt::format(", on seed {}", problem.seed) : "", problem.text);
    if (!problem.prevented_by.empty()) {
      advice_.caveats.push_back("The cause: " + problem.meaning + ".");
      advice_.caveats.push_back("What prevents it: " + problem.prevented_by + ".");
    } else if (problem.status == Status::untested) {
      advice_.caveats.emplace_back(
          "Let the faults strike while messages flow: with a longer load, a longer `for`, or more seeds.");
    }
  }

  const Study& study_;
  const std::vector<CellStanding>& standings_;
  bool compares_strategies_;
  Cells qualified_;
  /// The cells that have a result, at least for their first seed.
  Cells finished_;
  Recommendation advice_;
};

}  // namespace

Recommendation recommend(const Study& study, const std::vector<CellStanding>& standings) {
  return Adviser(study, standings).advise();
}

}  // namespace brokersim
