// Changes that a live broker does not take: an import skips what exists, and a client's declaration is refused.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/queue/arguments.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/diff/topologies.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule needs_new_queue{
    "needs-new-queue", "An import leaves a live queue as it is, and a client that declares it anew is refused."};
constexpr Rule needs_new_exchange{
    "needs-new-exchange", "An import leaves a live exchange as it is, and a client that declares it anew is refused."};

/// A declaration as one table.
template <typename Declaration>
core::Table properties_in(const Declaration& declared) {
  core::Table table = declared.arguments;
  table["durable"] = {declared.durable};
  table["auto_delete"] = {declared.auto_delete};
  return table;
}

/// For each key whose value differs, words such as `durable from true to false`.
std::map<std::string, std::string> changed_keys(const Both<core::Table>& tables) {
  const auto text_of = [](const core::Value* value) { return value != nullptr ? core::to_string(*value) : "none"; };
  std::map<std::string, std::string> changed;
  for (const bool is_after : {false, true}) {
    for (const auto& [key, value] : tables.on(is_after)) {
      if (const core::Value* other = core::find(tables.on(!is_after), key); other == nullptr || *other != value) {
        changed[key] = fmt::format("{} from {} to {}", key, text_of(core::find(tables.before, key)),
                                   text_of(core::find(tables.after, key)));
      }
    }
  }
  return changed;
}

/// The old topology, with a step that declares an object as one side has it.
template <typename Declaration>
std::vector<audit::Experiment> redeclare(audit::Experiment plan, const std::string& start,
                                         const Declaration& declared) {
  plan.changes.push_back(fmt::format("{{at: 100ms, {}, durable: {}, auto_delete: {}, arguments: {}}}}}", start,
                                     declared.durable, declared.auto_delete, yaml::flow({declared.arguments})));
  plan.tell("The broker has the old one, and it is declared as the file has it.");
  return {plan.expect({"lost"}, "{min: 0}").expect({"unmodelled"}, "{min: 0}").expect({"processed"}, "{min: 0}")};
}

bool would_refuse(Both<const core::Queue*> queue) {
  try {
    core::check_redeclaration(queue.before->declaration(), queue.after->declaration());
    return false;
  } catch (const core::AmqpError&) {
    return true;
  }
}

void compare_declaration(const Vhost& vhost, Both<const core::Queue*> queue, Changes& changes) {
  if (!would_refuse(queue) || vhost.surveys.after->written(*queue.after) == nullptr) {
    return;
  }
  const std::string& name = queue.before->name();
  const core::VirtualHost& later = queue.after->vhost();
  const core::Table policy = later.policies().definition_for(later.policy_target(name, queue.before->type()));
  const auto wanted = texts_of(queue.after->settings());
  const auto live = texts_of(core::resolve_settings(queue.before->type(), queue.before->declaration().arguments, policy,
                                                    vhost.surveys.after->broker().limits()));
  const bool is_refused = std::ranges::any_of(vhost.surveys.after->topology().refusals, [&](const auto& refusal) {
    return refusal.vhost == vhost.name() && refusal.object == name;
  });
  std::vector<std::string> unmet;
  for (const auto& [key, text] :
       changed_keys({properties_in(queue.before->declaration()), properties_in(queue.after->declaration())})) {
    // An argument that has only moved to a policy, or that states a default, leaves the live queue right as it is.
    const std::string setting = key.starts_with("x-") ? key.substr(2) : key;
    const core::Value* old_argument = core::find(queue.before->declaration().arguments, key);
    // The import's screen takes a refused argument off, and `import-refused` reports it.
    if (is_refused && !queue.after->declaration().arguments.contains(key)) {
      continue;
    }
    const bool has_moved = old_argument != nullptr && !queue.after->declaration().arguments.contains(key) &&
                           policy.contains(setting) && policy.at(setting) == *old_argument;
    if (wanted.contains(setting) ? wanted.at(setting) != live.at(setting) : !has_moved) {
      unmet.push_back(text);
    }
  }
  if (unmet.empty() && is_refused) {
    return;
  }
  if (unmet.empty()) {
    changes.differences.push_back(
        fmt::format("queue '{}' has other arguments with the same effect; the live queue keeps its own, and clients "
                    "must go on declaring those",
                    qualified_name(vhost.name(), name)));
    return;
  }
  const auto planner = [&vhost, queue](bool is_after) {
    core::method::QueueDeclare declared = queue.on(is_after)->declaration();
    std::erase_if(declared.arguments, [](const auto& argument) {
      return std::ranges::count(core::known_queue_arguments(), argument.first) == 0;
    });
    return redeclare(vhost.publish_to(false, declared.queue), "declare_queue: {name: " + yaml::quote(declared.queue),
                     declared);
  };
  changes.regressions.push_back({&needs_new_queue, vhost.name(), name, "",
                                 fmt::format("queue '{}' changes {}", name, fmt::join(unmet, ", ")),
                                 vhost.place_of_queue(name), planner});
}

