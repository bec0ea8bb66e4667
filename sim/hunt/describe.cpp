// The part of a hunt that says what it tried and what it found.

#include <nlohmann/json.hpp>

#include "sim/hunt/hunt.hpp"
#include "sim/output/document.hpp"
#include "sim/output/format_version.hpp"

namespace brokersim::hunt {
namespace {

Json describe_finding(const Finding& finding) {
  constexpr std::array kind_names{"internal_error", "lost", "failed", "jam", "excess", "shortfall"};
  const Breach& breach = finding.breach;
  return {{"kind", kind_names.at(static_cast<std::size_t>(breach.kind))},
          {"cause", breach.cause},
          {"meaning", breach.meaning},
          {"prevented_by", breach.prevented_by},
          {"check", {{"path", breach.check}, {"expected", breach.expected}, {"actual", breach.actual}}},
          {"schedules", finding.occurrences},
          {"shrunk", finding.is_shrunk},
          {"messages", finding.trial.messages()},
          {"duration", time_text(finding.trial.duration)},
          {"faults", json_of(faults_node(finding.trial.faults))}};
}

Json describe_tally(const Tally& tally) {
  Json kinds = Json::object();
  for (const auto& [kind, count] : tally.by_kind) {
    kinds[name_of(kind)] = {{"schedules", count}, {"longest", time_text(tally.longest_by_kind.at(kind))}};
  }
  return {
      {"schedules", tally.passed + tally.breached + tally.undecided},
      {"passed", tally.passed},
      {"breached", tally.breached},
      {"undecided", tally.undecided},
      {"met_nothing", tally.met_nothing},
      {"first_undecided", tally.first_undecided ? json_of(faults_node(tally.first_undecided->second.faults)) : Json()},
      {"kinds", std::move(kinds)}};
}

bool speaks_of_loss(const Expectation& expectation) {
  const std::string& last = expectation.path.back();
  return last == "lost" || last == "processed";
}

}  // namespace

Json Hunt::describe() const {
  Json found = Json::array();
  for (const Finding& finding : findings()) {
    found.push_back(describe_finding(finding));
  }
  Json tried = describe_tally(tally_);
  tried.update({{"budget", budget_}, {"messages", calm_.messages()}, {"max_faults", options_.max_faults}});
  Json& untried = tried["not_tried"] = Json::array();
  for (std::size_t kind = 0; kind < fault_names().size(); ++kind) {
    if (!tally_.by_kind.contains(static_cast<FaultKind>(kind))) {
      untried.push_back(fault_names()[kind]);
    }
  }
  std::vector<std::string> notes = notes_;
  if (std::none_of(base_.expectations->begin(), base_.expectations->end(), speaks_of_loss)) {
    notes.emplace_back("`expect` has no `lost`, so a loss alone need not be a breach.");
  }
  for (const Breach& breach : own_breaches_) {
    if (is_complete_ && !findings_.contains(breach.identity())) {
      notes.push_back("As it is written, the scenario breaks " + breach.check +
                      ", which these schedules did not repeat.");
    }
  }
  for (const Topology::Unmodelled& item : base_.topology.unmodelled) {
    notes.push_back("Not modelled: " + item.kind + " " + item.name + ": " + item.effect);
  }
  const Source expected = source_for(source_, written_, {.duration = written_.duration}, *base_.expectations);
  return {{"format_version", format_version},
          {"name", base_.name},
          {"seed", base_.seed},
          {"complete", is_complete_},
          {"expect", json_of(*expected.document().find("expect"))},
          {"findings", std::move(found)},
          {"tried", std::move(tried)},
          {"notes", notes}};
}

}  // namespace brokersim::hunt
