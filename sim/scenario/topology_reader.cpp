#include <fmt/compile.h>
#include <fmt/format.h>

#include <deque>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/queue/arguments.hpp"
#include "core/support/pinned.hpp"
#include "sim/scenario/live_broker.hpp"
#include "sim/scenario/shovels.hpp"
#include "sim/scenario/size_limits.hpp"
#include "sim/scenario/topology_keys.hpp"
#include "sim/scenario/unmodelled.hpp"

namespace brokersim {
namespace {

/// The indexes of entries, by their identity.
using Places = std::unordered_map<std::string, std::size_t>;

struct Entry {
  /// Points into a document, or into the reader if an override has changed the entry.
  const DocumentNode* node;
  bool is_imported;
  bool is_removed = false;
  /// The entry is an imported one that the scenario has changed.
  bool is_override = false;
};

/// A backlog alone leaves an imported queue as the live broker has it.
bool only_fills_queue(const DocumentNode& entry) {
  return entry.find("backlog") != nullptr &&
         std::all_of(entry.items.begin(), entry.items.end(), [](const DocumentNode& item) {
           return item.key == "name" || item.key == "vhost" || item.key == "backlog";
         });
}

/// Declares the keys once for a whole list, because that costs more than reading an object.
template <typename Object>
class ObjectReader : Pinned {
 public:
  explicit ObjectReader(const std::string& default_vhost) : blank_{.vhost = default_vhost}, keys_(keys_of(object_)) {}

  Object read(const DocumentNode& node, bool is_imported) {
    object_ = blank_;
    object_.where = node.where;
    object_.is_imported = is_imported;
    object_.stated_type = node.text_of("type");
    object_.is_inferred = is_imported && node.find("inferred") != nullptr;
    // The scenario's own keys were checked before the merge. Exports carry more, which say nothing about behaviour.
    read_known_keys(node, keys_);
    return std::move(object_);
  }

 private:
  Object blank_;
  Object object_;
  Keys keys_;
};

class Reader {
 public:
  Reader(const DocumentNode* definitions, const DocumentNode* scenario)
      : definitions_(definitions), scenario_(scenario) {}

  Topology read(std::optional<core::QueueType> node_default) {
    read_vhosts();
    topology_.exchanges = read_objects<Topology::Exchange>("exchanges");
    topology_.queues = read_objects<Topology::Queue>("queues");
    topology_.policies = read_objects<Topology::Policy>("policies");
    const std::vector<DocumentNode> parameters = read_parameters();
    check_size(topology_);
    for (const std::string& vhost : node_default ? topology_.vhost_names() : std::vector<std::string>{}) {
      if (topology_.default_queue_types.try_emplace(vhost, node_default.value_or(core::QueueType::classic)).second) {
        topology_.vhosts_with_node_default.push_back(vhost);
      }
    }
    connect(read_objects<Topology::Binding>("bindings"));
    if (definitions_ != nullptr) {
      keep_live_types(topology_, *definitions_);
      note_inferences(topology_);
    }
    find_unmodelled(topology_, parameters);
    add_shovels(topology_, shovels_, listed_vhosts_);
    return std::move(topology_);
  }

 private:
  static const std::vector<DocumentNode>& list_in(const DocumentNode* document, std::string_view name) {
    static const std::vector<DocumentNode> none;
    const DocumentNode* list = document != nullptr ? document->find(name) : nullptr;
    return list != nullptr ? limited_items(*list) : none;
  }

  void read_vhosts() {
    if (definitions_ == nullptr) {
      return;
    }
    topology_.exported_by = exporting_version(*definitions_);
    topology_.default_vhost = default_vhost_of(definitions_);

    const auto read_default_type = [&](const DocumentNode& vhost, const std::string& name) {
      const std::string type = default_queue_type_in(vhost);
      if (const std::string outside = vhost.text_of("default_queue_type", type);
          outside != type && (outside == "quorum" || outside == "stream")) {
        topology_.notes.push_back(
            fmt::format("The default_queue_type {} of vhost '{}' has no effect: RabbitMQ reads it only in `metadata`.",
                        outside, name));
      }
      if (!type.empty() && type != "undefined") {
        topology_.default_queue_types[name] = core::queue_type_of({.arguments = {{"x-queue-type", {type}}}});
      }
    };
    read_default_type(*definitions_, topology_.default_vhost);
    for (const DocumentNode& vhost : list_in(definitions_, "vhosts")) {
      read_default_type(vhost, vhost.text_of("name"));
      listed_vhosts_.insert(vhost.text_of("name"));
    }
  }

