#include "sim/scenario/definitions.hpp"

#include "sim/input/scalars.hpp"

namespace brokersim {

bool looks_like_definitions(const Node& document) {
  const auto has_any = [&](std::initializer_list<std::string_view> keys) {
    return std::any_of(keys.begin(), keys.end(), [&](std::string_view key) { return document.find(key) != nullptr; });
  };
  return !has_any({"publishers", "consumers", "definitions", "faults"}) &&
         has_any(
             {"rabbit_version", "rabbitmq_version", "users", "vhosts", "queues", "exchanges", "bindings", "policies"});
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
