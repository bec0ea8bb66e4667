#include "sim/jobs/test/moment_planner.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/formats/input/document_node.hpp"

namespace brokersim::test {
namespace {

constexpr std::array usual_kinds{FaultKind::connection_reset, FaultKind::program_crash, FaultKind::broker_restart,
                                 FaultKind::broker_kill};
constexpr std::array further_kinds{FaultKind::power_loss,   FaultKind::black_hole,    FaultKind::broker_pause,
                                   FaultKind::memory_alarm, FaultKind::consumer_stop, FaultKind::consumer_pause};

/// The figure of a program that counts each `WireEvent`.
constexpr std::array counted_as{"published", "enqueued", "confirmed", "delivered", "acked", "acked"};

/// What a program sends shows how far it has got. After a delivery that is left to chance, and so is a finding's
/// return.
constexpr std::array surest_first{WireEvent::publish, WireEvent::enqueued,  WireEvent::ack,
                                  WireEvent::acked,   WireEvent::confirmed, WireEvent::delivered};

DocumentNode list_of(const Json& faults) { return parse_json(faults.dump(), "the hunt", false); }

}  // namespace

std::vector<FaultKind> kinds_to_try(const std::vector<FaultKind>& asked) {
  for (const FaultKind kind : asked) {
    if (std::count(usual_kinds.begin(), usual_kinds.end(), kind) +
            std::count(further_kinds.begin(), further_kinds.end(), kind) ==
        0) {
      throw InputError("a hunt of programs does not try " + name_of(kind) + ". Write that fault into the scenario");
    }
  }
  return asked.empty() ? std::vector(usual_kinds.begin(), usual_kinds.end()) : asked;
}

// A moment that came, but before every program had connected, leaves a doubt instead.
bool moment_never_came(const Schedule& schedule, const Json& result) {
  for (std::size_t index = 0; index < schedule.faults.items.size(); ++index) {
    const DocumentNode& fault = schedule.faults.items[index];
    const DocumentNode& moment = fault.find("when")->items.front();
    const auto event =
        std::find(wire_event_names.begin(), wire_event_names.end(), moment.key) - wire_event_names.begin();
    const Json& program = result["programs"][fault.find("when")->text_of("program", fault.text_of("target"))];
    if (result["faults"][index]["fired"] == 0 &&
        program[counted_as.at(static_cast<std::size_t>(event))] < std::stoull(moment.text)) {
      return true;
    }
  }
  return false;
}

MomentPlanner::MomentPlanner(const Scenario& scenario, const Json& calm, const hunt::Options& options, Time downtime)
    : scenario_(scenario), most_faults_(options.max_faults), downtime_(downtime) {
  for (const FaultKind kind : options.kinds) {
    for (const ProgramSpec& program : scenario.programs) {
      for (const WireEvent event : surest_first) {
        const std::uint64_t total = calm["programs"][program.name][counted_as.at(static_cast<std::size_t>(event))];
        if (total > 0 &&
            (victim_of(kind) == Victim::node || victim_of(kind) == Victim::client || program.is_service())) {
          aims_.push_back({kind, &program, event, total});
        }
      }
    }
  }
}

Json MomentPlanner::fault_at(const Aim& aim, std::uint64_t count, Time downtime) const {
  Json fault{{"kind", name_of(aim.kind)}};
  Json when{{wire_event_names.at(static_cast<std::size_t>(aim.event)), count}};
  const bool is_on_node = victim_of(aim.kind) == Victim::node;
  (is_on_node ? when["program"] : fault["target"]) = aim.program->name;
  if (is_on_node && scenario_.broker.nodes > 1) {
    fault["target"] = "leader";
  }
  fault["when"] = when;
  if (downtime > 0 || (traits_of(aim.kind).is_abrupt && is_on_node)) {
    fault["for"] = fmt::format("{}ms", std::max<Time>(downtime / millisecond, 100));
  }
  return fault;
}

std::vector<Schedule> MomentPlanner::drills() {
  const bool has_services =
      std::any_of(scenario_.programs.begin(), scenario_.programs.end(), std::mem_fn(&ProgramSpec::is_service));
  std::vector<Schedule> schedules;
  for (std::size_t round = 0; round < 3; ++round) {
    for (const Aim& aim : aims_) {
      // A fault on a node costs more time, and matters less at which moment it comes.
      const bool is_on_node = victim_of(aim.kind) == Victim::node;
      if (is_on_node && (round > 0 || (aim.event != WireEvent::enqueued && aim.event != WireEvent::ack))) {
        continue;
      }
      const Json fault = fault_at(
          aim, std::array<std::uint64_t, 3>{std::min<std::uint64_t>(3, aim.total), 1, aim.total}.at(round), downtime_);
      if (!planned_.insert(Json::array({fault}).dump()).second) {
        continue;
      }
      schedules.push_back({list_of(Json::array({fault})),
                           name_of(aim.kind) + (is_on_node ? "" : " of " + aim.program->name), round == 0});
      if (is_on_node && aim.event == WireEvent::enqueued && has_services && !aim.program->is_service()) {
        // Quick services leave nothing in the queues for the fault to meet, unless they are held up.
        const Json pause{
            {"kind", "consumer_pause"}, {"when", {{"publish", 1}, {"program", aim.program->name}}}, {"for", "1s"}};
        schedules.push_back({list_of(Json::array({fault, pause})), name_of(aim.kind)});
      }
    }
  }
  return schedules;
}

std::optional<Schedule> MomentPlanner::draw() {
  constexpr int most_tries = 1000;
  for (int tries = 0; tries < most_tries && !aims_.empty(); ++tries) {
    const Dice dice = scenario_.dice().with("schedule").with(++draws_);
    Json faults = Json::array();
    std::uint64_t count = 0;
    for (std::size_t left = 1 + dice.bits() % most_faults_; left > 0; --left) {
      const auto below = [&](std::string_view what, std::uint64_t limit) {
        return dice.with(left).with(what).bits() % limit;
      };
      const Aim& aim = aims_[below("aim", aims_.size())];
      // Half of the later faults come while a program is still recovering from the one before.
      count = count > 0 && below("is near", 2) == 0 ? count + below("gap", 3) : 1 + below("count", aim.total);
      faults.push_back(fault_at(aim, count, downtime_ >> below("downtime", 4)));
    }
    if (planned_.insert(faults.dump()).second) {
      return Schedule{list_of(faults), "drawn", false};
    }
  }
  return std::nullopt;
}

}  // namespace brokersim::test