  [[nodiscard]] std::string identity_of(const DocumentNode& entry, std::string_view list) const {
    const std::string vhost = entry.text_of("vhost", topology_.default_vhost);
    if (list != "bindings") {
      return qualified_name(vhost, entry.text_of("name"));
    }
    const DocumentNode* arguments = entry.find("arguments");
    const bool has_arguments = arguments != nullptr && !arguments->items.empty();
    return fmt::format(FMT_COMPILE("{} -> {} {} with key \"{}\"{}"), qualified_name(vhost, entry.text_of("source")),
                       entry.text_of("destination_type", "queue"), entry.text_of("destination"),
                       entry.text_of("routing_key"),
                       has_arguments ? " " + core::to_string(read_value(*arguments)) : "");
  }

  /// Returns the imported entries, overridden key by key by those of the scenario.
  std::vector<Entry> merge(std::string_view list, const Keys& keys) {
    std::vector<Entry> entries;
    Places places(list_in(definitions_, list).size() + list_in(scenario_, list).size());
    for (const DocumentNode& item : list_in(definitions_, list)) {
      if (item.kind != DocumentNode::Kind::map) {
        throw expected(item, "a mapping");
      }
      if (places.try_emplace(identity_of(item, list), entries.size()).second || list == "parameters") {
        entries.push_back({&item, true});
      }
    }
    for (const DocumentNode& item : list_in(scenario_, list)) {
      if (const DocumentNode* type = item.find("type"); type != nullptr && list == "queues") {
        throw type->error(
            "unknown key 'type'. The type of a queue is an argument: arguments: {x-queue-type: " + type->text + "}");
      }
      check_key_names(item, keys);
      const auto [place, is_new] = places.try_emplace(identity_of(item, list), entries.size());
      if (list != "bindings") {
        check_written_names(item, list, is_new ? nullptr : entries[place->second].node);
      }
      const DocumentNode* remove = item.find("remove");
      const bool removes = remove != nullptr && read_flag(*remove);
      if (is_new && removes) {
        throw item.error(nothing_to_remove(place->first, places));
      }
      if (is_new) {
        entries.push_back({&item, false});
      } else if (Entry& entry = entries[place->second]; entry.is_imported) {
        note_dropped_arguments(place->first, *entry.node, item);
        const bool is_unchanged = list == "queues" && only_fills_queue(item);
        entry = {&overlaid(*entry.node, item), is_unchanged, removes, !is_unchanged};
      } else if (list != "bindings") {
        throw item.error(
            fmt::format("'{}' is in {} twice; the first is on line {}", place->first, list, entry.node->where.line));
      }
    }
    return entries;
  }

  static std::string nothing_to_remove(const std::string& identity, const Places& places) {
    std::vector<std::string> others;
    for (const auto& [other, place] : places) {
      if (other != identity) {
        others.push_back(other);
      }
    }
    std::sort(others.begin(), others.end());
    return fmt::format("the definitions have no '{}' to remove. {}", identity, suggestion(identity, others));
  }

  void note_dropped_arguments(const std::string& identity, const DocumentNode& imported, const DocumentNode& changes) {
    const DocumentNode* before = imported.find("arguments");
    const DocumentNode* after = changes.find("arguments");
    if (before == nullptr || after == nullptr) {
      return;
    }
    std::string dropped;
    for (const DocumentNode& argument : before->items) {
      dropped += after->find(argument.key) != nullptr ? "" : (dropped.empty() ? "" : ", ") + argument.key;
    }
    if (!dropped.empty()) {
      topology_.notes.push_back(fmt::format(
          "The scenario's arguments for '{}' replace the imported ones, so it has no {}.", identity, dropped));
    }
  }

  const DocumentNode& overlaid(const DocumentNode& original, const DocumentNode& changes) {
    DocumentNode& base = changed_.emplace_back(original);
    base.where = changes.where;
    for (const DocumentNode& change : changes.items) {
      std::erase_if(base.items, [&](const DocumentNode& item) { return item.key == change.key; });
      base.items.push_back(change);
    }
    return base;
  }

  template <typename Object>
  std::vector<Object> read_objects(std::string_view list) {
    Object example;
    const std::vector<Entry> entries = merge(list, with_scenario_keys(keys_of(example)));
    ObjectReader<Object> reader(topology_.default_vhost);
    std::vector<Object> objects;
    objects.reserve(entries.size());
    for (const Entry& entry : entries) {
      if (entry.is_removed) {
        removed_.insert(std::string(list) + identity_of(*entry.node, list));
      } else {
        objects.push_back(reader.read(*entry.node, entry.is_imported));
      }
    }
    return objects;
  }

