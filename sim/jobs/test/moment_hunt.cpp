#include "sim/jobs/test/moment_hunt.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/hunt/fewest.hpp"
#include "sim/scenario/cross_check.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::test {
namespace {

/// Two runs fail in the same way if this is equal.
std::string cause_in(const Json& result) {
  const std::string kind = result["verdict"]["objections"][0]["kind"];
  return (kind == "lost" || kind == "failed") && !result["causes"].empty()
             ? result["causes"][0]["cause"].get<std::string>()
             : kind;
}

bool has_failed(const Json& result) { return result["verdict"]["status"] == "fail"; }

}  // namespace

MomentHunt::MomentHunt(const Source& source, const DocumentNode& options, guest::Interpreter python)
    : source_(source),
      python_(std::move(python)),
      scenario_(read_scenario(source, Audience::programs)),
      options_(hunt::read_options(options)),
      downtime_(options.find("max_downtime") != nullptr ? options_.max_downtime : 0) {
  options_.kinds = kinds_to_try(options_.kinds);
  if (options.find("max_faults") != nullptr && !scenario_.is_in_virtual_time()) {
    throw InputError("a hunt in real time tries one fault at a time. `max_faults` is for `python` programs");
  }
  if (scenario_.expectations) {
    std::erase_if(*scenario_.expectations, [](const Expectation& each) { return each.path.front() == "faults"; });
  }
}

Tested MomentHunt::play(const DocumentNode& faults, const Progress& progress) {
  Scenario scenario = scenario_;
  scenario.faults.clear();
  for (const DocumentNode& fault : faults.items) {
    scenario.faults.push_back(read_fault(scenario, fault));
  }
  ++runs_;
  return run_programs(scenario, nurseries_, {.progress = progress, .wants_plots = false});
}

MomentHunt::Attempt MomentHunt::attempt(const Schedule& schedule, const Progress& progress) {
  constexpr int most_repeats = 3;
  Attempt made{play(schedule.faults, progress)};
  const Json& first = made.first.result;
  for (int repeats = 0; has_failed(first) && !made.was_repeated && repeats < most_repeats; ++repeats) {
    const Json again = play(schedule.faults, progress).result;
    made.was_repeated =
        has_failed(again) && again["verdict"]["objections"][0]["kind"] == first["verdict"]["objections"][0]["kind"];
    made.is_exact = repeats == 0 && again == first;
  }
  return made;
}

// The fewest faults, each as early as it can be. The smaller schedule is replayed too, before it takes the other's
// place.
void MomentHunt::shrink(Finding& finding, const Progress& progress) {
  constexpr std::uint64_t most_tried_counts = 3;
  const std::string cause = cause_in(finding.attempt.first.result);
  const auto shows_it = [&](const Json& result) { return has_failed(result) && cause_in(result) == cause; };
  const auto suffices = [&](const std::vector<DocumentNode>& faults) {
    return !faults.empty() && shows_it(play({.kind = DocumentNode::Kind::list, .items = faults}, progress).result);
  };
  Schedule smaller = finding.schedule;
  std::vector<DocumentNode>& faults = smaller.faults.items;
  faults = hunt::fewest(faults, suffices);
  for (DocumentNode& fault : faults) {
    DocumentNode* when = fault.find("when");
    if (when == nullptr || finding.schedule.family == "as written") {
      continue;
    }
    std::string& count = when->items.front().text;
    const std::uint64_t before = std::stoull(count);
    for (std::uint64_t earlier = 1; earlier <= before;) {
      count = std::to_string(earlier);
      if (earlier == before || suffices(faults)) {
        break;
      }
      earlier = earlier < most_tried_counts ? earlier + 1 : before;
    }
  }
  if (one_line(smaller.faults) == one_line(finding.schedule.faults)) {
    return;
  }
  if (Attempt made = attempt(smaller, progress); made.was_repeated && shows_it(made.first.result)) {
    finding = {std::move(smaller), std::move(made), finding.schedules};
  }
}

