#include "sim/jobs/diff/topologies.hpp"

#include <fmt/format.h>

#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/move.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule import_refused{"import-refused", "An import stops at it, and leaves the change half made."};

/// A file without queues is for those that clients declare, so each policy gets one that it matches.
void add_later_queues(Both<audit::AuditedFile>& files) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const bool is_after : {false, true}) {
    for (const Topology::Policy& policy : files.on(is_after).topology.policies) {
      const std::optional<std::string> name = audit::name_for(policy.declaration.pattern);
      if (name && seen.emplace(policy.vhost, *name).second) {
        Topology::Queue queue{policy.vhost, {.queue = *name, .durable = true}, {}, true};
        if (policy.declaration.scope == core::PolicyScope::quorum_queues) {
          queue.declaration.arguments["x-queue-type"] = {std::string("quorum")};
        }
        files.before.topology.queues.push_back(queue);
        files.after.topology.queues.push_back(queue);
      }
    }
  }
}

bool has_only_policies(const Both<audit::AuditedFile>& files) {
  return files.before.topology.queues.empty() && files.after.topology.queues.empty();
}

Both<audit::AuditedFile> aligned(Both<audit::AuditedFile> files) {
  if (has_only_policies(files)) {
    add_later_queues(files);
  }
  std::set<std::string> names;
  for (const Topology* topology : {&files.before.topology, &files.after.topology}) {
    for (const std::string& name : topology->vhost_names()) {
      names.insert(name);
    }
    for (const auto& [name, type] : topology->default_queue_types) {
      names.insert(name);
    }
    for (const ShovelSpec& shovel : topology->shovels) {
      names.insert({shovel.vhost, shovel.source.vhost, shovel.destination.vhost});
    }
  }
  for (const std::string& name : names) {
    files.before.topology.default_queue_types.try_emplace(name, core::QueueType::classic);
    files.after.topology.default_queue_types.try_emplace(name, core::QueueType::classic);
  }
  return files;
}

/// The lines of the entries that an import may refuse, by their vhost and the name that an audit gives them.
std::map<std::pair<std::string, std::string>, Location> places_in(const Topology& topology) {
  std::map<std::pair<std::string, std::string>, Location> places;
  for (const Topology::Binding& binding : topology.dangling_bindings) {
    places[{binding.vhost, binding.declaration.source + "->" + binding.declaration.destination}] = binding.where;
  }
  for (const Topology::Policy& policy : topology.policies) {
    places[{policy.vhost, audit::label_of(policy.declaration)}] = policy.where;
  }
  for (const Topology::Refusal& refusal : topology.refusals) {
    places[{refusal.vhost, refusal.object}] = refusal.where;
  }
  return places;
}

/// Gives the new severe risks that are no regressions.
std::vector<audit::Finding> compare_audits(const Both<audit::Findings>& findings, const Topology& after,
                                           Changes& changes) {
  std::set<std::string> known;
  for (const audit::Finding& finding : findings.before) {
    known.insert(finding.id());
  }
  const auto places = places_in(after);
  std::vector<audit::Finding> risks;
  for (const audit::Finding& finding : findings.after) {
    const std::string_view rule = finding.rule->name;
    if (known.contains(finding.id())) {
      continue;
    }
    if (rule == "import-refused" || rule == "binding-dangling" || rule == "mirroring-removed") {
      const auto place = places.find({finding.vhost(), finding.object});
      changes.regressions.push_back(
          {.rule = &import_refused,
           .vhost = finding.vhost(),
           .object = finding.object,
           .message = fmt::format("an import stops at '{}': {}", finding.object, finding.message),
           .where = place != places.end() ? place->second : Location{},
           .no_proof = "a scenario refuses it as an import does"});
    } else if (finding.severity == audit::Severity::high || rule == "policy-tie") {
      risks.push_back(finding);
    }
  }
  return risks;
}

