#include "sim/scenario/presets/spring_applications.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "sim/formats/input/scalars.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/presets/spring_files.hpp"
#include "sim/scenario/presets/spring_loading.hpp"
#include "sim/scenario/presets/stream_choice.hpp"
#include "sim/scenario/presets/stream_topology.hpp"

namespace brokersim::spring {
namespace {

Launch launch_of(const DocumentNode& client, int boot_version, const Source& source) {
  const std::string file = client.text_of("spring_config");
  Launch launch{.file = file, .boot_version = boot_version, .read = [&source, file](const std::string& name) {
                  const DocumentNode* member = source.spring_family(file).find(name);
                  return member != nullptr ? documents_in(*member) : std::vector<Document>{};
                }};
  if (const DocumentNode* profiles = client.find("spring_profiles")) {
    launch.profiles = split_list(profiles->text);
    for (const DocumentNode& profile : profiles->items) {
      launch.profiles->push_back(read_text(profile));
    }
  }
  if (const DocumentNode* variables = client.find("spring_variables")) {
    if (variables->kind != DocumentNode::Kind::map) {
      throw variables->error("spring_variables: expected a mapping such as {PREFETCH: 10}");
    }
    for (const DocumentNode& variable : variables->items) {
      launch.variables.push_back({variable.key, read_text(variable), variable.where});
    }
  }
  return launch;
}

std::string identity_of(const Launch& launch) {
  std::string identity = fmt::format("{}\n{}\n{}\n{}", launch.file, launch.boot_version, launch.profiles.has_value(),
                                     fmt::join(launch.profiles.value_or(std::vector<std::string>{}), ","));
  for (const Property& variable : launch.variables) {
    identity += fmt::format("\n{}={}:{}", variable.name, variable.value.size(), variable.value);
  }
  return identity;
}

/// The scenario's bindings are left out, because they may name what only a binder declares.
Topology written_objects(const Source& source) {
  DocumentNode document = source.document();
  std::erase_if(document.items, [](const DocumentNode& item) { return item.key == "bindings"; });
  return read_topology(source.definitions(), &document);
}

}  // namespace

bool is_launch_key(const DocumentNode& item) {
  return item.key == "spring_profiles" || item.key == "spring_variables" || item.key == "spring_binding";
}

Applications::Applications(const Source& source, std::vector<std::string>& notes) : source_(source) {
  for (const bool is_consumer : {false, true}) {
    const DocumentNode* list = source.document().find(is_consumer ? "consumers" : "publishers");
    for (std::size_t index = 0; list != nullptr && list->kind == DocumentNode::Kind::list && index < list->items.size();
         ++index) {
      add(list->items[index], is_consumer, notes);
    }
  }
  for (Client& client : clients_) {
    if (client.binding && client.is_consumer) {
      client.output = output_after(*client.binding, client.application->environment, client.application->outputs);
    }
  }
  for (Client& client : clients_) {
    const auto stands_for_output = [&](const Client& other) {
      return other.binding && other.binding->name() == client.output->name() &&
             other.written->text_of("spring_config") == client.written->text_of("spring_config");
    };
    if (client.output && std::any_of(clients_.begin(), clients_.end(), stands_for_output)) {
      client.output.reset();
    }
  }
}

void Applications::add(const DocumentNode& client, bool is_consumer, std::vector<std::string>& notes) {
  const DocumentNode* file = client.find("spring_config");
  if (file == nullptr) {
    if (const auto key = std::find_if(client.items.begin(), client.items.end(), is_launch_key);
        key != client.items.end()) {
      throw key->error(key->key + " needs spring_config");
    }
    return;
  }
  const DocumentNode* preset = client.find("client");
  const std::string name = preset != nullptr ? presets::names()[formats::read_choice(*preset, presets::names())] : "";
  if (!name.starts_with("spring-boot-")) {
    throw file->error(
        "spring_config needs one of `client: spring-boot-1` to `spring-boot-4`, which read different keys");
  }
  const int version = name.back() - '0';
  const Launch launch = launch_of(client, version, source_);
  auto known = applications_.find(identity_of(launch));
  if (known == applications_.end()) {
    known = applications_.emplace(identity_of(launch), Application{load_environment(launch, notes)}).first;
    known->second.inputs = stream_bindings(known->second.environment, true);
    known->second.outputs = stream_bindings(known->second.environment, false);
  }
  Application& application = known->second;
  clients_.push_back({&client, is_consumer, version, &application,
                      binding_of(client, is_consumer, application.environment,
                                 is_consumer ? application.inputs : application.outputs)});
}

std::optional<Source> Applications::provisioned() const {
  if (std::none_of(clients_.begin(), clients_.end(), [](const Client& client) { return client.binding.has_value(); })) {
    return std::nullopt;
  }
  const Topology written = written_objects(source_);
  Provisioner provisioner(written);
  for (const Client& client : clients_) {
    for (const std::optional<StreamBinding>* each : {&client.binding, &client.output}) {
      if (!each->has_value()) {
        continue;
      }
      const StreamBinding& binding = **each;
      provisioner.provision(binding, binding.queues_for(*client.written),
                            vhost_of(binding.environment(), *client.written, written));
    }
  }
  Source::Parts parts = source_.parts();
  provisioner.add_to(parts.document);
  return Source(std::move(parts));
}

void Applications::add_rules(const DocumentNode& client, bool is_consumer, presets::Defaults& defaults) {
  const auto own = std::find_if(clients_.begin(), clients_.end(), [&](const Client& each) {
    return each.is_consumer == is_consumer && each.written->text_of("name") == client.text_of("name");
  });
  if (own == clients_.end()) {
    return;
  }
  if (!topology_) {
    const std::optional<Source> complete = provisioned();
    topology_ = read_topology(source_.definitions(), &(complete ? *complete : source_).document());
  }
  const bool has_counterpart = std::any_of(clients_.begin(), clients_.end(), [&](const Client& other) {
    return other.is_consumer != is_consumer &&
           other.written->text_of("spring_config") == client.text_of("spring_config");
  });
  const Reader reader{client,
                      source_.document(),
                      *topology_,
                      own->boot_version,
                      is_consumer,
                      has_counterpart,
                      own->binding ? &*own->binding : nullptr,
                      own->output ? &*own->output : nullptr};
  Translation(own->binding ? own->binding->environment() : own->application->environment, reader, defaults).run();
  if (!std::exchange(own->application->has_notes, true)) {
    note_stray_stream_keys(own->application->environment);
    note_unplayed_bindings(*own);
  }
}

bool Applications::is_played(const Client& reader, const std::string& binding) const {
  return std::any_of(clients_.begin(), clients_.end(), [&](const Client& each) {
    return each.written->text_of("spring_config") == reader.written->text_of("spring_config") &&
           ((each.binding && each.binding->name() == binding) || (each.output && each.output->name() == binding));
  });
}

void Applications::note_unplayed_bindings(const Client& client) const {
  for (const bool are_inputs : {true, false}) {
    for (const StreamBinding& binding : are_inputs ? client.application->inputs : client.application->outputs) {
      if (!is_played(client, binding.name())) {
        client.application->environment.note(
            binding.origin(), fmt::format("is left out, with all keys of the binding {}: no client of the "
                                          "scenario stands for it",
                                          binding.name()));
      }
    }
  }
}

}  // namespace brokersim::spring