std::vector<MomentHunt::Attempt> MomentHunt::attempt_together(const std::vector<Schedule>& schedules,
                                                              const std::function<void()>& while_waiting) {
  if (schedules.size() == 1) {
    return {attempt(schedules.front(), [&](double /*part*/) { while_waiting(); })};
  }
  struct Abandoned : std::exception {};
  std::atomic<bool> is_abandoned = false;
  const Progress watch = [&](double /*part*/) {
    if (is_abandoned) {
      throw Abandoned();
    }
  };
  std::vector<std::future<Attempt>> futures;
  std::vector<Attempt> attempts;
  try {
    for (const Schedule& schedule : schedules) {
      futures.push_back(std::async(std::launch::async, [&] { return attempt(schedule, watch); }));
    }
    for (std::future<Attempt>& future : futures) {
      do {
        while_waiting();
      } while (future.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready);
      attempts.push_back(future.get());
    }
  } catch (...) {
    is_abandoned = true;
    throw;
  }
  return attempts;
}

void MomentHunt::record(const Schedule& schedule, Attempt attempt) {
  const Json& result = attempt.first.result;
  if (!has_failed(result) && schedule.family != "as written" && moment_never_came(schedule, result)) {
    ++tally_["dropped"];
    return;
  }
  for (const Json& fault : result["faults"]) {
    ++by_kind_[fault["kind"]];
  }
  if (result["verdict"]["status"] == "pass") {
    ++tally_["passed"];
  } else if (!attempt.was_repeated) {
    ++tally_["undecided"];
    doubts_.push_back(
        fmt::format("{}, {}{}", schedule.faults.items.empty() ? "without faults" : "under " + one_line(schedule.faults),
                    result["verdict"]["objections"][0]["text"].get<std::string>(),
                    has_failed(result) ? ", which did not happen again" : ""));
  } else {
    ++tally_["breached"];
    broken_families_.insert(schedule.family);
    const auto known = std::find_if(findings_.begin(), findings_.end(), [&](const Finding& each) {
      return cause_in(each.attempt.first.result) == cause_in(result);
    });
    if (known != findings_.end()) {
      ++known->schedules;
    } else {
      findings_.push_back({schedule, std::move(attempt)});
    }
  }
}

std::uint64_t MomentHunt::judged() const {
  return tally_.at("passed") + tally_.at("breached") + tally_.at("undecided");
}

void MomentHunt::search(const Progress& progress) {
  constexpr std::uint64_t usual_draws = 200;
  const auto began = std::chrono::steady_clock::now();
  const bool is_virtual = scenario_.is_in_virtual_time();
  MomentPlanner planner(scenario_, calm_, options_, downtime_);
  std::vector<Schedule> drills = planner.drills();
  if (!scenario_.faults.empty()) {
    drills.insert(drills.begin(), {*source_.document().find("faults"), "as written"});
  }
  const std::uint64_t budget = options_.budget.value_or(drills.size() + (is_virtual ? usual_draws : 0));
  std::size_t next = 0;
  const auto take = [&]() -> std::optional<Schedule> {
    while (next < drills.size()) {
      // Whoever has a finding in virtual time can fix it and hunt again at once.
      const Schedule& drill = drills[next++];
      if (!broken_families_.contains(drill.family) && (drill.is_in_first_round || !is_virtual || findings_.empty())) {
        return drill;
      }
    }
    return is_virtual && findings_.empty() ? planner.draw() : std::nullopt;
  };
  // The run without faults is not of the budget.
  for (std::uint64_t spent = 0; spent < budget; spent = judged() - 1) {
    if (std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count() >
        options_.time_limit.value_or(never)) {
      break;
    }
    std::vector<Schedule> batch;
    for (std::optional<Schedule> schedule;
         batch.size() < std::clamp<std::uint64_t>(options_.jobs, 1, budget - spent) && (schedule = take());) {
      batch.push_back(std::move(*schedule));
    }
    if (batch.empty()) {
      break;
    }
    std::vector<Attempt> attempts =
        attempt_together(batch, [&] { progress(static_cast<double>(spent) / static_cast<double>(budget)); });
    for (std::size_t index = 0; index < batch.size(); ++index) {
      record(batch[index], std::move(attempts[index]));
    }
  }
  if (next < drills.size()) {
    doubts_.push_back(fmt::format("the budget or the time ran out with {} of {} schedules left", drills.size() - next,
                                  drills.size()));
  }
}

