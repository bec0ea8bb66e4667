#include "sim/jobs/audit/audited_file.hpp"

#include <set>
#include <sstream>

#include "sim/jobs/audit/import_screen.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/live_broker.hpp"
#include "sim/scenario/other_kinds.hpp"
#include "sim/scenario/presets/defaults.hpp"
#include "sim/scenario/rabbitmq_conf.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/schema.hpp"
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

AuditedFile read_scenario_file(const Source& source, const std::filesystem::path& path, const std::string& release) {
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
  // The first input names the report.
  file.inputs.insert(file.inputs.begin() + (source.definitions() != nullptr ? 1 : 0), path);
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
  file.definitions = std::make_shared<const DocumentNode>(as_on_the_broker(std::move(definitions)));
  file.topology = read_topology(file.definitions.get(), nullptr);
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

Source assigned(Source source, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    source.assign(assignment, "--set");
  }
  return source;
}

void choose_rules(AuditedFile& file, const std::string& release) {
  file.notes = file.topology.notes;
  if (!release.empty()) {
    file.broker.version = release;
  }
  choose_version(file.broker, file.topology, file.notes);
}

}  // namespace

bool names_its_release(const AuditedFile& file) {
  return !file.broker.version.empty() || core::match_version(file.topology.exported_by);
}

std::string release_of(const AuditedFile& file) {
  if (!names_its_release(file)) {
    return core::name_of(core::default_version);
  }
  return file.broker.version.empty() ? file.topology.exported_by : file.broker.version;
}

Series series_of(const AuditedFile& file) {
  Series series;
  std::istringstream text(release_of(file));
  (text >> series.first).ignore() >> series.second;
  return series;
}

GivenFile::GivenFile(std::filesystem::path path, bool may_be_empty)
    : path_(std::move(path)), may_be_empty_(may_be_empty), given_(read_topology_file(path_)) {
  const auto is_there = [&](const std::string& key) { return given_.document.find(key) != nullptr; };
  if (!(may_be_empty && is_there("publishers")) && !is_there("definitions") &&
      std::none_of(topology_lists().begin(), topology_lists().end(), is_there)) {
    throw nothing_to_audit(path_);
  }
  if (given_.kind == TopologyFile::Kind::scenario) {
    source_.emplace(std::move(given_.document), path_.parent_path(), path_.stem().string());
  }
}

AuditedFile GivenFile::read(const std::string& release, const std::vector<std::string>& assignments) const {
  AuditedFile file = source_ ? read_scenario_file(assigned(*source_, assignments), path_, release)
                             : read_export(given_, path_, release);
  if (!may_be_empty_ && has_nothing_to_audit(file.topology)) {
    throw nothing_to_audit(path_);
  }
  if (!source_ && !assignments.empty()) {
    file = changed(std::move(file), assignments);
  }
  choose_rules(file, release);
  return file;
}

std::optional<AuditedFile> GivenFile::imports() const {
  if (!source_ || source_->definitions() == nullptr) {
    return std::nullopt;
  }
  AuditedFile file = read_export({TopologyFile::Kind::bare_lists, *source_->definitions()}, path_, "");
  for (const std::filesystem::path& input : source_->inputs()) {
    file.inputs.push_back(input);
  }
  choose_rules(file, "");
  return file;
}

AuditedFile GivenFile::changed(AuditedFile file, const std::vector<std::string>& assignments) const {
  const Source source = assigned(
      source_ ? *source_ : Source({.document = {.kind = DocumentNode::Kind::map}, .definitions = file.definitions}),
      assignments);
  Scenario example;
  check_key_names(source.document(), keys_of(example));
  if (source.document().find("broker") != nullptr) {
    read_changes(configured_broker(source), keys_of(file.broker));
  }
  const std::optional<Source> provisioned = with_provisioned_topology(source);
  std::vector<Topology::Refusal> refusals = std::move(file.topology.refusals);
  file.topology = read_topology(source.definitions(), &(provisioned ? *provisioned : source).document(),
                                file.broker.default_queue_type);
  file.topology.refusals = std::move(refusals);
  return file;
}

}  // namespace brokersim::audit
