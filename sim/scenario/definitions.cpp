#include "sim/scenario/definitions.hpp"

#include "sim/formats/input/documents.hpp"
#include "sim/scenario/live_broker.hpp"
#include "sim/scenario/other_kinds.hpp"
#include "sim/scenario/secrets.hpp"
#include "sim/scenario/wrappings.hpp"

namespace brokersim {
namespace {

bool has_any(const DocumentNode& document, std::initializer_list<std::string_view> keys) {
  return std::any_of(keys.begin(), keys.end(), [&](std::string_view key) { return document.find(key) != nullptr; });
}

bool has_keys_of_an_export(const DocumentNode& document) {
  return has_any(document, {"rabbit_version", "rabbitmq_version", "vhosts", "users"});
}

}  // namespace

bool looks_like_definitions(const DocumentNode& document) {
  const bool has_settings = has_any(document, {"broker", "network", "duration", "expect"});
  return !has_any(document, {"publishers", "programs", "consumers", "definitions", "faults"}) &&
         (!has_settings || has_keys_of_an_export(document)) &&
         has_any(document, {"users", "vhosts", "queues", "exchanges", "bindings", "policies"});
}

TopologyFile read_topology_file(const std::filesystem::path& path) {
  constexpr std::size_t telling_bytes = 65536;
  std::string text = read_file(path);
  const std::string start = text.substr(0, telling_bytes);
  std::vector<DocumentNode> documents;
  try {
    documents = parse_documents(std::move(text), path);
  } catch (const InputError&) {
    refuse_other_kinds(start, path, false);
    throw;
  }
  if (documents.size() != 1 ||
      !has_any(documents.front(), {"publishers", "programs", "faults", "queues", "exchanges", "bindings"})) {
    if (std::optional<DocumentNode> definitions = unwrap_definitions(documents)) {
      return {TopologyFile::Kind::unwrapped, std::move(*definitions)};
    }
    if (documents.size() != 1 || !looks_like_definitions(documents.front())) {
      refuse_other_kinds(start, path, true);
    }
  }
  DocumentNode document = only_document(std::move(documents), path);
  if (!looks_like_definitions(document)) {
    return {TopologyFile::Kind::scenario, std::move(document)};
  }
  return {is_json_file(path) || has_keys_of_an_export(document) ? TopologyFile::Kind::definitions
                                                                : TopologyFile::Kind::bare_lists,
          std::move(document)};
}

DocumentNode as_on_the_broker(DocumentNode definitions) {
  definitions = without_secrets(std::move(definitions));
  add_omitted_objects(definitions);
  return definitions;
}

DocumentNode read_definitions(const std::filesystem::path& path) {
  TopologyFile file = read_topology_file(path);
  if (file.kind == TopologyFile::Kind::scenario) {
    throw file.document.error(
        std::string("this is not a RabbitMQ definitions file: it has no queues, exchanges or vhosts, or it is a "
                    "scenario. ") +
        how_to_export);
  }
  return as_on_the_broker(std::move(file.document));
}

}  // namespace brokersim
