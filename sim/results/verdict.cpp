#include "sim/results/verdict.hpp"

#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/results/changes.hpp"
#include "sim/results/harm.hpp"
#include "sim/results/idle_consumers.hpp"
#include "sim/results/overload.hpp"
#include "sim/results/resources.hpp"
#include "sim/results/undecided.hpp"

namespace brokersim {
namespace {

const char* name_of(Objection::Kind kind) {
  using enum Objection::Kind;
  switch (kind) {
    case change_refused: return "change_refused";
    case change_not_done: return "change_not_done";
    case lost: return "lost";
    case failed: return "failed";
    case livelock: return "livelock";
    case stalled: return "stalled";
    case client_gone: return "client_gone";
    case stuck: return "stuck";
    case channel_error: return "channel_error";
    case program_failed: return "program_failed";
    case marks_unmatched: return "marks_unmatched";
    case unfinished: return "unfinished";
    case overload: return "overload";
    case nothing_produced: return "nothing_produced";
    case unreachable_consumer: return "unreachable_consumer";
    case nothing_finished: return "nothing_finished";
    case fault_not_over: return "fault_not_over";
    case unmodelled: return "unmodelled";
    case expectation: return "expectation";
    case fault_never_fired: return "fault_never_fired";
    case load_cut_short: return "load_cut_short";
    case alarm_untested: return "alarm_untested";
  }
  return "";
}

Path normal_path(const Path& written, const Scenario& scenario, const Json& result) {
  Path path = full_path(written, result);
  if (path.size() > 1 && path.front() == "faults") {
    const auto named = std::find_if(scenario.faults.begin(), scenario.faults.end(),
                                    [&](const FaultSpec& fault) { return fault.name == path[1]; });
    path[1] = named != scenario.faults.end() ? std::to_string(named - scenario.faults.begin()) : path[1];
  }
  if (path.size() > 1 && path.front() == "changes") {
    const auto named = std::find_if(scenario.changes.begin(), scenario.changes.end(),
                                    [&](const ChangeSpec& change) { return change.label == path[1]; });
    path[1] = named != scenario.changes.end() ? std::to_string(named - scenario.changes.begin()) : path[1];
  }
  return path;
}

/// The written checks, and what they leave open.
class Hearing {
 public:
  Hearing(World& world, const Json& result, Json figures = {})
      : world_(world), checks_(check_written(world.scenario(), result)), figures_(std::move(figures)) {
    for (std::size_t index = 0; index < checks_.size(); ++index) {
      const Expectation& expectation = (*world.scenario().expectations)[index];
      const Path path = normal_path(expectation.path, world.scenario(), result);
      named_.insert(path);
      const Json& check = checks_[index];
      const Json& actual = check.at("actual");
      if (check.at("passed") == true) {
        met_.insert(path);
        continue;
      }
      unmet_.emplace_back(Objection{.kind = Objection::Kind::expectation,
                                    .text = fmt::format("{} is {}; expected {}", to_string(path),
                                                        actual.is_string() ? actual.get<std::string>() : actual.dump(),
                                                        check.at("expected").get<std::string>()),
                                    .path = path},
                          actual.is_string() || is_exceeded(expectation, actual));
    }
  }

  /// The paths whose checks passed.
  [[nodiscard]] const NamedPaths& met() const { return met_; }
  [[nodiscard]] bool has_failed() const {
    return !std::all_of(upheld_.begin(), upheld_.end(), std::mem_fn(&Objection::is_undecided));
  }

  /// Only a check that passed accepts an objection. If a failed check names the objection, no implied check is added.
  void hear(Objections objections) {
    for (Objection& objection : objections) {
      if (objection.is_accepted_by(met_)) {
        continue;
      }
      if (!objection.is_accepted_by(named_)) {
        add_implied_check(objection);
      }
      std::erase_if(unmet_, [&](const auto& unmet) { return unmet.second && unmet.first.path == objection.path; });
      upheld_.push_back(std::move(objection));
    }
  }

  void conclude(Json& result) {
    for (auto& [objection, is_excess] : unmet_) {
      upheld_.push_back(std::move(objection));
    }
    std::stable_sort(upheld_.begin(), upheld_.end(), [](const Objection& left, const Objection& right) {
      return std::pair(left.is_undecided, left.kind) < std::pair(right.is_undecided, right.kind);
    });
    Json objections = Json::array();
    for (const Objection& objection : upheld_) {
      objections.push_back(object_of({{"kind", name_of(objection.kind)},
                                      {"subject", objection.subject},
                                      {"text", objection.text},
                                      {"undecided", objection.is_undecided}}));
    }
    const char* status = upheld_.empty() ? "pass" : upheld_.front().is_undecided ? "undecided" : "fail";
    const bool has_expect = world_.scenario().expectations.has_value();
    append(result, {{"expect", object_of({{"passed", has_expect ? Json(upheld_.empty()) : Json()},
                                          {"checks", has_expect ? std::move(checks_) : Json::array()}})},
                    {"verdict", object_of({{"status", status}, {"objections", std::move(objections)}})}});
  }

 private:
  void add_implied_check(const Objection& objection) {
    if (figures_.is_null()) {
      figures_ = describe_world(world_, Detail::actors);
    }
    checks_.push_back(object_of({{"path", to_string(objection.path)},
                                 {"expected", objection.expected},
                                 {"actual", value_at({.path = objection.path}, figures_, "")},
                                 {"passed", false},
                                 {"implied", true},
                                 {"why", objection.text}}));
  }

  World& world_;
  Json checks_;
  /// Enough of the result to look up the path of any objection. It is made on first use.
  Json figures_;
  NamedPaths named_;
  NamedPaths met_;
  /// The written checks that failed, each with whether there was too much of something.
  std::vector<std::pair<Objection, bool>> unmet_;
  Objections upheld_;
};

}  // namespace

void judge_as_it_ended(World& world, Json& result, Objections further) {
  Hearing hearing(world, result, result);
  hearing.hear(harm_in(world));
  hearing.hear(untested_in(world));
  hearing.hear(untested_alarms_in(world));
  hearing.hear(std::move(further));
  hearing.conclude(result);
}

Json run_and_judge(World& world, const Judging& judging) {
  OverloadWatch overload(world, judging.load_must_be_sustained);
  world.run(judging.progress);
  Json result = describe_world(world, judging.detail);

  const Progress still_busy = [&](double /*part*/) {
    if (judging.progress) {
      judging.progress(1);
    }
  };
  Hearing hearing(world, result);
  Objections harm = harm_in(world);
  play_out(harm, world, result, judging.detail, hearing.met(), still_busy);
  hearing.hear(std::move(harm));
  hearing.hear(untested_in(world));
  hearing.hear(untested_alarms_in(world));
  hearing.hear(objections_to_changes(world));
  if (!names_progress(hearing.met())) {
    hearing.hear(overload.judge(hearing.has_failed(), judging.load_has_room, still_busy));
    hearing.hear(idle_consumers_in(world, still_busy));
  }
  hearing.conclude(result);
  return result;
}

}  // namespace brokersim
