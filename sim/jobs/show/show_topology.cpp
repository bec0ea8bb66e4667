#include <fmt/format.h>

#include <array>
#include <set>

#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/show/show_rows.hpp"

namespace brokersim::presets {
namespace {

using core::QueueSettings;

struct QueueSetting {
  /// The setting's name in a policy. The argument's name has `x-` in front.
  const char* name;
  Json (*value)(const QueueSettings&);
  /// The key of `broker` that gives the setting's default, if any.
  std::string_view limit{};
};

Json span_json(Time time) { return time == never ? Json() : Json(duration_text(time)); }
Json limit_json(std::uint64_t count) { return count == core::unlimited ? Json() : Json(count); }

const std::vector<QueueSetting>& queue_settings() {
  using Of = const QueueSettings&;
  static const std::vector<QueueSetting> settings{
      {"delivery-limit", [](Of of) { return limit_json(of.delivery_limit); }, "default_delivery_limit"},
      {"dead-letter-exchange", [](Of of) { return of.dead_letters ? Json(of.dead_letters->exchange) : Json(); }},
      {"dead-letter-routing-key",
       [](Of of) {
         return of.dead_letters && of.dead_letters->routing_key ? Json(*of.dead_letters->routing_key) : Json();
       }},
      {"dead-letter-strategy", [](Of of) { return Json(of.at_least_once ? "at-least-once" : "at-most-once"); }},
      {"max-length", [](Of of) { return limit_json(of.max_length); }},
      {"max-length-bytes", [](Of of) { return limit_json(of.max_bytes); }},
      {"overflow",
       [](Of of) {
         return Json(
             std::array{"drop-head", "reject-publish", "reject-publish-dlx"}.at(static_cast<std::size_t>(of.overflow)));
       }},
      {"message-ttl", [](Of of) { return span_json(of.message_ttl); }},
      {"expires", [](Of of) { return span_json(of.expires); }},
      {"consumer-timeout", [](Of of) { return span_json(of.consumer_timeout); }, "consumer_timeout"},
      {"max-priority", [](Of of) { return of.max_priority == 0 ? Json() : Json(of.max_priority); }},
      {"single-active-consumer", [](Of of) { return Json(of.single_active_consumer); }}};
  return settings;
}

/// The operator policy and the policy that apply to an object. Either may be null.
using Winners = std::array<const core::Policy*, 2>;

Winners winners_for(const core::VirtualHost& vhost, const core::PolicyTarget& target) {
  return {vhost.policies().winner(target, true), vhost.policies().winner(target, false)};
}

/// A value that an argument or a policy asks for.
struct Claim {
  core::Value value;
  Origin origin;
  bool is_argument;
};

class TopologyRows {
 public:
  TopologyRows(Rows& rows, const Source& source, const Scenario& scenario)
      : rows_(rows), source_(source), scenario_(scenario), topology_(scenario.topology) {
    for (const DocumentNode* document : {&source.document(), source.definitions()}) {
      for (const std::string list : {"exchanges", "queues", "policies", "parameters"}) {
        const DocumentNode* entries = document != nullptr ? document->find(list) : nullptr;
        for (std::size_t index = 0; entries != nullptr && index < entries->items.size(); ++index) {
          const DocumentNode& entry = entries->items[index];
          entries_[{list, qualified_name(entry.text_of("vhost", topology_.default_vhost), entry.text_of("name"))}]
              .push_back(&entry);
        }
      }
    }
    for (const Topology::Policy& policy : topology_.policies) {
      policies_[{policy.vhost, policy.declaration.name, policy.declaration.is_operator_policy}] = &policy;
    }
  }

  void add(const Topology::Exchange& exchange, const core::VirtualHost& vhost) {
    const auto& declared = exchange.declaration;
    const Path owner{"exchanges", qualified_name(exchange.vhost, declared.exchange)};
    add_key(owner, "type", declared.type);
    add_key(owner, "auto_delete", declared.auto_delete);
    add_key(owner, "internal", declared.internal);
    const std::vector<Claim> claims = claims_on(owner, "alternate-exchange", "alternate-exchange", declared.arguments,
                                                vhost, winners_for(vhost, {declared.exchange, std::nullopt}));
    rows_.add(owner, "alternate-exchange", claims.empty() ? Json() : json_of(claims.front().value),
              claims.empty() ? Origin{"default"} : claims.front().origin);
    for (const auto& [name, value] : declared.arguments) {
      if (name != "alternate-exchange") {
        rows_.add(owner, to_string(Path{name}), json_of(value), origin_of(owner, "arguments", name));
      }
    }
  }

