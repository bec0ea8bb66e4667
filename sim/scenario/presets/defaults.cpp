#include "sim/scenario/presets/defaults.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/presets/spring_files.hpp"
#include "sim/scenario/presets/spring_settings.hpp"

namespace brokersim {
namespace {

Time proposed_heartbeat(const DocumentNode& document) {
  BrokerSpec broker;
  const DocumentNode* given = document.find("broker");
  read_keys(given != nullptr ? *given : DocumentNode{}, keys_of(broker));
  return broker.heartbeat;
}

bool is_spring_launch_key(const DocumentNode& item) {
  return item.key == "spring_profiles" || item.key == "spring_variables";
}

class ClientDefaults {
 public:
  ClientDefaults(const Source& source, std::vector<std::string>& notes) : source_(source), notes_(notes) {}

  void complete(DocumentNode& client, bool is_consumer) {
    const DocumentNode* file = client.find("spring_config");
    const auto launch_key = std::find_if(client.items.begin(), client.items.end(), is_spring_launch_key);
    if (file == nullptr && launch_key != client.items.end()) {
      throw launch_key->error(launch_key->key + " needs spring_config");
    }
    const DocumentNode* preset = client.find("client");
    const std::string name = preset != nullptr ? presets::names()[formats::read_choice(*preset, presets::names())] : "";
    if (file != nullptr && !name.starts_with("spring-boot-")) {
      throw file->error("spring_config needs `client: spring-boot-3` or `spring-boot-4`, which read different keys");
    }
    if (preset == nullptr) {
      return;
    }
    presets::Defaults defaults{.broker_heartbeat = proposed_heartbeat(source_.document())};
    if (file != nullptr) {
      const spring::Environment environment(launch_of(client), notes_);
      spring::add_rules(environment,
                        {client, name.back() - '0', is_consumer,
                         is_read_by(is_consumer ? "publishers" : "consumers", file->text), vhosts()},
                        defaults);
    }
    for (DocumentNode& rule : presets::rules_of(name, is_consumer ? "consumer" : "publisher")) {
      defaults.rules.push_back(std::move(rule));
    }
    DocumentNode result = presets::completed(client, defaults);
    std::erase_if(result.items, is_spring_launch_key);
    note_capped_wait(result, is_consumer ? "handler.retry" : "retry");
    client = std::move(result);
  }

 private:
  [[nodiscard]] bool is_read_by(const char* role, const std::string& file) const {
    const DocumentNode* list = source_.document().find(role);
    return list != nullptr && std::any_of(list->items.begin(), list->items.end(), [&](const DocumentNode& client) {
             return client.text_of("spring_config") == file;
           });
  }

  const std::vector<std::string>& vhosts() {
    if (!vhosts_) {
      vhosts_ = read_topology(source_.definitions(), &source_.document()).vhost_names();
    }
    return *vhosts_;
  }

  [[nodiscard]] spring::Launch launch_of(const DocumentNode& client) const {
    const DocumentNode& file = *client.find("spring_config");
    spring::Launch launch{.file = file.text, .read = [this, &file](const std::string& name) {
                            const DocumentNode* member = source_.spring_family(file.text).find(name);
                            return member != nullptr ? spring::documents_in(*member) : std::vector<spring::Document>{};
                          }};
    if (const DocumentNode* profiles = client.find("spring_profiles")) {
      launch.profiles = spring::split_list(profiles->text);
      for (const DocumentNode& profile : profiles->items) {
        launch.profiles->push_back(read_text(profile));
      }
    }
    if (const DocumentNode* variables = client.find("spring_variables")) {
      if (variables->kind != DocumentNode::Kind::map) {
        throw variables->error("spring_variables: expected a mapping such as {PREFETCH: 10}");
      }
      for (const DocumentNode& variable : variables->items) {
        launch.variables[variable.key] = read_text(variable);
      }
    }
    return launch;
  }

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
  std::optional<std::vector<std::string>> vhosts_;
};

/// The first client that names a connection decides its settings, and another's preset must not contradict it.
void leave_connection_to_first(DocumentNode& client, std::set<std::string>& connections) {
  if (const std::string name = client.text_of("connection"); !name.empty() && !connections.insert(name).second) {
    std::erase_if(client.items, [](const DocumentNode& item) {
      return presets::is_from_preset(item) &&
             (item.key == "reconnect" || item.key == "heartbeat" || item.key == "silent_heartbeats");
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

}  // namespace brokersim