  /// Adds the operator policies to the topology, sets the shovels aside, and returns the other parameters.
  std::vector<DocumentNode> read_parameters() {
    ObjectReader<Topology::Policy> reader(topology_.default_vhost);
    std::vector<DocumentNode> others;
    for (const Entry& entry : merge("parameters", parameter_keys())) {
      const DocumentNode* value = entry.node->find("value");
      if (entry.is_removed) {
        continue;
      }
      if (entry.node->text_of("component") == "shovel") {
        shovels_.push_back({entry.node, entry.is_imported, !entry.is_imported && !entry.is_override});
        continue;
      }
      if (entry.node->text_of("component") != "operator_policy" || value == nullptr) {
        others.push_back(*entry.node);
        continue;
      }
      topology_.policies.push_back(reader.read(overlaid(*entry.node, *value), entry.is_imported));
      topology_.policies.back().declaration.is_operator_policy = true;
    }
    return others;
  }

  void connect(std::vector<Topology::Binding> bindings) {
    std::unordered_set<std::string> exchanges;
    std::unordered_set<std::string> queues;
    for (const std::string& vhost : topology_.vhost_names()) {
      for (const std::string& name : topology_.exchange_names(vhost)) {
        exchanges.insert(qualified_name(vhost, name));
      }
    }
    for (const Topology::Queue& queue : topology_.queues) {
      queues.insert(qualified_name(queue.vhost, queue.declaration.queue));
    }
    std::erase_if(bindings, [&](const Topology::Binding& binding) {
      const core::method::Bind& bind = binding.declaration;
      const std::string source = qualified_name(binding.vhost, bind.source);
      const std::string destination = qualified_name(binding.vhost, bind.destination);
      if (exchanges.contains(source) && (bind.to_exchange ? exchanges : queues).contains(destination) &&
          !bind.source.empty()) {
        return false;
      }
      if (!binding.is_imported) {
        throw InputError(binding.where, binding_mistake(binding, exchanges.contains(source)));
      }
      if (!removed_.contains("exchanges" + source) &&
          !removed_.contains((bind.to_exchange ? "exchanges" : "queues") + destination) && !bind.source.empty()) {
        topology_.dangling_bindings.push_back(binding);
      }
      return true;
    });
    topology_.bindings = std::move(bindings);
  }

  [[nodiscard]] std::string binding_mistake(const Topology::Binding& binding, bool source_exists) const {
    const core::method::Bind& bind = binding.declaration;
    if (bind.source.empty()) {
      return "source: the default exchange takes no bindings; it routes to the queue that the routing key names";
    }
    const std::vector<std::string> exchanges = topology_.exchange_names(binding.vhost);
    if (!source_exists || bind.to_exchange) {
      const std::string& name = source_exists ? bind.destination : bind.source;
      return fmt::format("there is no exchange '{}'. {}", name, suggestion(name, exchanges));
    }
    const bool is_exchange = std::find(exchanges.begin(), exchanges.end(), bind.destination) != exchanges.end();
    return fmt::format("there is no queue '{}'. {}", bind.destination,
                       is_exchange ? "For the exchange of that name, add destination_type: exchange."
                                   : suggestion(bind.destination, topology_.queue_names(binding.vhost)));
  }

  const DocumentNode* definitions_;
  const DocumentNode* scenario_;
  Topology topology_;
  std::deque<DocumentNode> changed_;
  std::set<std::string> removed_;
  std::set<std::string> listed_vhosts_;
  std::vector<ShovelParameter> shovels_;
};

}  // namespace

Topology read_topology(const DocumentNode* definitions, const DocumentNode* scenario,
                       std::optional<core::QueueType> node_default) {
  return Reader(definitions, scenario).read(node_default);
}

std::string default_vhost_of(const DocumentNode* definitions) {
  std::set<std::string> used;
  for (const char* name : {"exchanges", "queues"}) {
    if (const DocumentNode* list = definitions != nullptr ? definitions->find(name) : nullptr) {
      for (const DocumentNode& item : limited_items(*list)) {
        used.insert(item.text_of("vhost", "/"));
      }
    }
  }
  return used.size() == 1 ? *used.begin() : "/";
}

DocumentNode override_for(const DocumentNode& imported) {
  DocumentNode entry = imported;
  std::erase_if(entry.items, [](const DocumentNode& item) { return item.key != "name" && item.key != "vhost"; });
  return entry;
}

void inherit_settings(DocumentNode& entry, const DocumentNode* imports) {
  if (imports == nullptr) {
    return;
  }
  for (const DocumentNode& imported : imports->items) {
    const std::string vhost = imported.text_of("vhost", "/");
    if (imported.find("name") == nullptr || imported.text_of("name") != entry.text_of("name") ||
        entry.text_of("vhost", vhost) != vhost) {
      continue;
    }
    for (const char* settings : {"arguments", "definition", "value"}) {
      if (const DocumentNode* inherited = imported.find(settings);
          inherited != nullptr && !inherited->items.empty() && entry.find(settings) == nullptr) {
        entry.items.push_back(*inherited);
      }
    }
  }
}

}  // namespace brokersim