/// The policies that lose a tie of priorities in the simulator.
std::vector<const Topology::Policy*> tied_in(const Topology& topology, const audit::Findings& findings) {
  std::set<std::pair<std::string, std::string>> labels;
  for (const audit::Finding& finding : findings) {
    if (std::string_view(finding.rule->name) == "policy-tie") {
      labels.emplace(finding.vhost(), finding.object);
    }
  }
  std::vector<const Topology::Policy*> tied;
  for (const Topology::Policy& policy : topology.policies) {
    if (labels.contains({policy.vhost, audit::label_of(policy.declaration)})) {
      tied.push_back(&policy);
    }
  }
  return tied;
}

/// It may have been renamed, or have other keys, but hardly both.
bool is_same_policy(const Topology::Policy& before, const Topology::Policy& after) {
  return before.vhost == after.vhost && (before.declaration.name == after.declaration.name ||
                                         before.declaration.definition == after.declaration.definition);
}

}  // namespace

Vhost::Vhost(Both<const Survey*> both, const QueuesInUse& queues_in_use)
    : surveys(both), in_use(queues_in_use), routes(both) {}

const core::Queue* Vhost::queue(bool is_after, const std::string& name) const {
  return surveys.on(is_after)->vhost().find_queue(name);
}

bool Vhost::keeps(const std::string& name) const {
  const core::Queue* after = queue(true, name);
  return after != nullptr && surveys.after->written(*after) != nullptr;
}

std::vector<Both<const core::Queue*>> Vhost::kept_queues() const {
  std::vector<Both<const core::Queue*>> kept;
  for (const core::Queue* before : surveys.before->queues()) {
    if (keeps(before->name()) && (!in_use || in_use->contains(qualified_name(name(), before->name())))) {
      kept.push_back({before, queue(true, before->name())});
    }
  }
  return kept;
}

Location Vhost::place_of_queue(const std::string& name) const {
  const core::Queue* found = queue(true, name);
  const Topology::Queue* written = found != nullptr ? surveys.after->written(*found) : nullptr;
  return written != nullptr ? written->where : Location{};
}

Location Vhost::place_of_exchange(const std::string& name) const {
  const auto found = exchanges.after.find(name);
  return found != exchanges.after.end() ? found->second->where : Location{};
}

Location Vhost::place_of_setting(Both<const core::Queue*> queue, const std::string& key) const {
  const auto argument_of = [&](const core::Queue* each) {
    const core::Value* value = core::find(each->declaration().arguments, "x-" + key);
    return value != nullptr ? *value : core::Value{};
  };
  if (argument_of(queue.before) == argument_of(queue.after) && queue.before->policy() != queue.after->policy()) {
    for (const bool is_operator_policy : {true, false}) {
      const core::Policy* policy = audit::policy_of(*queue.after, is_operator_policy);
      if (policy != nullptr && (!is_operator_policy || policy->definition.contains(key))) {
        return policies.at(audit::label_of(*policy));
      }
    }
  }
  return place_of_queue(queue.after->name());
}

audit::Experiment Vhost::publish_to(bool is_after, const std::string& queue) const {
  // Without heartbeats, a wait of days costs nothing.
  return {.message = {"", queue},
          .queue = this->queue(is_after, queue),
          .count = 1,
          .publisher = "declare: false, heartbeat: 0, confirm: {strategy: async}",
          .duration = second,
          .survey = surveys.on(is_after)};
}

