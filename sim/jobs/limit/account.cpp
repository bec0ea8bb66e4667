#include "sim/jobs/limit/account.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/sweep/findings.hpp"
#include "sim/results/profile_use.hpp"
#include "sim/results/rests_on.hpp"
#include "sim/results/result.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim::limit {
namespace {

using Kind = Answer::Kind;
using Lines = std::vector<std::string>;

Json unless_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

class Accountant {
 public:
  Accountant(const Trials& trials, const Answer& answer, bool seeks_highest)
      : trials_(trials), answer_(answer), seeks_highest_(seeks_highest), path_(trials.dial().name()) {}

  [[nodiscard]] Json describe() const {
    constexpr std::array kinds{"boundary",      "least_possible", "everything_passes", "nothing_passes",
                               "not_monotonic", "undecided",      "interrupted"};
    const Scenario& scenario = trials_.as_written();
    const std::optional<Rung> found = has_value() ? answer_.passing : std::nullopt;
    const Json details = witness() != nullptr ? witness()->details : Json::object();
    const std::vector<double> written = trials_.dial().values();
    const bool has_one_value = !written.empty() && std::ranges::min(written) == std::ranges::max(written);
    const Json unrun = describe_unrun();
    Json tried = Json::array();
    for (const auto& [rung, trial] : trials_.all()) {
      if (trial.is_overloaded() || !trial.runs.empty()) {
        tried.push_back(describe_trial(rung, trial));
      }
    }
    return {{"format_version", format_version},
            {"name", scenario.name},
            {"path", path_},
            {"seeks", seeks_highest_ ? "max" : "min"},
            {"type", quantity().name()},
            {"complete", answer_.kind != Kind::interrupted},
            {"status", kinds.at(static_cast<std::size_t>(answer_.kind))},
            {"value", number_on(found)},
            {"label", found ? Json(label(*found)) : Json()},
            {"as_written", has_one_value ? Json(written.front()) : Json()},
            {"passing", number_on(answer_.passing)},
            {"beyond", describe_beyond()},
            {"text", headline()},
            {"caveats", caveats()},
            {"first_seed", scenario.seed},
            {"seeds", trials_.seeds()},
            {"rests_on", rests_on_in(unrun)},
            {"assumptions", assumptions(unrun)},
            {"assumed", unrun["assumed"]},
            {"notes", notes(details)},
            {"figure", figure_name()},
            {"tried", std::move(tried)}};
  }

 private:
  [[nodiscard]] const Quantity& quantity() const { return trials_.dial().quantity(); }
  [[nodiscard]] const Trial& at(Rung rung) const { return trials_.all().at(rung); }
  [[nodiscard]] std::string label(Rung rung) const { return quantity().text_of(quantity().value_on(rung)); }
  [[nodiscard]] bool has_value() const {
    return answer_.kind == Kind::boundary || answer_.kind == Kind::least_possible;
  }

  [[nodiscard]] Json number_on(std::optional<Rung> rung) const {
    return !rung ? Json() : quantity().is_whole() ? Json(*rung) : Json(quantity().value_on(*rung));
  }

  /// A result from which only the assumptions are read. The key that is searched is none of them.
  [[nodiscard]] Json describe_unrun() const {
    const bool has_tried = !trials_.all().empty();
    const Scenario scenario = has_tried ? trials_.scenario_at(answer_.passing.value_or(trials_.all().begin()->first), 0)
                                        : trials_.as_written();
    World world(scenario);
    return describe_world(world);
  }

  /// A run of the answer, or else of any value.
  [[nodiscard]] const Trial::Run* witness() const {
    if (answer_.passing) {
      return &at(*answer_.passing).runs.begin()->second;
    }
    const auto run = std::ranges::find_if(trials_.all(), [](const auto& each) { return !each.second.runs.empty(); });
    return run != trials_.all().end() ? &run->second.runs.begin()->second : nullptr;
  }

  [[nodiscard]] std::optional<Problem> breach() const {
    return answer_.beyond ? at(*answer_.beyond).problem : std::nullopt;
  }

  /// The run that showed the breach; null if the steady load did.
  [[nodiscard]] const Trial::Run* breaching_run() const {
    const std::optional<Problem> problem = breach();
    return answer_.beyond && problem && !at(*answer_.beyond).is_overloaded()
               ? &at(*answer_.beyond).runs.at(problem->seed - trials_.as_written().seed)
               : nullptr;
  }

  [[nodiscard]] Json describe_beyond() const {
    const std::optional<Problem> problem = breach();
    if (!answer_.beyond || !problem) {
      return {};
    }
    const Trial& trial = at(*answer_.beyond);
    const Trial::Run* run = breaching_run();
    return {{"value", number_on(answer_.beyond)},
            {"label", label(*answer_.beyond)},
            {"kind", problem->kind},
            {"subject", run != nullptr ? run->details["subject"] : Json(trial.load.value_or(SteadyLoad{}).subject)},
            {"text", problem->text},
            {"meaning", unless_empty(problem->meaning)},
            {"prevented_by", unless_empty(problem->prevented_by)},
            {"seed", run != nullptr ? Json(problem->seed) : Json()}};
  }