  void add(const Topology::Queue& written, const core::VirtualHost& vhost) {
    const core::Queue& queue = *vhost.find_queue(written.declaration.queue);
    const core::Table& arguments = written.declaration.arguments;
    const Path owner{"queues", qualified_name(written.vhost, queue.name())};
    const bool is_quorum = queue.type() == core::QueueType::quorum;
    const bool follows_vhost =
        !arguments.contains("x-queue-type") && topology_.default_queue_types.contains(vhost.name());
    const std::vector<std::string>& plain_vhosts = topology_.vhosts_with_node_default;
    const bool follows_node =
        follows_vhost && std::find(plain_vhosts.begin(), plain_vhosts.end(), vhost.name()) != plain_vhosts.end();
    rows_.add(owner, "type",
              is_quorum                                  ? "quorum"
              : queue.type() == core::QueueType::classic ? "classic"
                                                         : "stream",
              follows_node ? origin_of_limit(rows_, source_, scenario_, "default_queue_type")
              : follows_vhost || !written.type_after_import.empty()
                  ? Origin{"definitions", source_.definitions_path().string()}
                  : origin_of(owner, "arguments", "x-queue-type"),
              !written.is_modelled ? "not modelled"
              : follows_node       ? "the node's default type"
              : follows_vhost      ? "the vhost's default type"
                                   : "");
    add_key(owner, "durable", written.declaration.durable);
    add_key(owner, "auto_delete", written.declaration.auto_delete);
    if (written.backlog.messages > 0) {
      rows_.add(owner, "backlog", written.backlog.messages, rows_.origin_of(written.where));
    }
    const Winners winners = winners_for(vhost, vhost.policy_target(queue.name(), queue.type()));
    std::set<std::string> shown{"x-queue-type"};
    for (const QueueSetting& setting : queue_settings()) {
      const std::string argument = std::string("x-") + setting.name;
      shown.insert(argument);
      const std::vector<Claim> claims = claims_on(owner, argument, setting.name, arguments, vhost, winners);
      if (claims.empty() && !is_quorum && argument == "x-delivery-limit") {
        rows_.add(owner, setting.name, Json(), {"default"}, "only quorum queues have one");
      } else {
        add_setting(owner, queue, setting, claims);
      }
    }
    for (const auto& [name, value] : arguments) {
      if (!shown.contains(name)) {
        rows_.add(owner, to_string(Path{name}), json_of(value), origin_of(owner, "arguments", name));
      }
    }
  }

  void add(const Topology::Binding& binding, std::size_t index) {
    const core::method::Bind& bind = binding.declaration;
    Json value = object_of({{"source", qualified_name(binding.vhost, bind.source)},
                            {bind.to_exchange ? "exchange" : "queue", bind.destination},
                            {"routing_key", bind.routing_key}});
    if (!bind.arguments.empty()) {
      value["arguments"] = json_of({bind.arguments});
    }
    rows_.add({"bindings"}, fmt::format("[{}]", index), std::move(value), rows_.origin_of(binding.where));
  }

  void add(const Topology::Policy& written) {
    const core::Policy& policy = written.declaration;
    const Path owner{policy.is_operator_policy ? "operator_policies" : "policies",
                     qualified_name(written.vhost, policy.name)};
    for (const char* key : {"pattern", "apply-to", "priority"}) {
      if (const DocumentNode* given = written_key(owner, key)) {
        rows_.add(owner, key, *given);
      }
    }
    for (const auto& [name, value] : policy.definition) {
      rows_.add(owner, to_string(Path{"definition", name}), json_of(value), origin_in(written, name));
    }
  }

  /// The URIs are shown only as the vhosts that they lead to.
  void add(const ShovelSpec& shovel) {
    const Path owner{"parameters", qualified_name(shovel.vhost, shovel.name)};
    const auto add_value = [&](const std::string& key, Json value, const char* old_key = "") {
      const Origin origin = origin_of(owner, "value", key);
      const bool is_old = origin.kind == "default" && *old_key != 0;
      rows_.add(owner, "value." + key, std::move(value), is_old ? origin_of(owner, "value", old_key) : origin);
    };
    for (const auto& [prefix, end] :
         {std::pair<std::string, const ShovelSpec::End&>{"src-", shovel.source}, {"dest-", shovel.destination}}) {
      add_value(prefix + "uri", "vhost '" + end.vhost + "' of this broker");
      for (const auto& [key, name] :
           {std::pair{"queue", end.queue}, {"exchange", end.exchange}, {"exchange-key", end.routing_key}}) {
        if (name) {
          add_value(prefix + key, *name);
        }
      }
    }
    add_value("ack-mode", name_of(shovel.ack_mode));
    add_value("src-prefetch-count", shovel.prefetch, "prefetch-count");
    add_value("reconnect-delay", shovel.reconnect_delay / second);
    add_value("src-delete-after",
              !shovel.delete_after                              ? Json("never")
              : shovel.delete_after == ShovelSpec::queue_length ? Json("queue-length")
                                                                : Json(*shovel.delete_after),
              "delete-after");
    add_key(owner, "node", shovel.node.empty() ? "node1" : shovel.node);
    add_key(owner, "start", duration_text(shovel.start));
  }

