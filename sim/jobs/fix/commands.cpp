#include <fmt/format.h>

#include "core/queue/arguments.hpp"
#include "core/queue/settings.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/fix/plan.hpp"
#include "sim/jobs/fix/rabbitmqctl.hpp"
#include "sim/scenario/queue_refusals.hpp"

namespace brokersim::fix {
namespace {

using Texts = std::vector<std::string>;

std::string title_of(const Json& entry) {
  return "'" + qualified_name(entry.at("vhost"), entry.value("name", entry.value("destination", ""))) + "'";
}

Json command_of(const std::string& text, const std::string& command, const std::string& undo,
                const Texts& warnings = {}, const Texts& undo_warnings = {}) {
  return {
      {"text", text}, {"command", command}, {"warnings", warnings}, {"undo", undo}, {"undo_warnings", undo_warnings}};
}

/// What a queue that holds messages may do to them when its settings change. Each sentence lacks the queue at its end.
Texts dangers_of(core::QueueType type, const core::QueueSettings& from, const core::QueueSettings& to) {
  const std::string fate = to.dead_letters ? "dead-lettered" : "dropped";
  // A classic queue trims itself even with reject-publish.
  const bool drops_head = to.overflow == core::Overflow::drop_head;
  const bool trims = drops_head || type == core::QueueType::classic;
  const bool begins_to_drop = drops_head && from.overflow != to.overflow;
  Texts dangers;
  for (const auto& [old, limit, unit] :
       {std::tuple(from.max_length, to.max_length, "messages"), {from.max_bytes, to.max_bytes, "bytes"}}) {
    if (limit != core::unlimited && ((limit < old && trims) || begins_to_drop)) {
      dangers.push_back(fmt::format("It trims a live backlog: the oldest messages beyond {} {} are {} from",
                                    grouped(limit), unit, fate));
    }
  }
  if (to.message_ttl < from.message_ttl) {
    dangers.push_back(
        fmt::format("It expires a backlog: messages that wait {} are {} from", yaml::span(to.message_ttl), fate));
  }
  if (to.expires < from.expires) {
    dangers.push_back(fmt::format("After {} without a consumer, it deletes the backlog with", yaml::span(to.expires)));
  }
  if (to.delivery_limit < from.delivery_limit) {
    dangers.push_back(
        fmt::format("Messages that come back over {} times are {} from", grouped(to.delivery_limit), fate));
  }
  if (from.at_least_once && !to.at_least_once) {
    dangers.emplace_back("It drops the dead letters that have not yet been passed on from");
  }
  return dangers;
}

/// The policies of the live broker as the commands change them, one after the other.
class LivePolicies {
 public:
  struct Effect {
    Texts warnings;
    Texts undo_warnings;
    /// Whether messages would take a way that may not exist yet, and that they did not take before.
    bool diverts = false;
  };

  LivePolicies(const Scenario& before, const Scenario& after) : limits_(before.broker.limits()) {
    for (const Topology::Policy& policy : before.topology.policies) {
      policies_[policy.vhost].set(policy.declaration);
    }
    for (const Topology::Queue& queue : before.topology.queues) {
      queues_[queue.vhost].push_back(stored_declaration(before.topology, queue));
    }
    for (const Topology::Policy& policy : after.topology.policies) {
      wanted_[{policy.vhost, policy.declaration.name, policy.declaration.is_operator_policy}] = &policy.declaration;
    }
  }

  Effect change(const Difference& difference) {
    const std::string vhost = difference.entry().at("vhost");
    const std::string name = difference.entry().at("name");
    const bool is_operators = difference.list == "parameters";
    core::Policies& policies = policies_[vhost];
    const auto wanted = wanted_.find({vhost, name, is_operators});
    std::vector<std::pair<const core::method::QueueDeclare*, core::QueueSettings>> touched;
    for (const core::method::QueueDeclare& queue : queues_[vhost]) {
      if (!difference.before.is_null() || wanted->second->pattern.found_in(queue.queue)) {
        touched.emplace_back(&queue, settings_of(queue, policies));
      }
    }
    if (wanted != wanted_.end()) {
      policies.set(*wanted->second);
    } else {
      policies.clear(name, is_operators);
    }
    Effect effect;
    std::map<std::string, Texts> forward;
    std::map<std::string, Texts> back;
    for (const auto& [queue, old] : touched) {
      const core::QueueSettings now = settings_of(*queue, policies);
      for (const std::string& danger : dangers_of(core::queue_type_of(*queue), old, now)) {
        forward[danger].push_back("'" + queue->queue + "'");
      }
      for (const std::string& danger : dangers_of(core::queue_type_of(*queue), now, old)) {
        back[danger].push_back("'" + queue->queue + "'");
      }
      effect.diverts = effect.diverts || (old.dead_letters && old.dead_letters != now.dead_letters);
    }
    effect.warnings = sentences_of(forward);
    effect.undo_warnings = sentences_of(back);
    return effect;
  }