  /// The figure that shows best how close a value is to the breach.
  [[nodiscard]] std::string figure_name() const {
    const std::string kind = breach().value_or(Problem{}).kind;
    const bool has_load =
        std::ranges::any_of(trials_.all(), [](const auto& each) { return each.second.load.has_value(); });
    if (has_load && (kind == "overload" || (kind.empty() && trials_.dial().path().front() != "faults"))) {
      return "utilisation";
    }
    if (const Trial::Run* run = breaching_run()) {
      for (const Json& check : run->details["checks"]) {
        if (check["passed"] == false && check["actual"].is_number() && !check.value("implied", false)) {
          return check["path"];
        }
      }
    }
    return kind == "lost" || kind == "failed" ? kind : "max_depth";
  }

  [[nodiscard]] static Json figure_of(const Trial::Run& run, const std::string& name) {
    for (const Json& check : run.details["checks"]) {
      if (check["path"] == name && check["actual"].is_number()) {
        return check["actual"];
      }
    }
    return name == "lost" || name == "failed" ? Json(run.sample[name]) : run.details.value(name, Json());
  }

  [[nodiscard]] Json describe_trial(Rung rung, const Trial& trial) const {
    const std::string figure = figure_name();
    const Json utilisation = trial.load ? Json(std::round(trial.load->utilisation * 1e4) / 1e4) : Json();
    Json runs = Json::array();
    Json worst = figure == "utilisation" ? utilisation : Json();
    for (const auto& [seed, run] : trial.runs) {
      runs.push_back({{"seed", trials_.as_written().seed + seed}, {"passed", run.sample.objections.empty()}});
      if (figure != "utilisation") {
        // An expectation may set a least value as well as a most, so the figure is that of the run that decides.
        worst = worst.is_null() || !run.sample.objections.empty() ? figure_of(run, figure) : worst;
      }
    }
    return {{"value", number_on(rung)},
            {"label", label(rung)},
            {"status", name_of(trial.status)},
            {"problem", trial.problem ? Json(trial.problem->kind) : Json()},
            {"figure", worst},
            {"utilisation", utilisation},
            {"busiest", trial.load ? Json(trial.load->subject) : Json()},
            {"runs", std::move(runs)}};
  }

  [[nodiscard]] std::string headline() const {
    if (answer_.kind == Kind::interrupted) {
      return fmt::format("the search of {} was interrupted, and has no answer", path_);
    }
    const std::string passing = answer_.passing ? label(*answer_.passing) : "";
    const std::string beyond = answer_.beyond ? label(*answer_.beyond) : "";
    const std::string tried =
        fmt::format("from {} to {}", label(trials_.all().begin()->first), label(trials_.all().rbegin()->first));
    const char* most = seeks_highest_ ? "highest" : "lowest";
    switch (answer_.kind) {
      case Kind::boundary: return fmt::format("the {} {} that passes is {}{}", most, path_, passing, against_written());
      case Kind::least_possible: return fmt::format("{} passes even at 1, the least that it can be", path_);
      case Kind::everything_passes: return fmt::format("no limit was found: {} passes {}", path_, tried);
      case Kind::nothing_passes: return fmt::format("nothing passes: no {} that was tried {} does", path_, tried);
      case Kind::not_monotonic:
        return fmt::format("there is no {} {}, as passing is not monotonic: {} fails, and yet {} passes", most, path_,
                           beyond, passing);
      case Kind::undecided:
        return answer_.passing ? fmt::format("the limit of {} is undecided: {} passes, and {} neither passes nor fails",
                                             path_, passing, beyond)
                               : fmt::format("the limit of {} is undecided: no value {} passes or fails", path_, tried);
      case Kind::interrupted: break;
    }
    return "";
  }

  [[nodiscard]] std::string against_written() const {
    const std::vector<double> written = trials_.dial().values();
    if (trials_.dial().places() > 1) {
      return fmt::format(", in all {} places at once", grouped(trials_.dial().places()));
    }
    if (written.empty() || written.front() == 0 || !answer_.beyond) {
      return "";
    }
    const double failing = quantity().value_on(*answer_.beyond);
    const bool is_beyond = seeks_highest_ ? written.front() >= failing : written.front() <= failing;
    return fmt::format("; the scenario has {}{}", quantity().text_of(written.front()),
                       is_beyond ? ", which fails" : "");
  }

  [[nodiscard]] bool has_no_effect() const {
    const auto is_same = [](double one, double other) {
      return one == other || (std::isnan(one) && std::isnan(other));
    };
    std::vector<const Sample*> samples;
    for (const auto& [rung, trial] : trials_.all()) {
      if (trial.runs.contains(0)) {
        samples.push_back(&trial.runs.at(0).sample);
      }
    }
    return samples.size() > 1 && std::ranges::all_of(samples, [&](const Sample* sample) {
             return std::ranges::equal(sample->values, samples.front()->values, is_same);
           });
  }

