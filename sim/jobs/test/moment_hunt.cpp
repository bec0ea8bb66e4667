#include "sim/jobs/test/moment_hunt.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/scenario/cross_check.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::test {
namespace {

constexpr std::array usual_kinds{FaultKind::connection_reset, FaultKind::program_crash, FaultKind::broker_restart,
                                 FaultKind::broker_kill};
constexpr std::array further_kinds{FaultKind::power_loss,   FaultKind::black_hole,    FaultKind::broker_pause,
                                   FaultKind::memory_alarm, FaultKind::consumer_stop, FaultKind::consumer_pause};

/// Two runs fail in the same way if this is equal.
std::string cause_in(const Json& result) {
  const std::string kind = result["verdict"]["objections"][0]["kind"];
  return (kind == "lost" || kind == "failed") && !result["causes"].empty()
             ? result["causes"][0]["cause"].get<std::string>()
             : kind;
}

bool has_failed(const Json& result) { return result["verdict"]["status"] == "fail"; }

/// The figure of a program that counts each `WireEvent`.
constexpr std::array counted_as{"published", "enqueued", "confirmed", "delivered", "acked", "acked"};

/// What a program sends shows how far it has got. After a delivery that is left to chance, and so is a finding's
/// return.
constexpr std::array surest_first{WireEvent::publish, WireEvent::enqueued,  WireEvent::ack,
                                  WireEvent::acked,   WireEvent::confirmed, WireEvent::delivered};

/// A moment that came, but before every program had connected, leaves a doubt instead.
bool moment_never_came(const DocumentNode& faults, const Json& result) {
  if (faults.items.empty() || result["faults"][0]["fired"] != 0) {
    return false;
  }
  const DocumentNode& fault = faults.items.front();
  const DocumentNode& moment = fault.find("when")->items.front();
  const auto event = std::find(wire_event_names.begin(), wire_event_names.end(), moment.key) - wire_event_names.begin();
  const Json& program = result["programs"][fault.find("when")->text_of("program", fault.text_of("target"))];
  return program[counted_as.at(static_cast<std::size_t>(event))] < std::stoull(moment.text);
}

/// A fault on a node costs more time, and matters less at which moment it comes.
bool is_worth_trying(FaultKind kind, const ProgramSpec& program, WireEvent event, std::size_t round) {
  if (victim_of(kind) == Victim::node) {
    return round == 0 && (event == WireEvent::enqueued || event == WireEvent::ack);
  }
  return victim_of(kind) == Victim::client || program.is_service();
}

}  // namespace

MomentHunt::MomentHunt(const Source& source, const DocumentNode& options)
    : source_(source),
      scenario_(read_scenario(source, Audience::programs)),
      options_(hunt::read_options(options)),
      downtime_(options.find("max_downtime") != nullptr ? options_.max_downtime : 0) {
  for (const FaultKind kind : options_.kinds) {
    if (std::count(usual_kinds.begin(), usual_kinds.end(), kind) +
            std::count(further_kinds.begin(), further_kinds.end(), kind) ==
        0) {
      throw InputError("a hunt of programs does not try " + name_of(kind) + ". Write that fault into the scenario");
    }
  }
  if (options_.kinds.empty()) {
    options_.kinds.assign(usual_kinds.begin(), usual_kinds.end());
  }
  if (scenario_.expectations) {
    std::erase_if(*scenario_.expectations, [](const Expectation& each) { return each.path.front() == "faults"; });
  }
}

// Each event is struck early in the traffic, then at its first and its last time.
std::vector<MomentHunt::Schedule> MomentHunt::plan(const Json& calm) const {
  const bool has_services =
      std::any_of(scenario_.programs.begin(), scenario_.programs.end(), std::mem_fn(&ProgramSpec::is_service));
  std::vector<Schedule> schedules;
  if (!scenario_.faults.empty()) {
    schedules.push_back({*source_.document().find("faults"), "as written"});
  }
  for (std::size_t round = 0; round < 3; ++round) {
    for (const FaultKind kind : options_.kinds) {
      for (const ProgramSpec& program : scenario_.programs) {
        for (const WireEvent moment : surest_first) {
          const auto event = static_cast<std::size_t>(moment);
          const std::uint64_t total = calm["programs"][program.name][counted_as.at(event)];
          const std::array<std::uint64_t, 3> counts{std::min<std::uint64_t>(3, total), 1, total};
          if (total == 0 || (round > 0 && counts.at(round) == counts[0]) ||
              !is_worth_trying(kind, program, moment, round)) {
            continue;
          }
          Json fault{{"kind", name_of(kind)}};
          Json when{{wire_event_names.at(event), counts.at(round)}};
          const bool is_on_node = victim_of(kind) == Victim::node;
          (is_on_node ? when["program"] : fault["target"]) = program.name;
          if (is_on_node && scenario_.broker.nodes > 1) {
            fault["target"] = "leader";
          }
          fault["when"] = when;
          if (traits_of(kind).is_abrupt ? is_on_node || downtime_ > 0 : downtime_ > 0) {
            fault["for"] = fmt::format("{}ms", std::max<Time>(downtime_ / millisecond, 100));
          }
          schedules.push_back({parse_json(Json::array({fault}).dump(), "the hunt", false),
                               name_of(kind) + (is_on_node ? "" : " of " + program.name)});
          if (is_on_node && moment == WireEvent::enqueued && has_services && !program.is_service()) {
            // Quick services leave nothing in the queues for the fault to meet, unless they are held up.
            const Json pause{
                {"kind", "consumer_pause"}, {"when", {{"publish", 1}, {"program", program.name}}}, {"for", "1s"}};
            schedules.push_back({parse_json(Json::array({fault, pause}).dump(), "the hunt", false), name_of(kind)});
          }
        }
      }
    }
  }
  return schedules;
}

