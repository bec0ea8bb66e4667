#include "sim/scenario/queue_refusals.hpp"

#include <optional>

#include "core/amqp/error.hpp"
#include "core/queue/arguments.hpp"

namespace brokersim {
namespace {

std::optional<std::string> error_of_declaring(const core::method::QueueDeclare& declaration,
                                              const core::BrokerConfig& limits) {
  try {
    core::check_new_queue(declaration);
    core::check_for_version(declaration, nullptr, limits);
    return std::nullopt;
  } catch (const core::AmqpError& error) {
    return error.what();
  }
}

}  // namespace

std::vector<QueueRefusal> take_out_refused(core::method::QueueDeclare& declaration, const core::BrokerConfig& limits) {
  if (!error_of_declaring(declaration, limits)) {
    return {};
  }
  std::vector<QueueRefusal> refusals;
  core::method::QueueDeclare accepted{.queue = declaration.queue, .durable = true};
  const auto attempt = [&](const std::string& cause, auto change) {
    core::method::QueueDeclare trial = accepted;
    change(trial);
    if (std::optional<std::string> error = error_of_declaring(trial, limits)) {
      refusals.push_back({cause, std::move(*error)});
    } else {
      accepted = std::move(trial);
    }
  };
  const auto attempt_argument = [&](const std::string& name, const core::Value& value) {
    attempt(name, [&](auto& trial) { trial.arguments[name] = value; });
  };
  if (const auto type = declaration.arguments.extract("x-queue-type")) {
    attempt_argument(type.key(), type.mapped());
  }
  // The arguments are sorted, so a dead-letter exchange comes before the routing key that needs it.
  for (const auto& [name, value] : declaration.arguments) {
    attempt_argument(name, value);
  }
  if (declaration.auto_delete) {
    attempt("auto-delete", [](auto& trial) { trial.auto_delete = true; });
  }
  if (!declaration.durable) {
    attempt(declaration.exclusive ? "exclusive" : "non-durable", [&](auto& trial) {
      trial.durable = false;
      trial.exclusive = declaration.exclusive;
    });
  }
  declaration = std::move(accepted);
  return refusals;
}

core::method::QueueDeclare stored_declaration(const Topology& topology, const Topology::Queue& queue) {
  const auto type = topology.default_queue_types.find(queue.vhost);
  return core::completed(queue.declaration,
                         type != topology.default_queue_types.end() ? type->second : core::QueueType::classic);
}

}  // namespace brokersim
