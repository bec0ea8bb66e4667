#include "sim/jobs/fix/objects.hpp"

#include "core/queue/arguments.hpp"
#include "sim/scenario/document.hpp"
#include "sim/scenario/policy_keys.hpp"
#include "sim/scenario/queue_refusals.hpp"

namespace brokersim::fix {
namespace {

constexpr std::array list_names{"exchanges", "queues", "bindings", "policies", "parameters"};

/// For each list, the entries by their identity.
using Objects = std::map<std::string, std::map<std::string, Json>>;

Json table_of(const core::Table& table) { return json_of(core::Value{table}); }

std::string key_of(const Json& entry, const std::string& default_vhost) {
  const auto text = [&](const char* key, const std::string& otherwise = "") {
    const Json value = entry.value(key, Json(otherwise));
    return value.is_string() ? value.get<std::string>() : value.dump();
  };
  Json key = Json::array({text("vhost", default_vhost), text("name"), text("component")});
  if (entry.contains("source")) {
    const Json arguments = entry.value("arguments", Json());
    // The other kind of JSON sorts its keys.
    key.push_back(Json::array({text("source"), text("destination"), text("destination_type", "queue"),
                               text("routing_key"), arguments.empty() ? "" : nlohmann::json(arguments).dump()}));
  }
  return to_text(key);
}

Json entry_of(const Topology::Exchange& exchange) {
  const core::method::ExchangeDeclare& it = exchange.declaration;
  Json entry{{"name", it.exchange},   {"vhost", exchange.vhost},       {"type", it.type},
             {"durable", it.durable}, {"auto_delete", it.auto_delete}, {"arguments", table_of(it.arguments)}};
  if (it.internal) {
    entry["internal"] = true;
  }
  return entry;
}

// The type is an argument too, because an import would otherwise choose the default of its vhost or node.
Json entry_of(const Topology::Queue& queue, const Topology& topology) {
  const core::method::QueueDeclare it = stored_declaration(topology, queue);
  return {{"name", it.queue},      {"vhost", queue.vhost},          {"type", name_of(core::queue_type_of(it))},
          {"durable", it.durable}, {"auto_delete", it.auto_delete}, {"arguments", table_of(it.arguments)}};
}

void add_shovels_of(const Version& version, std::map<std::string, Json>& parameters) {
  for (const ShovelSpec& shovel : version.scenario.topology.shovels) {
    Json value;
    for (const DocumentNode* document : {version.source.definitions(), &version.source.document()}) {
      const DocumentNode* list = document != nullptr ? document->find("parameters") : nullptr;
      for (std::size_t index = 0; list != nullptr && index < list->items.size(); ++index) {
        const DocumentNode& item = list->items[index];
        if (item.text_of("name") == shovel.name && item.text_of("vhost", shovel.vhost) == shovel.vhost &&
            item.text_of("component", "shovel") == "shovel" && item.find("value") != nullptr) {
          value = json_of(*item.find("value"));
        }
      }
    }
    const Json entry{{"name", shovel.name}, {"vhost", shovel.vhost}, {"component", "shovel"}, {"value", value}};
    parameters[key_of(entry, "")] = entry;
  }
}

/// A binding that lacks an end can be in a file, and cannot be on a broker.
Objects objects_of(const Version& version, bool is_file) {
  const Topology& topology = version.scenario.topology;
  Objects objects;
  const auto add = [&](const char* list, const Json& entry) { objects[list][key_of(entry, "")] = entry; };
  for (const Topology::Exchange& exchange : topology.exchanges) {
    add("exchanges", entry_of(exchange));
  }
  // A shovel declares the queue behind its source exchange by itself.
  const auto is_inlet = [](const std::string& queue) { return queue.starts_with("(shovel "); };
  for (const Topology::Queue& queue : topology.queues) {
    if (!is_inlet(queue.declaration.queue)) {
      Json entry = entry_of(queue, topology);
      // The live queue has a type that its file does not give it.
      if (is_file && !queue.type_after_import.empty()) {
        entry["arguments"].erase("x-queue-type");
      }
      add("queues", entry);
    }
  }
  for (const Topology::Binding& binding : topology.bindings) {
    if (!is_inlet(binding.declaration.destination)) {
      add("bindings", fix::entry_of(binding));
    }
  }
  for (std::size_t index = 0; is_file && index < topology.dangling_bindings.size(); ++index) {
    add("bindings", fix::entry_of(topology.dangling_bindings[index]));
  }
  for (const Topology::Policy& policy : topology.policies) {
    add(policy.declaration.is_operator_policy ? "parameters" : "policies", fix::entry_of(policy));
  }
  add_shovels_of(version, objects["parameters"]);
  return objects;
}

Differences compare(Objects before, Objects after) {
  Differences differences;
  for (const char* list : list_names) {
    for (auto& [key, entry] : after[list]) {
      auto old = before[list].extract(key);
      if (old.empty() || nlohmann::json(old.mapped()) != nlohmann::json(entry)) {
        differences.push_back({list, old.empty() ? Json() : std::move(old.mapped()), std::move(entry)});
      }
    }
    for (auto& [key, entry] : before[list]) {
      differences.push_back({list, std::move(entry), Json()});
    }
  }
  return differences;
}

}  // namespace

bool Difference::is_policy() const { return list == "policies" || entry().value("component", "") == "operator_policy"; }

Json entry_of(const Topology::Binding& binding) {
  const core::method::Bind& it = binding.declaration;
  return {{"source", it.source},           {"vhost", binding.vhost},
          {"destination", it.destination}, {"destination_type", it.to_exchange ? "exchange" : "queue"},
          {"routing_key", it.routing_key}, {"arguments", table_of(it.arguments)}};
}

Json entry_of(const Topology::Policy& policy) {
  const core::Policy& it = policy.declaration;
  const Json value{{"pattern", it.pattern.source()},
                   {"apply-to", policy_scope_names.at(static_cast<std::size_t>(it.scope))},
                   {"priority", it.priority},
                   {"definition", table_of(it.definition)}};
  Json entry{{"name", it.name}, {"vhost", policy.vhost}};
  entry.update(it.is_operator_policy ? Json{{"component", "operator_policy"}, {"value", value}} : value);
  return entry;
}

Differences differences_of(const Version& before, const Version& after) {
  return compare(objects_of(before, false), objects_of(after, false));
}

Json definitions_of(const Differences& differences) {
  Json definitions = Json::object();
  for (const Difference& difference : differences) {
    if (!difference.after.is_null() && (difference.list != "parameters" || difference.is_policy())) {
      definitions[difference.list].push_back(difference.after);
    }
  }
  return definitions;
}

Json export_of(const Version& before, const Version& after) {
  Objects changed;
  for (Difference& difference : compare(objects_of(before, true), objects_of(after, true))) {
    const std::string key = key_of(difference.entry(), "");
    changed[difference.list][key] = std::move(difference.after);
  }
  Json definitions = json_of(*before.source.definitions());
  for (const char* list : list_names) {
    Json entries = Json::array();
    for (const Json& entry : definitions.value(list, Json::array())) {
      const auto change = changed[list].extract(key_of(entry, before.scenario.topology.default_vhost));
      if (change.empty() ? !entry.contains("inferred") : !change.mapped().is_null()) {
        entries.push_back(change.empty() ? entry : change.mapped());
      }
    }
    for (const auto& [key, entry] : changed[list]) {
      if (!entry.is_null()) {
        entries.push_back(entry);
      }
    }
    if (!entries.empty() || definitions.contains(list)) {
      definitions[list] = std::move(entries);
    }
  }
  return definitions;
}

}  // namespace brokersim::fix