MomentHunt::Attempt MomentHunt::attempt(const Schedule& schedule, const Progress& progress) const {
  constexpr std::uint64_t most_runs = 4;
  Scenario scenario = scenario_;
  scenario.faults.clear();
  for (const DocumentNode& fault : schedule.faults.items) {
    scenario.faults.push_back(read_fault(scenario, fault));
  }
  Attempt made{run_programs(scenario, {.progress = progress})};
  const Json& first = made.first.result;
  for (; has_failed(first) && !made.was_repeated && made.runs < most_runs; ++made.runs) {
    const Json again = run_programs(scenario, {.progress = progress}).result;
    made.was_repeated =
        has_failed(again) && again["verdict"]["objections"][0]["kind"] == first["verdict"]["objections"][0]["kind"];
  }
  return made;
}

std::vector<MomentHunt::Attempt> MomentHunt::attempt_together(const std::vector<Schedule>& schedules,
                                                              const std::function<void()>& while_waiting) const {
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
      while (future.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
        while_waiting();
      }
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
  tally_["runs"] += attempt.runs;
  if (!has_failed(result) && schedule.family != "as written" && moment_never_came(schedule.faults, result)) {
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
      return cause_in(each.tested.result) == cause_in(result);
    });
    if (known != findings_.end()) {
      ++known->schedules;
    } else {
      findings_.push_back({schedule, std::move(attempt.first)});
    }
  }
}

void MomentHunt::run(const Progress& progress) {
  const auto began = std::chrono::steady_clock::now();
  const Schedule no_faults{{.kind = DocumentNode::Kind::list}};
  Attempt calm = attempt(no_faults, [&](double /*part*/) { progress(0); });
  calm_ = calm.first.result;
  record(no_faults, std::move(calm));
  // What fails without a fault would be found again under each.
  const std::vector<Schedule> schedules = calm_["verdict"]["status"] == "pass" ? plan(calm_) : std::vector<Schedule>{};
  std::uint64_t begun = 0;
  for (std::size_t next = 0; next < schedules.size();) {
    if (begun >= options_.budget.value_or(schedules.size()) ||
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count() >
            options_.time_limit.value_or(never)) {
      doubts_.push_back(fmt::format("the budget or the time ran out with {} of {} schedules left",
                                    schedules.size() - next, schedules.size()));
      break;
    }
    std::vector<Schedule> batch;
    for (; next < schedules.size() && batch.size() < std::max<std::size_t>(options_.jobs, 1) &&
           begun < options_.budget.value_or(schedules.size());
         ++next) {
      if (!broken_families_.contains(schedules[next].family)) {
        batch.push_back(schedules[next]);
        ++begun;
      }
    }
    std::vector<Attempt> attempts =
        attempt_together(batch, [&] { progress(static_cast<double>(next) / static_cast<double>(schedules.size())); });
    for (std::size_t index = 0; index < batch.size(); ++index) {
      record(batch[index], std::move(attempts[index]));
    }
  }
  if (by_kind_.empty() && findings_.empty() && doubts_.empty()) {
    doubts_.emplace_back("no fault of these kinds could be tried");
  }
  is_complete_ = true;
}

Json MomentHunt::describe() const {
  Json findings = Json::array();
  for (const Finding& finding : findings_) {
    const Json& result = finding.tested.result;
    const Json& worst = result["verdict"]["objections"][0];
    const bool is_loss = cause_in(result) != worst["kind"];
    findings.push_back(object_of({{"kind", worst["kind"]},
                                  {"cause", cause_in(result)},
                                  {"text", worst["text"]},
                                  {"meaning", is_loss ? result["causes"][0]["meaning"] : worst["text"]},
                                  {"prevented_by", is_loss ? result["causes"][0]["prevented_by"] : Json("")},
                                  {"schedules", finding.schedules},
                                  {"messages", result["messages"]["produced"]},
                                  {"faults", json_of(finding.schedule.faults)},
                                  {"stories", result["stories"]}}));
  }
  Json tried(tally_);
  tried["schedules"] = tally_.at("passed") + tally_.at("breached") + tally_.at("undecided");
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
