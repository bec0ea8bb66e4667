#include "sim/jobs/show/show.hpp"

#include <fmt/format.h>

#include "core/version.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/show/show_rows.hpp"
#include "sim/scenario/presets/defaults.hpp"
#include "sim/scenario/presets/rules.hpp"
#include "sim/scenario/schema.hpp"
#include "sim/scenario/traffic/expansion.hpp"
#include "sim/world/world.hpp"

namespace brokersim {
namespace presets {
namespace {

/// Goes through the schema, and takes each value from the document or else from the key's default.
class Showing {
 public:
  Showing(const Source& source, const Scenario& scenario)
      : traffic_(source.document().find("traffic")),
        source_(traffic::written_out(source)),
        scenario_(scenario),
        rows_(source_) {}

  Json run(const core::Broker& broker) {
    std::vector<std::string> notes;
    const DocumentNode document = with_client_defaults(source_, notes);
    Scenario example;
    const Keys topology = topology_keys();
    derive_settings();
    for (const Key& key : keys_of(example)) {
      const DocumentNode* given = document.find(key.name);
      if (key.name == topology.front().name) {
        add_topology(rows_, with_provisioned_topology(source_).value_or(source_), scenario_, broker);
      }
      if (std::any_of(topology.begin(), topology.end(), [&](const Key& each) { return each.name == key.name; })) {
        continue;
      }
      if (key.name == "traffic") {
        if (is_turned_on(traffic_)) {
          add_keys({"traffic"}, "", key.children(), traffic_);
        }
      } else if (key.name == "changes") {
        add_changes(key, given);
      } else if (key.type == "list" && key.children) {
        add_items(key, given);
      } else if (key.children) {
        add_keys({std::string(key.name)}, "", key.children(), given);
      } else if (key.name == "expect" && given != nullptr) {
        for (const DocumentNode& item : given->items) {
          rows_.add({"expect"}, item.key, item);
        }
      } else {
        add_keys({}, "", {key}, &document);
      }
    }
    return rows_.take();
  }

 private:
  struct Derived {
    Json value;
    Origin origin{"default"};
  };

  /// Works out the defaults that depend on other keys.
  void derive_settings() {
    derived_[{{}, "name"}] = {scenario_.name};
    derived_[{{}, "duration"}] = {duration_text(scenario_.duration)};
    const std::string version = name_of(scenario_.broker.release.version());
    const DocumentNode* export_version = nullptr;
    if (const DocumentNode* definitions = source_.definitions()) {
      export_version = definitions->find("rabbitmq_version");
      export_version = export_version != nullptr ? export_version : definitions->find("rabbit_version");
    }
    const bool follows_export = export_version != nullptr && core::match_version(export_version->text);
    derived_[{{"broker"}, "version"}] = {version,
                                         follows_export ? rows_.origin_of(export_version->where) : Origin{"default"}};
    const core::BrokerConfig limits = scenario_.broker.limits();
    for (const auto& [key, value] :
         std::map<std::string, Json>{{"consumer_timeout", duration_text(limits.consumer_timeout)},
                                     {"channel_tick_interval", duration_text(limits.channel_tick_interval)},
                                     {"dead_letter_retry_interval", duration_text(limits.dead_letter_retry_interval)},
                                     {"max_message_size", limits.max_message_size},
                                     {"default_delivery_limit", limits.default_delivery_limit}}) {
      derived_[{{"broker"}, key}] = {value, {"version", version}};
    }
    for (const PublisherSpec& publisher : scenario_.publishers) {
      derive_client({"publishers", publisher.name}, publisher);
    }
    for (const ConsumerSpec& consumer : scenario_.consumers) {
      if (consumer.shovel) {
        continue;
      }
      const Path owner{"consumers", consumer.name};
      derive_client(owner, consumer);
      derived_[{owner, "handler.on_failure"}] = {
          consumer.settles_after_handler() ? Json(name_of(consumer.ending_of(consumer.handler).action)) : Json()};
    }
    for (std::size_t index = 0; index < scenario_.faults.size(); ++index) {
      const FaultSpec& fault = scenario_.faults[index];
      const Time downtime = fault.downtime.center;
      derived_[{{"faults", fault.name.empty() ? std::to_string(index) : fault.name}, "for"}] = {
          downtime == forever ? "forever" : duration_text(downtime)};
    }
  }

