#include "sim/scenario/secrets.hpp"

#include <set>

#include "core/support/pattern.hpp"
#include "sim/scenario/shovel_spec.hpp"

namespace brokersim {
namespace {

void keep_only(DocumentNode& map, const std::set<std::string_view>& keys) {
  std::erase_if(map.items, [&](const DocumentNode& item) { return !keys.contains(item.key); });
}

const std::set<std::string_view>& shovel_key_names() {
  static const std::set<std::string_view> names = [] {
    ShovelSpec example;
    std::set<std::string_view> all;
    for (const Key& key : keys_of(example)) {
      all.insert(key.name);
    }
    return all;
  }();
  return names;
}

// A query can hold a password too. Everything up to the last @ is removed, because people leave passwords unescaped.
void strip_uri(std::string& text) {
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

void strip_uris(DocumentNode& node) {
  strip_uri(node.text);
  strip_uri(node.key);
  for (DocumentNode& item : node.items) {
    strip_uris(item);
  }
}

void blank_passwords(DocumentNode& node) {
  for (DocumentNode& item : node.items) {
    if (names_a_secret(item.key)) {
      item = {.kind = DocumentNode::Kind::scalar,
              .quoted = true,
              .key = item.key,
              .text = "(left out)",
              .where = item.where};
    }
    blank_passwords(item);
  }
}

void remove_credentials(DocumentNode& node) {
  strip_uris(node);
  blank_passwords(node);
}

/// Outside connection settings, only a login with a password is removed, and the text around it stays.
void strip_logins(DocumentNode& node) {
  std::string& text = node.text;
  for (std::size_t scheme = text.find("://"); scheme != std::string::npos; scheme = text.find("://", scheme + 1)) {
    const std::size_t login = scheme + 3;
    const std::size_t at = text.rfind('@', text.find_first_of(" \n", login));
    if (at != std::string::npos && at > login && text.find(':', login) < at) {
      text.erase(login, at + 1 - login);
    }
  }
  for (DocumentNode& item : node.items) {
    if (holds_connection_settings(item.key)) {
      remove_credentials(item);
    } else if (item.key != "programs") {
      // A program needs its own logins, and neither its command nor its environment is ever shown.
      strip_logins(item);
    }
  }
}

}  // namespace

bool names_a_secret(std::string_view key) {
  static const Pattern words("(?i)password|secret|(^|[^a-z])(pass|passwd|pwd|token)($|[=:])");
  return words.found_in(key);
}

bool holds_connection_settings(std::string_view key) { return key == "parameters" || key == "spring_variables"; }

void remove_secrets_of_scenario(DocumentNode& document) { strip_logins(document); }

DocumentNode without_secrets(DocumentNode definitions) {
  keep_only(definitions, {"rabbit_version", "rabbitmq_version", "default_queue_type", "metadata", "vhosts", "exchanges",
                          "queues", "bindings", "policies", "parameters"});
  const std::set<std::string_view> federation_keys{"uri", "exchange", "queue"};
  if (DocumentNode* parameters = definitions.find("parameters")) {
    for (DocumentNode& parameter : parameters->items) {
      if (DocumentNode* value = parameter.find("value");
          value != nullptr && parameter.text_of("component") != "operator_policy") {
        keep_only(*value, parameter.text_of("component") == "shovel" ? shovel_key_names() : federation_keys);
        blank_passwords(*value);
        value->text.clear();
      }
    }
  }
  strip_uris(definitions);
  return definitions;
}

}  // namespace brokersim