 private:
  /// Finds the key in the scenario's entry, or else in the imported entry.
  [[nodiscard]] const DocumentNode* written_key(const Path& owner, std::string_view key) const {
    if (const auto found = entries_.find(owner); found != entries_.end()) {
      for (const DocumentNode* entry : found->second) {
        if (const DocumentNode* given = entry->find(key)) {
          return given;
        }
      }
    }
    return nullptr;
  }

  [[nodiscard]] Origin origin_of(const Path& owner, std::string_view key, std::string_view inner = {}) const {
    const DocumentNode* given = written_key(owner, key);
    given = given != nullptr && !inner.empty() ? given->find(inner) : given;
    return given != nullptr ? rows_.origin_of(given->where) : Origin{"default"};
  }

  [[nodiscard]] Origin origin_in(const Topology::Policy& policy, const std::string& key) const {
    const Origin own =
        origin_of({"policies", qualified_name(policy.vhost, policy.declaration.name)}, "definition", key);
    return policy.declaration.is_operator_policy || own.kind == "default" ? rows_.origin_of(policy.where) : own;
  }

  void add_key(const Path& owner, const char* key, Json value) {
    rows_.add(owner, key, std::move(value), origin_of(owner, key));
  }

  /// The argument's claim comes first, then the operator policy's, then the policy's.
  [[nodiscard]] std::vector<Claim> claims_on(const Path& owner, const std::string& argument, const std::string& key,
                                             const core::Table& arguments, const core::VirtualHost& vhost,
                                             const Winners& winners) const {
    std::vector<Claim> claims;
    if (const core::Value* value = core::find(arguments, argument)) {
      claims.push_back({*value, origin_of(owner, "arguments", argument), true});
    }
    for (const core::Policy* policy : winners) {
      if (const core::Value* value = policy != nullptr ? core::find(policy->definition, key) : nullptr) {
        const bool is_operator = policy->is_operator_policy;
        const Origin origin = origin_in(*policies_.at({vhost.name(), policy->name, is_operator}), key);
        claims.push_back(
            {*value,
             {"policy", fmt::format("'{}'{}, {}", policy->name, is_operator ? " (operator)" : "", origin.where)},
             false});
      }
    }
    return claims;
  }

  /// The broker's own rules say which claim won: the one that alone would give the same value.
  void add_setting(const Path& owner, const core::Queue& queue, const QueueSetting& setting,
                   const std::vector<Claim>& claims) {
    const Json value = setting.value(queue.settings());
    const std::string argument = std::string("x-") + setting.name;
    std::optional<Origin> origin;
    std::string remarks;
    for (const Claim& claim : claims) {
      core::Table arguments = queue.declaration().arguments;
      core::Table policy = queue.policy();
      arguments.erase(argument);
      policy.erase(setting.name);
      (claim.is_argument ? arguments[argument] : policy[setting.name]) = claim.value;
      const Json alone = setting.value(resolve_settings(queue.type(), arguments, policy, scenario_.broker.limits()));
      const bool is_ignored = claim.value.as<std::string>() != nullptr && json_of(claim.value) != alone;
      if (!origin && alone == value && !is_ignored) {
        origin = claim.origin;
      } else if (alone != value || is_ignored) {
        remarks += fmt::format("{}{} from {}{} has no effect", remarks.empty() ? "" : "; ",
                               core::to_string(claim.value), claim.is_argument ? "" : "policy ", claim.origin.where);
      }
    }
    if (!origin) {
      origin = setting.limit.empty() ? Origin{"default"} : origin_of_limit(rows_, source_, scenario_, setting.limit);
    }
    if (argument == "x-delivery-limit" && !value.is_null() && !queue.settings().nacks_count) {
      remarks += fmt::format("{}a nack does not count towards it", remarks.empty() ? "" : "; ");
    }
    rows_.add(owner, setting.name, value, *origin, remarks);
  }

  Rows& rows_;
  const Source& source_;
  const Scenario& scenario_;
  const Topology& topology_;
  std::map<Path, std::vector<const DocumentNode*>> entries_;
  std::map<std::tuple<std::string, std::string, bool>, const Topology::Policy*> policies_;
};

}  // namespace

void add_topology(Rows& rows, const Source& source, const Scenario& scenario, const core::Broker& broker) {
  const Topology& topology = scenario.topology;
  TopologyRows table(rows, source, scenario);
  for (const Topology::Exchange& exchange : topology.exchanges) {
    table.add(exchange, broker.vhosts().at(exchange.vhost));
  }
  for (const Topology::Queue& queue : topology.queues) {
    table.add(queue, broker.vhosts().at(queue.vhost));
  }
  for (std::size_t index = 0; index < topology.bindings.size(); ++index) {
    table.add(topology.bindings[index], index);
  }
  for (const Topology::Policy& policy : topology.policies) {
    table.add(policy);
  }
  for (const ShovelSpec& shovel : topology.shovels) {
    if (shovel.is_modelled) {
      table.add(shovel);
    }
  }
}

}  // namespace brokersim::presets