 private:
  static Texts sentences_of(const std::map<std::string, Texts>& queues_by_danger) {
    Texts sentences;
    for (const auto& [danger, queues] : queues_by_danger) {
      sentences.push_back(
          fmt::format("{} {} {}.", danger, queues.size() == 1 ? "queue" : "queues", summary::some_of(queues)));
    }
    return sentences;
  }

  [[nodiscard]] core::QueueSettings settings_of(const core::method::QueueDeclare& queue,
                                                const core::Policies& policies) const {
    const core::QueueType type = core::queue_type_of(queue);
    const core::PolicyTarget target{queue.queue, type,
                                    type != core::QueueType::classic || limits_.classic_queues_take_leader_locator};
    return core::resolve_settings(type, queue.arguments, policies.definition_for(target), limits_);
  }

  core::BrokerConfig limits_;
  std::map<std::string, core::Policies> policies_;
  std::map<std::string, std::vector<core::method::QueueDeclare>> queues_;
  std::map<std::tuple<std::string, std::string, bool>, const core::Policy*> wanted_;
};

/// Gives whether the policies need the new queues and exchanges to be there first.
bool add_policy_commands(const Differences& differences, const Version& before, const Version& after, Json& commands) {
  LivePolicies live(before.scenario, after.scenario);
  bool needs_objects = false;
  // A policy is cleared only when its successor is there.
  for (const bool clears : {false, true}) {
    for (const Difference& it : differences) {
      if (!it.is_policy() || it.after.is_null() != clears) {
        continue;
      }
      const LivePolicies::Effect effect = live.change(it);
      const bool is_new = it.before.is_null();
      commands.push_back(command_of(fmt::format("{} {}policy {}",
                                                clears   ? "clear"
                                                : is_new ? "add"
                                                         : "change",
                                                it.list == "parameters" ? "operator " : "", title_of(it.entry())),
                                    clears ? rabbitmqctl::clear_policy(it.before) : rabbitmqctl::set_policy(it.after),
                                    is_new ? rabbitmqctl::clear_policy(it.after) : rabbitmqctl::set_policy(it.before),
                                    effect.warnings, effect.undo_warnings));
      needs_objects = needs_objects || effect.diverts || !effect.warnings.empty();
    }
  }
  return needs_objects;
}

Json command_for_object(const Difference& it) {
  const Json& entry = it.entry();
  const std::string what = it.list == "bindings"     ? fmt::format("the binding from '{}' to {}",
                                                                   entry.at("source").get<std::string>(), title_of(entry))
                           : it.list == "parameters" ? "shovel " + title_of(entry)
                                                     : it.list.substr(0, it.list.size() - 1) + " " + title_of(entry);
  if (it.is_alteration()) {
    const Texts restart{"The shovel restarts, and loses what it has taken unless its ack-mode is on-confirm."};
    return command_of("change " + what, rabbitmqctl::alter_shovel(it.before, it.after),
                      rabbitmqctl::alter_shovel(it.after, it.before), restart);
  }
  const std::string add = rabbitmqctl::import_definitions({{it.list, Json::array({entry})}});
  const std::string remove = rabbitmqctl::remove(it.list, entry);
  const Texts loss = it.list == "queues" ? Texts{"It deletes the messages in " + what + "."} : Texts{};
  return it.before.is_null() ? command_of("add " + what, add, remove, {}, loss)
                             : command_of("remove " + what, remove, add, loss);
}

}  // namespace

Json commands_for(const Differences& differences, const Version& before, const Version& after) {
  Json commands = Json::array();
  const bool needs_objects = add_policy_commands(differences, before, after, commands);
  Json additions = Json::array();
  Json removals = Json::array();
  for (const Difference& it : differences) {
    if (it.is_policy() || (it.is_alteration() && it.list != "parameters")) {
      continue;
    }
    // A binding goes before its ends do, so that the undo finds them there.
    Json& list = it.after.is_null() ? removals : additions;
    list.insert(it.after.is_null() ? list.begin() : list.end(), command_for_object(it));
  }
  commands.insert(needs_objects ? commands.begin() : commands.end(), additions.begin(), additions.end());
  commands.insert(commands.end(), removals.begin(), removals.end());
  return commands;
}

}  // namespace brokersim::fix
