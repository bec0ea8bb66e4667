#include "sim/scenario/definitions.hpp"

#include <set>

#include "sim/input/scalars.hpp"

namespace brokersim {
namespace {

void keep_only(Node& map, const std::set<std::string_view>& keys) {
  std::erase_if(map.items, [&](const Node& item) { return !keys.contains(item.key); });
}

// A query can hold a password too. Everything up to the last @ goes, because people leave passwords unescaped.
void remove_credentials(std::string& text) {
  const std::size_t scheme = text.find("://");
  if (scheme == std::string::npos) {
    return;
  }
  const std::size_t host = scheme + 3;
  if (const std::size_t at = text.rfind('@'); at != std::string::npos && at >= host) {
    text.erase(host, at + 1 - host);
  }
  text.erase(std::min(text.find('?', host), text.size()));
}

void remove_credentials(Node& node) {
  remove_credentials(node.text);
  remove_credentials(node.key);
  for (Node& item : node.items) {
    remove_credentials(item);
  }
}

}  // namespace

bool looks_like_definitions(const Node& document) {
  const auto has_any = [&](std::initializer_list<std::string_view> keys) {
    return std::any_of(keys.begin(), keys.end(), [&](std::string_view key) { return document.find(key) != nullptr; });
  };
  return !has_any({"publishers", "consumers", "definitions", "faults"}) &&
         has_any(
             {"rabbit_version", "rabbitmq_version", "users", "vhosts", "queues", "exchanges", "bindings", "policies"});
}

Node without_secrets(Node definitions) {
  keep_only(definitions, {"rabbit_version", "rabbitmq_version", "default_queue_type", "metadata", "vhosts", "exchanges",
                          "queues", "bindings", "policies", "parameters"});
  if (Node* parameters = definitions.find("parameters")) {
    for (Node& parameter : parameters->items) {
      if (Node* value = parameter.find("value");
          value != nullptr && parameter.text_of("component") != "operator_policy") {
        keep_only(*value, {"src-uri", "dest-uri", "src-queue", "src-exchange", "src-exchange-key"});
        value->text.clear();
      }
    }
  }
  remove_credentials(definitions);
  return definitions;
}

Node read_definitions(const std::filesystem::path& path) {
  Node document = read_document(path);
  if (!looks_like_definitions(document)) {
    throw document.error(
        "this is not a RabbitMQ definitions file: it has no queues, exchanges or vhosts, or it is a scenario");
  }
  return without_secrets(std::move(document));
}

}  // namespace brokersim
