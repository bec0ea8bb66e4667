#include "sim/jobs/audit/excerpt.hpp"

#include <algorithm>
#include <array>

#include "core/queue/arguments.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/policy_keys.hpp"

namespace brokersim::audit {
namespace {

/// Removes the names that the broker ignores, since a scenario refuses them.
template <typename Names>
core::Table only_known(core::Table table, const Names& names) {
  std::erase_if(table,
                [&](const auto& entry) { return std::find(names.begin(), names.end(), entry.first) == names.end(); });
  return table;
}

std::string arguments_text(const core::Table& arguments) {
  return arguments.empty() ? "" : ", arguments: " + yaml::flow({arguments});
}

std::string section(const std::string& name, const std::set<std::string>& entries) {
  std::string text = entries.empty() ? "" : name + ":\n";
  for (const std::string& entry : entries) {
    text += "  - {" + entry + "}\n";
  }
  return text;
}

class Excerpt {
 public:
  Excerpt(const Survey& survey, const Experiment& experiment)
      : survey_(survey), vhost_(survey.vhost()), experiment_(experiment) {}

  std::string write() {
    gather(experiment_.message, experiment_.queue);
    for (const Probe& probe : experiment_.other_routes) {
      gather(probe, nullptr);
    }
    while (!letters_.empty()) {
      const Probe letter = std::move(letters_.back());
      letters_.pop_back();
      gather(letter, nullptr);
    }
    for (const core::Policy* policy : experiment_.other_policies) {
      add(*policy);
    }
    for (const std::string& name : experiment_.new_exchanges) {
      exchanges_.insert("name: " + yaml::quote(name));
    }
    for (const std::string& name : experiment_.new_queues) {
      queues_.insert("name: " + yaml::quote(name));
    }
    if (!experiment_.shovel.empty()) {
      parameters_.insert(experiment_.shovel);
    }
    return section("exchanges", exchanges_) + section("queues", queues_) + section("bindings", bindings_) +
           section("policies", policies_) + section("parameters", parameters_);
  }

 private:
  void gather(const Probe& probe, const core::Queue* only) {
    if (only == nullptr && !gathered_.emplace(probe.exchange, probe.key, probe.headers).second) {
      return;
    }
    for (const core::Queue* queue : only != nullptr ? Queues{only} : survey_.route(probe)) {
      if (add(*queue) && queue->settings().dead_letters) {
        letters_.push_back(dead_letter_of(*queue, probe));
      }
    }
    const core::Content content(probe.exchange, probe.key, properties_of(probe));
    std::set<std::string> seen;
    for (std::vector<std::string> open{probe.exchange}; !open.empty();) {
      const core::Exchange* exchange = vhost_.find_exchange(open.back());
      open.pop_back();
      if (exchange != nullptr && seen.insert(exchange->name()).second && add(*exchange)) {
        gather_bindings(*exchange, content, only, open);
      }
    }
  }

  void gather_bindings(const core::Exchange& exchange, const core::Content& content, const core::Queue* only,
                       std::vector<std::string>& open) {
    const std::vector<const core::Binding*> matches = exchange.match(content);
    for (const core::Binding* binding : matches) {
      if (binding->to_exchange) {
        open.push_back(binding->destination);
      }
      if (binding->to_exchange || only == nullptr || binding->destination == only->name()) {
        add(exchange, *binding);
      }
    }
    if (!matches.empty()) {
      return;
    }
    if (exchange.alternate()) {
      open.push_back(*exchange.alternate());
    }
    // A few of the bindings that do not match are included, to show the reader why none does.
    constexpr std::size_t most_examples = 10;
    std::for_each_n(exchange.bindings().begin(), std::min(exchange.bindings().size(), most_examples),
                    [&](const core::Binding& binding) { add(exchange, binding); });
  }

  /// These return whether a scenario can declare the exchange or queue.
  bool add(const core::Exchange& exchange) {
    if (exchange.matching() == core::Matching::unmodelled) {
      return false;
    }
    const core::method::ExchangeDeclare& declared = exchange.declaration();
    if (!declared.exchange.empty() && !declared.exchange.starts_with("amq.")) {
      constexpr std::array known{"alternate-exchange", "x-delayed-type", "hash-header", "hash-property"};
      // The publisher stands in for whatever feeds an internal exchange.
      const bool is_internal = declared.internal && declared.exchange != experiment_.message.exchange;
      exchanges_.insert("name: " + yaml::quote(declared.exchange) + ", type: " + declared.type +
                        (declared.durable ? "" : ", durable: false") + (is_internal ? ", internal: true" : "") +
                        arguments_text(only_known(declared.arguments, known)));
    }
    if (!declared.exchange.empty()) {
      add_policies({declared.exchange, std::nullopt});
    }
    return true;
  }

  bool add(const core::Queue& queue) {
    if (survey_.written(queue) == nullptr) {
      return false;
    }
    const core::method::QueueDeclare& declared = queue.declaration();
    core::Table arguments = only_known(declared.arguments, core::known_queue_arguments());
    if (queue.type() == core::QueueType::classic) {
      arguments.erase("x-queue-type");
    }
    if (const auto changes = experiment_.changed_arguments.find(queue.name());
        changes != experiment_.changed_arguments.end()) {
      for (const auto& [name, value] : changes->second) {
        arguments[name] = value;
      }
    }
    queues_.insert("name: " + yaml::quote(queue.name()) + (declared.durable ? "" : ", durable: false") +
                   (declared.auto_delete ? ", auto_delete: true" : "") + arguments_text(arguments));
    add_policies({queue.name(), queue.type()});
    return true;
  }

  void add(const core::Exchange& source, const core::Binding& binding) {
    if (binding.to_exchange ? add(*vhost_.find_exchange(binding.destination))
                            : add(*vhost_.find_queue(binding.destination))) {
      bindings_.insert("source: " + yaml::quote(source.name()) + ", destination: " + yaml::quote(binding.destination) +
                       (binding.to_exchange ? ", destination_type: exchange" : "") +
                       ", routing_key: " + yaml::quote(binding.key) + arguments_text(binding.arguments));
    }
  }

  void add_policies(const core::PolicyTarget& target) {
    for (const core::Policy* policy : vhost_.policies().aiming_at(target)) {
      add(*policy);
    }
  }

  void add(const core::Policy& policy) {
    const std::string body =
        "pattern: " + yaml::quote(policy.pattern.source()) +
        ", apply-to: " + policy_scope_names.at(static_cast<std::size_t>(policy.scope)) +
        ", priority: " + std::to_string(policy.priority + (&policy == experiment_.favoured_policy ? 1 : 0)) +
        ", definition: " + yaml::flow({only_known(policy.definition, known_policy_keys())});
    if (policy.is_operator_policy) {
      parameters_.insert("name: " + yaml::quote(policy.name) + ", component: operator_policy, value: {" + body + "}");
    } else {
      policies_.insert("name: " + yaml::quote(policy.name) + ", " + body);
    }
  }

  const Survey& survey_;
  const core::VirtualHost& vhost_;
  const Experiment& experiment_;
  std::vector<Probe> letters_;
  std::set<std::tuple<std::string, std::string, core::Table>> gathered_;
  std::set<std::string> exchanges_;
  std::set<std::string> queues_;
  std::set<std::string> bindings_;
  std::set<std::string> policies_;
  std::set<std::string> parameters_;
};

}  // namespace

std::string excerpt_for(const Survey& survey, const Experiment& experiment) {
  return Excerpt(experiment.survey != nullptr ? *experiment.survey : survey, experiment).write();
}

}  // namespace brokersim::audit