void compare_declaration(const Vhost& vhost, Both<const core::Exchange*> exchange, Changes& changes) {
  const auto properties_of = [](const core::Exchange* each) {
    core::Table table = properties_in(each->declaration());
    // Other arguments mean nothing to the broker.
    std::erase_if(table, [](const auto& entry) {
      static const std::set<std::string> known{"durable",        "auto_delete", "alternate-exchange",
                                               "x-delayed-type", "hash-header", "hash-property"};
      return !known.contains(entry.first);
    });
    table["type"] = {each->declaration().type};
    table["internal"] = {each->declaration().internal};
    return table;
  };
  const std::string& name = exchange.before->name();
  core::Exchange live(exchange.before->declaration());
  live.apply_policy(vhost.surveys.after->vhost().policies().definition_for({name, std::nullopt}));
  std::vector<std::string> unmet;
  for (const auto& [key, text] : changed_keys({properties_of(exchange.before), properties_of(exchange.after)})) {
    if (key != "alternate-exchange" || live.alternate() != exchange.after->alternate()) {
      unmet.push_back(text);
    }
  }
  if (unmet.empty()) {
    return;
  }
  const auto planner = [&vhost, exchange, properties_of](bool is_after) {
    core::method::ExchangeDeclare declared = exchange.on(is_after)->declaration();
    std::erase_if(declared.arguments, [known = properties_of(exchange.on(is_after))](const auto& entry) {
      return !known.contains(entry.first);
    });
    audit::Experiment plan = vhost.publish_to(false, "");
    plan.other_routes.push_back({declared.exchange, ""});
    plan.message.key = plan.new_queues.emplace_back("example");
    return redeclare(plan,
                     fmt::format("declare_exchange: {{name: {}, type: {}, internal: {}", yaml::quote(declared.exchange),
                                 yaml::quote(declared.type), declared.internal),
                     declared);
  };
  changes.regressions.push_back({&needs_new_exchange, vhost.name(), name, "",
                                 fmt::format("exchange '{}' changes {}", name, fmt::join(unmet, ", ")),
                                 vhost.place_of_exchange(name), planner});
}

}  // namespace

void compare_declarations(const Vhost& vhost, Changes& changes) {
  for (const Both<const core::Queue*>& queue : vhost.kept_queues()) {
    compare_declaration(vhost, queue, changes);
  }
  for (const auto& [name, before] : vhost.exchanges.before) {
    const auto after = vhost.exchanges.after.find(name);
    if (after != vhost.exchanges.after.end() && !before->is_inferred && !after->second->is_inferred) {
      compare_declaration(vhost,
                          Both<const core::Exchange*>{vhost.surveys.before->vhost().find_exchange(name),
                                                      vhost.surveys.after->vhost().find_exchange(name)},
                          changes);
    }
  }
}

}  // namespace brokersim::diff
