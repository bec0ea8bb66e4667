#include "sim/scenario/traffic/import.hpp"

#include "sim/scenario/presets/defaults.hpp"
#include "sim/scenario/traffic/files.hpp"
#include "sim/scenario/traffic/measured.hpp"
#include "sim/scenario/traffic/placeholder.hpp"
#include "sim/scenario/traffic/spec.hpp"

namespace brokersim::traffic {
namespace {

/// The files were measured on the exported topology. So the scenario's changes to it must not change the load, or no
/// change would have an effect. Only the queues and exchanges that it adds count, with their bindings.
DocumentNode additions_to(const DocumentNode& definitions, const DocumentNode& document) {
  const auto is_exported = [&](const std::string& list, const DocumentNode& entry, const char* key) {
    const DocumentNode* exported = definitions.find(list);
    return exported != nullptr && std::ranges::any_of(exported->items, [&](const DocumentNode& item) {
             const std::string vhost = item.text_of("vhost", "/");
             return item.text_of("name") == entry.text_of(key) && entry.text_of("vhost", vhost) == vhost;
           });
  };
  DocumentNode additions{.kind = DocumentNode::Kind::map};
  for (const char* list : {"exchanges", "queues", "bindings"}) {
    if (const DocumentNode* written = document.find(list)) {
      std::erase_if(additions.items.emplace_back(*written).items, [&](const DocumentNode& entry) {
        return written->key == "bindings"
                   ? is_exported(entry.text_of("destination_type", "queue") + "s", entry, "destination")
                   : is_exported(list, entry, "name");
      });
    }
  }
  return additions;
}

Load load_on(const Source& source, const DocumentNode& changes, const Readings* readings) {
  const Topology topology = read_topology(source.definitions(), &changes);
  BrokerSpec broker;
  const DocumentNode* given = changes.find("broker");
  broker.version = given != nullptr ? given->text_of("version") : "";
  std::vector<std::string> notes;
  choose_version(broker, topology, notes);
  const Router router(topology, broker);
  Load load = readings != nullptr ? measured_load(router, *readings) : placeholder_load(router);
  load.default_vhost = topology.default_vhost;
  return load;
}

Load work_out(const Source& source, const DocumentNode& traffic) {
  TrafficSpec spec;
  read_keys(traffic, keys_of(spec));
  const std::optional<Source> provisioned = with_provisioned_topology(source);
  const DocumentNode& document = (provisioned ? *provisioned : source).document();
  if (spec.files.empty()) {
    return load_on(source, document, nullptr);
  }
  // A mistake in the scenario's own lists is no fault of the files.
  read_topology(source.definitions(), &document);
  std::vector<std::pair<std::string, std::string_view>> files;
  files.reserve(spec.files.size());
  for (const std::string& name : spec.files) {
    files.emplace_back(name, source.attachment(name));
  }
  try {
    const Readings readings =
        read_files(files, spec.interval ? std::optional(to_seconds(*spec.interval)) : std::nullopt);
    return load_on(source, source.definitions() != nullptr ? additions_to(*source.definitions(), document) : document,
                   &readings);
  } catch (const InputError& error) {
    throw traffic.error(std::string("traffic: ") + error.what());
  }
}

}  // namespace

const Load* Import::load_of(const Source& source) {
  const DocumentNode* traffic = source.document().find("traffic");
  if (traffic == nullptr || says_none(*traffic)) {
    return nullptr;
  }
  const std::scoped_lock lock(mutex_);
  if (!load_) {
    load_ = work_out(source, *traffic);
  }
  return &*load_;
}

}  // namespace brokersim::traffic