void MomentHunt::run(const Progress& progress) {
  nurseries_ = guest::open_nurseries(python_, scenario_, progress);
  try {
    Attempt calm = attempt({}, [&](double /*part*/) { progress(0); });
    calm_ = calm.first.result;
    record({}, std::move(calm));
    // What fails without a fault would be found again under each.
    if (calm_["verdict"]["status"] == "pass") {
      search(progress);
    }
    for (std::size_t index = 0; index < findings_.size() && scenario_.is_in_virtual_time(); ++index) {
      shrink(findings_[index], [&](double /*part*/) { progress(1); });
    }
  } catch (...) {
    nurseries_.clear();
    throw;
  }
  nurseries_.clear();
  if (by_kind_.empty() && findings_.empty() && doubts_.empty()) {
    doubts_.emplace_back("no fault of these kinds could be tried");
  }
  is_complete_ = true;
}

Json MomentHunt::describe() const {
  Json findings = Json::array();
  for (const Finding& finding : findings_) {
    const Json& result = finding.attempt.first.result;
    const Json& worst = result["verdict"]["objections"][0];
    const bool is_loss = cause_in(result) != worst["kind"];
    findings.push_back(object_of({{"kind", worst["kind"]},
                                  {"cause", cause_in(result)},
                                  {"text", worst["text"]},
                                  {"meaning", is_loss ? result["causes"][0]["meaning"] : worst["text"]},
                                  {"prevented_by", is_loss ? result["causes"][0]["prevented_by"] : Json("")},
                                  {"patch", is_loss ? result["causes"][0]["patch"] : Json::array()},
                                  {"schedules", finding.schedules},
                                  {"messages", result["messages"]["produced"]},
                                  {"faults", json_of(finding.schedule.faults)},
                                  {"replays_exactly", finding.attempt.is_exact && scenario_.is_in_virtual_time()},
                                  {"stories", result["stories"]}}));
  }
  Json tried(tally_);
  tried["runs"] = runs_.load();
  tried["schedules"] = judged();
  tried["kinds"] = by_kind_;
  Json notes = Json::array();
  for (const Json& note : calm_.is_null() ? Json::array() : calm_["notes"]) {
    if (!note.get<std::string>().starts_with("This run has no faults")) {
      notes.push_back(note);
    }
  }
  const char* status = !findings.empty() ? "fail" : doubts_.empty() && is_complete_ ? "pass" : "undecided";
  return object_of({{"format_version", format_version},
                    {"name", scenario_.name},
                    {"seed", scenario_.seed},
                    {"complete", is_complete_},
                    {"verdict", object_of({{"status", status}, {"doubts", doubts_}})},
                    {"findings", std::move(findings)},
                    {"tried", std::move(tried)},
                    {"evidence", calm_.is_null() ? Json() : calm_["evidence"]},
                    {"notes", std::move(notes)}});
}

Source MomentHunt::source_of(std::size_t finding) const {
  Source source = source_;
  source.set({"faults"}, findings_.at(finding).schedule.faults);
  for (const ProgramSpec& program : scenario_.programs) {
    DocumentNode directory = plain_scalar(program.directory.string(), "the hunt");
    directory.quoted = true;
    source.set({"programs", program.name, "directory"}, directory);
  }
  return source;
}

}  // namespace brokersim::test