  void derive_client(const Path& owner, const ClientSpec& client) {
    const ClientSpec& first =
        client.connection.empty() ? client : *connections_.try_emplace(client.connection, &client).first->second;
    const Origin origin = &first == &client ? Origin{"default"} : Origin{"connection", first.name};
    derived_[{owner, "vhost"}] = {client.vhost};
    derived_[{owner, "heartbeat"}] = {duration_text(first.heartbeat.value_or(scenario_.broker.heartbeat)), origin};
    derived_[{owner, "silent_heartbeats"}] = {first.silent_heartbeats, origin};
    derived_[{owner, "reconnect"}] = {first.reconnects, origin};
  }

  void add_items(const Key& key, const DocumentNode* list) {
    Keys keys = key.children();
    // Spring variables may be secrets, and the settings that they change have rows of their own.
    std::erase_if(keys, [](const Key& each) { return each.name == "spring_variables"; });
    for (std::size_t index = 0; list != nullptr && index < list->items.size(); ++index) {
      const DocumentNode& item = list->items[index];
      const Path owner{std::string(key.name), item.text_of("name", std::to_string(index))};
      add_keys(owner, "", keys, &item);
      const DocumentNode& written = source_.document().find(key.name)->items[index];
      for (const char* name : {"spring_profiles", "spring_binding"}) {
        if (const DocumentNode* given = written.find(name)) {
          rows_.add(owner, name, *given);
        }
      }
    }
  }

  /// A step has only the keys that it is written with, and the defaults of its action.
  void add_changes(const Key& key, const DocumentNode* list) {
    for (std::size_t index = 0; list != nullptr && index < list->items.size(); ++index) {
      const DocumentNode& item = list->items[index];
      const Path owner{"changes", item.text_of("name", std::to_string(index))};
      for (const Key& each : key.children()) {
        if (const DocumentNode* given = item.find(each.name);
            given != nullptr && given->kind == DocumentNode::Kind::map) {
          add_keys(owner, given->key + ".", each.children(), given);
        } else if (given != nullptr) {
          rows_.add(owner, given->key, given->text, rows_.origin_of(given->where));
        }
      }
    }
  }

  void add_keys(const Path& owner, const std::string& section, const Keys& keys, const DocumentNode* mapping) {
    for (const Key& key : keys) {
      const DocumentNode* given = mapping != nullptr ? mapping->find(key.name) : nullptr;
      const std::string name = section + std::string(key.name);
      const auto derived = derived_.find({owner, name});
      if (key.name == "classes" && given != nullptr) {
        add_classes(owner, *given);
      } else if (key.children && (given != nullptr ? is_turned_on(given) : key.fallback != unset)) {
        add_keys(owner, name + ".", key.children(), given);
      } else if (given != nullptr && key.name == "version") {
        // The version stays text, since as a number 3.10 would lose its 0.
        rows_.add(owner, name, given->text, rows_.origin_of(given->where));
      } else if (given != nullptr) {
        rows_.add(owner, name, *given);
      } else if (derived != derived_.end()) {
        rows_.add(owner, name, derived->second.value, derived->second.origin);
      } else if (key.fallback != unset) {
        rows_.add(owner, name,
                  json_of(read_value({.kind = DocumentNode::Kind::scalar, .text = std::string(key.fallback)})),
                  {"default"});
      } else {
        rows_.add(owner, name, Json(), {"default"}, meaning_of_absence(key));
      }
    }
  }

  /// Adds only the values that each class changes.
  void add_classes(const Path& owner, const DocumentNode& classes) {
    for (const DocumentNode& item : classes.items) {
      const std::string prefix = to_string(Path{"classes", item.text_of("name")}) + ".";
      for (const DocumentNode& value : item.items) {
        if (value.key == "retry" && value.kind == DocumentNode::Kind::map) {
          for (const DocumentNode& inner : value.items) {
            rows_.add(owner, prefix + "retry." + inner.key, inner);
          }
        } else {
          rows_.add(owner, prefix + value.key, value);
        }
      }
    }
  }

  static std::string meaning_of_absence(const Key& key) {
    std::string meaning(key.help.absence);
    std::erase(meaning, '`');
    return meaning == "none" ? "" : meaning;
  }

  const DocumentNode* traffic_;
  Source source_;
  const Scenario& scenario_;
  Rows rows_;
  std::map<std::pair<Path, std::string>, Derived> derived_;
  std::map<std::string, const ClientSpec*> connections_;
};

}  // namespace
}  // namespace presets

Json show(const Source& source) {
  const Scenario scenario = read_scenario(source);
  World world(scenario);
  std::vector<std::string> notes = scenario.notes;
  notes.insert(notes.end(), scenario.topology.notes.begin(), scenario.topology.notes.end());
  return object_of({{"format_version", format_version},
                    {"scenario", scenario.name},
                    {"settings", presets::Showing(source, scenario).run(world.cluster().broker())},
                    {"notes", notes}});
}

}  // namespace brokersim