  void add_caveats_of_boundary(Lines& lines, Rung passing, Rung beyond) const {
    const Trial& failing = at(beyond);
    const auto passes =
        std::ranges::count_if(failing.runs, [](const auto& each) { return each.second.sample.objections.empty(); });
    if (passes > 0) {
      lines.push_back(
          fmt::format("The seeds disagree: {} passed on {} of the {} that it ran on. The answer is that of "
                      "the unluckiest seed, and more seeds may make it stricter.",
                      label(beyond), passes, failing.runs.size()));
    }
    if (answer_.in_longer_run) {
      lines.push_back(fmt::format("The answer holds only for this duration. In a run twice as long, {} fails too: {}.",
                                  label(passing), answer_.in_longer_run->text));
    }
    const double utilisation = at(passing).load.value_or(SteadyLoad{}).utilisation;
    if (utilisation > 0.9) {
      lines.push_back(
          fmt::format("At {}, '{}' uses {:.0f}% of its capacity, so little is left to work off a backlog. To ask for "
                      "room to spare, put a latency or a drain time in `expect`.",
                      label(passing), at(passing).load.value_or(SteadyLoad{}).subject, 100 * utilisation));
    } else if (const Problem problem = breach().value_or(Problem{}); problem.text.starts_with("publisher")) {
      const Json& outside = witness()->details["outside_fitted_range"];
      lines.push_back("This limit is set by the timing of the broker and the network. " +
                      timing_note(trials_.as_written().broker.profile, outside));
    }
  }

  [[nodiscard]] Lines caveats() const {
    Lines lines;
    if (has_no_effect() && answer_.kind != Kind::boundary) {
      lines.push_back(path_ + " has no effect here: every value that was run gave the same counts and speeds.");
    }
    if (answer_.kind == Kind::boundary && answer_.passing && answer_.beyond) {
      add_caveats_of_boundary(lines, *answer_.passing, *answer_.beyond);
    }
    if (answer_.kind == Kind::nothing_passes && !has_no_effect()) {
      lines.emplace_back("Even the easiest value fails, so mend that first, or accept it in `expect`.");
    }
    if (answer_.kind == Kind::not_monotonic) {
      lines.push_back(fmt::format("Ask for the {} instead, or keep to one side with --low and --high.",
                                  seeks_highest_ ? "--min" : "--max"));
    }
    if (!answer_.obstacle.empty() && answer_.kind != Kind::least_possible) {
      lines.push_back("The search could go no further: " + answer_.obstacle + ".");
    }
    const bool stops = std::ranges::any_of(trials_.as_written().publishers, [](const PublisherSpec& each) {
      return each.rate && (each.count || each.until);
    });
    if (answer_.kind == Kind::everything_passes && stops && trials_.dial().path().front() == "faults") {
      lines.emplace_back("The load ends, by its `count` or `until`, so a longer fault meets no more messages.");
    }
    return lines;
  }

  [[nodiscard]] Lines assumptions(const Json& unrun) const {
    Lines lines = summary::assumed_lines(unrun);
    Lines faults;
    for (const FaultSpec& fault : trials_.as_written().faults) {
      faults.push_back(name_of(fault.kind) + (fault.targets.empty() ? "" : " of " + fault.target()));
    }
    lines.insert(lines.begin(), faults.empty() ? "no fault" : "no other fault than " + summary::some_of(faults));
    return lines;
  }

  [[nodiscard]] Lines notes(const Json& details) const {
    const Scenario& scenario = trials_.as_written();
    Lines lines = unmodelled_note(describe_unmodelled(scenario.topology));
    if (const std::optional<Time> longer = answer_.passing ? at(*answer_.passing).lengthened_to : std::nullopt) {
      lines.push_back(fmt::format("Runs were made long enough for the fault to end in them: {} s at {}.",
                                  rounded(to_seconds(*longer)), label(answer_.passing.value_or(0))));
    }
    if (const std::string shape = trials_.dial().shape(); !shape.empty()) {
      lines.push_back(fmt::format("{} stays {}, and each value is its {}.", path_, shape,
                                  shape == "lognormal" ? "median" : "mean"));
    }
    lines.push_back(timing_note(scenario.broker.profile, details.value("outside_fitted_range", Lines{})));
    lines.insert(lines.end(), scenario.notes.begin(), scenario.notes.end());
    return lines;
  }

  const Trials& trials_;
  const Answer& answer_;
  bool seeks_highest_;
  std::string path_;
};

}  // namespace

Json account_of(const Trials& trials, const Answer& answer, bool seeks_highest) {
  return Accountant(trials, answer, seeks_highest).describe();
}

bool is_sound(const Json& account) { return !account["value"].is_null() || account["status"] == "everything_passes"; }

}  // namespace brokersim::limit
