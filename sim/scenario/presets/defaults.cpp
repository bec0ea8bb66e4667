#include "sim/scenario/presets/defaults.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/presets/spring_applications.hpp"
#include "sim/scenario/rabbitmq_conf.hpp"

namespace brokersim {
namespace {

Time proposed_heartbeat(const Source& source) {
  BrokerSpec broker;
  read_keys(configured_broker(source), keys_of(broker));
  return broker.heartbeat;
}

class ClientDefaults {
 public:
  ClientDefaults(const Source& source, std::vector<std::string>& notes)
      : source_(source), notes_(notes), applications_(source, notes) {}

  void complete(DocumentNode& client, bool is_consumer) {
    const DocumentNode* preset = client.find("client");
    if (preset == nullptr) {
      return;
    }
    const std::string name = presets::names()[formats::read_choice(*preset, presets::names())];
    presets::Defaults defaults{.broker_heartbeat = proposed_heartbeat(source_)};
    applications_.add_rules(client, is_consumer, defaults);
    for (DocumentNode& rule : presets::rules_of(name, is_consumer ? "consumer" : "publisher")) {
      defaults.rules.push_back(std::move(rule));
    }
    DocumentNode result = presets::completed(client, defaults);
    std::erase_if(result.items, spring::is_launch_key);
    note_capped_wait(result, is_consumer ? "handler.retry" : "retry");
    client = std::move(result);
  }

 private:
  /// Adds a note if the scenario's first retry wait is cut short by a maximum from a preset or a Spring file.
  void note_capped_wait(const DocumentNode& client, const std::string& retry) {
    const DocumentNode* first = presets::value_at(client, retry + ".initial_interval");
    const DocumentNode* cap = presets::value_at(client, retry + ".max_interval");
    const auto is_from_spring_file = [&](const DocumentNode& value) {
      return value.where.line > 0 && value.where.source != source_.document().where.source;
    };
    if (first != nullptr && cap != nullptr && first->kind == DocumentNode::Kind::scalar &&
        !presets::is_from_preset(*first) && !is_from_spring_file(*first) &&
        (presets::is_from_preset(*cap) || is_from_spring_file(*cap)) && read_duration(*first) > read_duration(*cap)) {
      notes_.push_back(fmt::format("'{}' waits {} between attempts, not {}: max_interval, from {}, caps the first too.",
                                   client.text_of("name"), cap->text, first->text, *cap->where.source));
    }
  }

  const Source& source_;
  std::vector<std::string>& notes_;
  spring::Applications applications_;
};

/// The first client that names a connection decides its settings, and another's preset must not contradict it.
void leave_connection_to_first(DocumentNode& client, std::set<std::string>& connections) {
  if (const std::string name = client.text_of("connection"); !name.empty() && !connections.insert(name).second) {
    std::erase_if(client.items, [](const DocumentNode& item) {
      return presets::is_from_preset(item) && (item.key == "reconnect" || item.key == "heartbeat" ||
                                               item.key == "silent_heartbeats" || item.key == "heartbeat_check_margin");
    });
  }
}

DocumentNode without_bindings(const DocumentNode& document) {
  DocumentNode copy{.kind = document.kind, .where = document.where};
  for (const DocumentNode& item : document.items) {
    const bool is_left_out = item.key == "bindings" && item.kind == DocumentNode::Kind::list;
    copy.items.push_back(is_left_out ? DocumentNode{.kind = item.kind, .key = item.key, .where = item.where} : item);
  }
  return copy;
}

}  // namespace

DocumentNode with_client_defaults(const Source& source, std::vector<std::string>& notes) {
  DocumentNode document = without_bindings(source.document());
  if (DocumentNode* broker = document.find("broker")) {
    *broker = configured_broker(source);
    note_unapplied_settings(source, notes);
  }
  ClientDefaults defaults(source, notes);
  std::set<std::string> connections;
  for (const std::string_view role : {"publishers", "consumers"}) {
    DocumentNode* list = document.find(role);
    for (std::size_t index = 0; list != nullptr && list->kind == DocumentNode::Kind::list && index < list->items.size();
         ++index) {
      DocumentNode& client = list->items[index];
      defaults.complete(client, role == "consumers");
      leave_connection_to_first(client, connections);
    }
  }
  return document;
}

std::optional<Source> with_provisioned_topology(const Source& source) {
  std::vector<std::string> notes;
  return spring::Applications(source, notes).provisioned();
}

}  // namespace brokersim
