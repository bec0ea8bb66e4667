#include "sim/jobs/audit/audited_file.hpp"

#include <set>

#include "sim/jobs/audit/import_screen.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/live_broker.hpp"
#include "sim/scenario/other_kinds.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/wrappings.hpp"

namespace brokersim::audit {
namespace {

template <typename Object, typename Predicate>
std::size_t count_of(const std::vector<Object>& objects, Predicate counts) {
  return static_cast<std::size_t>(std::count_if(objects.begin(), objects.end(), counts));
}

Release release_for(const DocumentNode& definitions, const std::string& asked) {
  const std::string exported = exporting_version(definitions);
  return Release(asked.empty() && core::match_version(exported) ? exported : asked);
}

/// Screens the entries that the scenario imports unchanged. Its reader has checked the forms of values already.
std::vector<Topology::Refusal> refusals_of_imports(const Source& source, const std::string& release) {
  DocumentNode definitions = *source.definitions();
  for (DocumentNode& list : definitions.items) {
    std::set<std::string> changed;
    if (const DocumentNode* changes = source.document().find(list.key)) {
      for (const DocumentNode& change : changes->items) {
        changed.insert(change.text_of("name"));
      }
    }
    std::erase_if(list.items, [&](const DocumentNode& entry) {
      return entry.find("inferred") != nullptr ||
             (entry.find("name") != nullptr && changed.contains(entry.text_of("name")));
    });
  }
  return screen_import(definitions, {release_for(definitions, release), definitions.find("vhosts") != nullptr});
}

AuditedFile read_scenario_file(DocumentNode document, const std::filesystem::path& path, const std::string& release) {
  const Source source(std::move(document), path.parent_path(), path.stem().string());
  Scenario scenario = read_scenario(source);
  if (source.definitions() != nullptr) {
    scenario.topology.refusals = refusals_of_imports(source, release.empty() ? scenario.broker.version : release);
  }
  // The metadata store that was chosen by default may not suit the release that is asked for.
  if (const DocumentNode* broker = source.document().find("broker");
      broker == nullptr || broker->find("metadata_store") == nullptr) {
    scenario.broker.has_khepri.reset();
  }
  AuditedFile file{std::move(scenario.topology), {}, source.inputs(), std::move(scenario.broker)};
  file.inputs.push_back(path);
  const Topology& topology = file.topology;
  // The importer adds a queue and a binding for each shovel that reads from an exchange.
  const std::size_t inlets = count_of(topology.queues, [](const Topology::Queue& queue) {
    return queue.is_inferred && queue.declaration.queue.starts_with("(shovel ");
  });
  file.counts = {{"exchanges", topology.exchanges.size()},
                 {"queues", topology.queues.size() - inlets},
                 {"bindings", topology.bindings.size() + topology.dangling_bindings.size() - inlets},
                 {"policies", count_of(topology.policies, [](const Topology::Policy& policy) {
                    return !policy.declaration.is_operator_policy;
                  })}};
  return file;
}

AuditedFile read_export(TopologyFile given, const std::filesystem::path& path, const std::string& release) {
  DocumentNode& definitions = given.document;
  AuditedFile file{{}, {}, {path}};
  for (const char* name : {"exchanges", "queues", "bindings", "policies"}) {
    const DocumentNode* list = definitions.find(name);
    file.counts.emplace_back(name, list != nullptr ? list->items.size() : 0);
  }
  std::vector<Topology::Refusal> refusals =
      screen_import(definitions, {release_for(definitions, release), given.kind != TopologyFile::Kind::bare_lists});
  definitions = as_on_the_broker(std::move(definitions));
  file.topology = read_topology(&definitions, nullptr);
  file.topology.refusals = std::move(refusals);
  return file;
}

bool has_nothing_to_audit(const Topology& topology) {
  const auto is_built_in = [](const Topology::Exchange& exchange) {
    return exchange.declaration.exchange.empty() || exchange.declaration.exchange.starts_with("amq.");
  };
  return topology.queues.empty() && topology.bindings.empty() && topology.dangling_bindings.empty() &&
         topology.policies.empty() && topology.refusals.empty() &&
         std::all_of(topology.exchanges.begin(), topology.exchanges.end(), is_built_in);
}

InputError nothing_to_audit(const std::filesystem::path& path) {
  return InputError(path.string() + " has no queues, exchanges, bindings or policies, so there is nothing to audit. " +
                    how_to_export);
}

}  // namespace

AuditedFile read_audited_file(const std::filesystem::path& path, const std::string& release) {
  TopologyFile given = read_topology_file(path);
  const auto is_there = [&](const std::string& key) { return given.document.find(key) != nullptr; };
  if (!is_there("definitions") && std::none_of(topology_lists().begin(), topology_lists().end(), is_there)) {
    throw nothing_to_audit(path);
  }
  AuditedFile file = given.kind == TopologyFile::Kind::scenario
                         ? read_scenario_file(std::move(given.document), path, release)
                         : read_export(std::move(given), path, release);
  if (has_nothing_to_audit(file.topology)) {
    throw nothing_to_audit(path);
  }
  file.notes = file.topology.notes;
  if (!release.empty()) {
    file.broker.version = release;
  }
  choose_version(file.broker, file.topology, file.notes);
  if (file.broker.release.version() == core::Version::v3_13) {
    file.notes.emplace_back(
        "From 4.0 on, a quorum queue that sets no delivery limit has one of 20. `--broker-version 4.2` shows what an "
        "upgrade would put at risk.");
  }
  return file;
}

}  // namespace brokersim::audit