Topologies::Topologies(Both<audit::AuditedFile> files, QueuesInUse in_use)
    : has_only_policies_(has_only_policies(files)),
      files_(aligned(std::move(files))),
      in_use_(std::move(in_use)),
      brokers_{{files_.before.topology, files_.before.broker}, {files_.after.topology, files_.after.broker}} {
  std::map<std::string, const Survey*> earlier;
  for (const Survey& survey : brokers_.before.surveys()) {
    earlier[survey.vhost().name()] = &survey;
  }
  for (const Survey& survey : brokers_.after.surveys()) {
    if (const auto found = earlier.find(survey.vhost().name()); found != earlier.end()) {
      vhosts_.try_emplace(found->first, Both<const Survey*>{found->second, &survey}, in_use_);
    }
  }
  for (const Topology::Exchange& exchange : files_.before.topology.exchanges) {
    vhost(exchange.vhost).exchanges.before[exchange.declaration.exchange] = &exchange;
  }
  for (const Topology::Exchange& exchange : files_.after.topology.exchanges) {
    vhost(exchange.vhost).exchanges.after[exchange.declaration.exchange] = &exchange;
  }
  for (const Topology::Binding& binding : files_.after.topology.bindings) {
    const core::method::Bind& bind = binding.declaration;
    const core::Exchange* old = vhost(binding.vhost).surveys.before->vhost().find_exchange(bind.source);
    if (old != nullptr &&
        !old->bindings().contains({bind.routing_key, bind.destination, bind.to_exchange, bind.arguments})) {
      vhost(binding.vhost).new_bindings[{bind.source, bind.destination}] = binding.where;
    }
  }
  for (const Topology::Policy& policy : files_.after.topology.policies) {
    vhost(policy.vhost).policies[audit::label_of(policy.declaration)] = policy.where;
  }
}

void Topologies::compare(Changes& changes) {
  if (has_only_policies_) {
    changes.assumptions.emplace_back(
        "The files have no queues, so each policy is tried on a made-up one that it matches.");
  }
  for (auto& [name, vhost] : vhosts_) {
    compare_routes(vhost, changes);
    compare_queues(vhost, changes);
    compare_declarations(vhost, changes);
  }
  compare_shovels(*this, changes);
  findings_ = {find_risks(brokers_.before), find_risks(brokers_.after)};
  const std::vector<audit::Finding> risks = compare_audits(findings_, files_.after.topology, changes);
  std::set<std::string> reported;
  for (const Regression& regression : changes.regressions) {
    reported.insert(qualified_name(regression.vhost, regression.object));
  }
  for (const audit::Finding& risk : risks) {
    if (const std::string name = qualified_name(risk.vhost(), risk.object); !reported.contains(name)) {
      changes.differences.push_back(
          fmt::format("`audit` has a new {} for '{}': {}", risk.rule->name, name, risk.message));
    }
  }
  list_differences(files_, vhosts_, changes);
}

std::optional<Both<audit::AuditedFile>> Topologies::with_ties_reversed() const {
  const std::vector<const Topology::Policy*> known = tied_in(files_.before.topology, findings_.before);
  std::set<const Topology::Policy*> losers;
  std::set<std::int64_t> priorities;
  for (const Topology::Policy* policy : tied_in(files_.after.topology, findings_.after)) {
    if (std::ranges::none_of(known, [&](const Topology::Policy* old) { return is_same_policy(*old, *policy); })) {
      losers.insert(policy);
      priorities.insert(policy->declaration.priority);
    }
  }
  if (losers.empty()) {
    return std::nullopt;
  }
  Both<audit::AuditedFile> files = files_;
  for (std::size_t index = 0; index < files.after.topology.policies.size(); ++index) {
    // The policies above a tie rise with it, so that they stay above.
    std::int64_t& priority = files.after.topology.policies[index].declaration.priority;
    priority += std::distance(priorities.begin(), priorities.lower_bound(priority)) +
                (losers.contains(&files_.after.topology.policies[index]) ? 1 : 0);
  }
  return files;
}

std::string describe(const Probe& message) {
  return fmt::format("the key '{}'{}", message.key,
                     message.headers.empty() ? "" : " and the headers " + core::to_string({message.headers}));
}

void read_all(audit::Experiment& plan, const core::Queue& queue, const std::string& settings) {
  const bool is_stream = queue.type() == core::QueueType::stream;
  if (!is_stream) {
    plan.consume(queue, "heartbeat: 0, " + settings);
  }
  plan.expect({"queues", queue.name(), is_stream ? "unmodelled" : "processed"}, fmt::format("{{min: {}}}", plan.count));
  if (is_stream) {
    plan.expect({"unmodelled"}, "{min: 0}");
  }
}

}  // namespace brokersim::diff
