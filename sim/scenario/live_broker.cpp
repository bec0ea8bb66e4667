#include "sim/scenario/live_broker.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/queue/arguments.hpp"
#include "sim/scenario/entry_builder.hpp"
#include "sim/scenario/release.hpp"

namespace brokersim {
namespace {

using Name = std::pair<std::string, std::string>;

Name name_in(const DocumentNode& entry, const char* key) { return {entry.text_of("vhost", "/"), entry.text_of(key)}; }

const std::vector<DocumentNode>& entries_of(const DocumentNode& definitions, const char* list) {
  static const std::vector<DocumentNode> none;
  const DocumentNode* found = definitions.find(list);
  return found != nullptr ? found->items : none;
}

/// The management API, and people, write other keys. In their files a missing exchange or queue is a mistake.
bool is_from_rabbitmqctl(const DocumentNode& definitions) {
  const auto all_have = [&](const char* list, const char* key, bool has) {
    const std::vector<DocumentNode>& entries = entries_of(definitions, list);
    return std::all_of(entries.begin(), entries.end(),
                       [&](const DocumentNode& each) { return (each.find(key) != nullptr) == has; });
  };
  return !exporting_version(definitions).empty() && !entries_of(definitions, "vhosts").empty() &&
         all_have("vhosts", "limits", true) && all_have("queues", "type", true) &&
         all_have("exchanges", "internal", false);
}

/// The routing keys that messages evidently have: dead-letter routing keys, and the keys of bindings from declared
/// exchanges, which a message keeps when it is dead-lettered.
std::set<Name> known_keys(const DocumentNode& definitions, const std::set<Name>& declared_exchanges) {
  std::set<Name> keys;
  for (const auto& [list, table, key] : {std::tuple{"queues", "arguments", "x-dead-letter-routing-key"},
                                         {"policies", "definition", "dead-letter-routing-key"}}) {
    for (const DocumentNode& entry : entries_of(definitions, list)) {
      if (const DocumentNode* settings = entry.find(table); settings != nullptr && settings->find(key) != nullptr) {
        keys.emplace(entry.text_of("vhost", "/"), settings->text_of(key));
      }
    }
  }
  for (const DocumentNode& binding : entries_of(definitions, "bindings")) {
    if (declared_exchanges.contains(name_in(binding, "source"))) {
      keys.insert(name_in(binding, "routing_key"));
    }
  }
  return keys;
}

/// Guesses an exchange's type from its bindings. Clients give a fanout's bindings keys too, which then mean nothing.
const char* likely_type(const std::vector<const DocumentNode*>& bindings, const std::set<Name>& keys_in_use) {
  const auto any = [&](auto holds) { return std::any_of(bindings.begin(), bindings.end(), holds); };
  if (any([](const DocumentNode* each) {
        return each->find("arguments") != nullptr && !each->find("arguments")->items.empty();
      })) {
    return "headers";
  }
  if (any([](const DocumentNode* each) {
        return each->text_of("routing_key").find_first_of("*#") != std::string::npos;
      })) {
    return "topic";
  }
  const bool has_several_keys = any([&](const DocumentNode* each) {
    return each->text_of("routing_key") != bindings.front()->text_of("routing_key");
  });
  const bool uses_them = any([&](const DocumentNode* each) {
    return !each->text_of("routing_key").empty() && keys_in_use.contains(name_in(*each, "routing_key"));
  });
  return has_several_keys && uses_them ? "direct" : "fanout";
}

std::set<Name> names_in(const DocumentNode& definitions, const char* list) {
  std::set<Name> names;
  for (const DocumentNode& entry : entries_of(definitions, list)) {
    names.insert(name_in(entry, "name"));
  }
  return names;
}

EntryBuilder inferred(const Name& name, const DocumentNode& binding) {
  EntryBuilder entry(binding);
  entry.text("vhost", name.first).text("name", name.second).text("inferred", "true");
  return entry;
}

std::string first_of(const std::vector<std::string>& items) {
  constexpr std::size_t most = 3;
  std::string text;
  for (std::size_t index = 0; index < std::min(items.size(), most); ++index) {
    text += (index == 0 ? "" : ", ") + items[index];
  }
  return items.size() > most ? fmt::format("{} and {} more", text, items.size() - most) : text;
}

}  // namespace

std::string exporting_version(const DocumentNode& definitions) {
  return definitions.text_of("rabbitmq_version", definitions.text_of("rabbit_version"));
}

std::string default_queue_type_in(const DocumentNode& vhost) {
  const DocumentNode* metadata = vhost.find("metadata");
  return metadata != nullptr ? metadata->text_of("default_queue_type") : "";
}

// A queue is classic if it is older than the default type of its vhost. It has another type without the argument only
// through the default of a node, which came with 3.13.3.
void keep_live_types(Topology& topology, const DocumentNode& definitions) {
  const bool knows_other_types = is_from_rabbitmqctl(definitions) && !is_older(topology.exported_by, {3, 13, 3});
  std::vector<std::string> kept;
  for (Topology::Queue& queue : topology.queues) {
    const std::string& type = queue.stated_type;
    core::Table& arguments = queue.declaration.arguments;
    if (arguments.contains("x-queue-type")) {
      // A scenario may change the type.
      queue.stated_type = queue.is_imported ? type : "";
      continue;
    }
    const auto usual = topology.default_queue_types.find(queue.vhost);
    const std::string imported = name_of(core::queue_type_of(core::completed(
        queue.declaration, usual != topology.default_queue_types.end() ? usual->second : core::QueueType::classic)));
    const bool may_be_replicated = knows_other_types && queue.declaration.durable && !queue.declaration.auto_delete;
    if (type != imported && (type == "classic" ? !topology.exported_by.empty()
                                               : may_be_replicated && (type == "quorum" || type == "stream"))) {
      arguments["x-queue-type"] = {type};
      queue.type_after_import = imported;
      kept.push_back(fmt::format("'{}' is {} and would become {}", qualified_name(queue.vhost, queue.declaration.queue),
                                 type, imported));
    }
  }
  if (!kept.empty()) {
    topology.notes.push_back(fmt::format(
        "Queues have the `type` that they have on the live broker, which an import ignores: {}.", first_of(kept)));
  }
}

void note_inferences(Topology& topology) {
  std::vector<std::string> exchanges;
  for (const Topology::Exchange& exchange : topology.exchanges) {
    if (exchange.is_inferred) {
      exchanges.push_back(fmt::format("'{}' as {}", qualified_name(exchange.vhost, exchange.declaration.exchange),
                                      exchange.declaration.type));
    }
  }
  std::vector<std::string> queues;
  for (const Topology::Queue& queue : topology.queues) {
    if (queue.is_inferred) {
      queues.push_back(fmt::format("'{}'", qualified_name(queue.vhost, queue.declaration.queue)));
    }
  }
  if (!exchanges.empty()) {
    topology.notes.push_back(fmt::format(
        "rabbitmqctl exports only the bindings of internal exchanges, so their types are guessed: {}. An import would "
        "fail on those bindings; the export of the management API is complete.",
        first_of(exchanges)));
  }
  if (!queues.empty()) {
    topology.notes.push_back(fmt::format(
        "rabbitmqctl exports only the bindings of exclusive queues, which are taken for queues that are not durable: "
        "{}. An import would fail on those bindings.",
        first_of(queues)));
  }
}

void add_omitted_objects(DocumentNode& definitions) {
  if (!is_from_rabbitmqctl(definitions)) {
    return;
  }
  const std::set<Name> exchanges = names_in(definitions, "exchanges");
  std::set<Name> queues = names_in(definitions, "queues");
  // For each omitted exchange: one binding that names it, and all bindings that have it as their source.
  std::map<Name, std::pair<const DocumentNode*, std::vector<const DocumentNode*>>> internal;
  const auto is_omitted = [&](const Name& name) {
    return !name.second.empty() && !name.second.starts_with("amq.") && !exchanges.contains(name);
  };
  std::vector<DocumentNode> exclusive;
  for (const DocumentNode& binding : entries_of(definitions, "bindings")) {
    if (const Name source = name_in(binding, "source"); is_omitted(source)) {
      internal[source].first = &binding;
      internal[source].second.push_back(&binding);
    }
    const Name destination = name_in(binding, "destination");
    const std::string kind = binding.text_of("destination_type");
    if (kind == "exchange" && is_omitted(destination)) {
      internal[destination].first = &binding;
    } else if (kind == "queue" && queues.insert(destination).second) {
      exclusive.push_back(inferred(destination, binding).text("durable", "false").node());
    }
  }
  const std::set<Name> keys = internal.empty() ? std::set<Name>{} : known_keys(definitions, exchanges);
  std::vector<DocumentNode> added;
  added.reserve(internal.size());
  for (const auto& [name, bindings] : internal) {
    added.push_back(inferred(name, *bindings.first)
                        .text("type", likely_type(bindings.second, keys))
                        .text("internal", "true")
                        .node());
  }
  std::move(added.begin(), added.end(), std::back_inserter(list_of(definitions, "exchanges")));
  std::move(exclusive.begin(), exclusive.end(), std::back_inserter(list_of(definitions, "queues")));
}

}  // namespace brokersim
