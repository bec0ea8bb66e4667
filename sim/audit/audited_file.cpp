#include "sim/audit/audited_file.hpp"

#include "sim/scenario/definitions.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim::audit {
namespace {

template <typename Object, typename Predicate>
std::size_t count_of(const std::vector<Object>& objects, Predicate counts) {
  return static_cast<std::size_t>(std::count_if(objects.begin(), objects.end(), counts));
}

AuditedFile read_scenario_file(Node document, const std::filesystem::path& path) {
  const Source source(std::move(document), path.parent_path(), path.stem().string());
  Scenario scenario = read_scenario(source);
  AuditedFile file{std::move(scenario.topology), {}, source.inputs(), std::move(scenario.broker)};
  file.inputs.push_back(path);
  const Topology& topology = file.topology;
  // The importer adds a queue and a binding for each shovel that reads from an exchange.
  const std::size_t inlets = count_of(topology.queues, [](const Topology::Queue& queue) {
    return !queue.is_modelled && queue.declaration.queue.starts_with("(shovel ");
  });
  file.counts = {{"exchanges", topology.exchanges.size()},
                 {"queues", topology.queues.size() - inlets},
                 {"bindings", topology.bindings.size() + topology.dangling_bindings.size() - inlets},
                 {"policies", count_of(topology.policies, [](const Topology::Policy& policy) {
                    return !policy.declaration.is_operator_policy;
                  })}};
  return file;
}

AuditedFile read_export(Node document, const std::filesystem::path& path) {
  const Node definitions = without_secrets(std::move(document));
  AuditedFile file{read_topology(&definitions, nullptr), {}, {path}};
  for (const char* name : {"exchanges", "queues", "bindings", "policies"}) {
    const Node* list = definitions.find(name);
    file.counts.emplace_back(name, list != nullptr ? list->items.size() : 0);
  }
  return file;
}

}  // namespace

AuditedFile read_audited_file(const std::filesystem::path& path, const std::string& release) {
  Node document = read_document(path);
  const auto read = looks_like_definitions(document) ? read_export : read_scenario_file;
  AuditedFile file = read(std::move(document), path);
  if (!release.empty()) {
    file.broker.version = release;
  }
  settle_version(file.broker, file.topology, file.notes);
  if (file.broker.release.version() == core::Version::v3_13) {
    file.notes.emplace_back(
        "From 4.0 on, a quorum queue that sets no delivery limit has one of 20. `--broker-version 4.2` shows what an "
        "upgrade would put at risk.");
  }
  return file;
}

}  // namespace brokersim::audit
