#pragma once

#include <string_view>
#include <vector>

#include "core/amqp/methods.hpp"
#include "core/broker_config.hpp"
#include "core/queue/queue_type.hpp"

/// Which arguments a queue may be declared with. Every check throws AmqpError.
namespace brokersim::core {

/// Every argument that some version knows, for any queue type. The broker ignores all other arguments.
std::vector<std::string_view> known_queue_arguments();

/// The declaration as the broker stores it: with a type, and never durable if exclusive.
method::QueueDeclare completed(method::QueueDeclare declaration, QueueType default_type);

/// The next three functions take declarations that have been through `completed`.
QueueType queue_type_of(const method::QueueDeclare& declaration);
void check_new_queue(const method::QueueDeclare& declaration);
void check_redeclaration(const method::QueueDeclare& existing, const method::QueueDeclare& declaration);
/// Checks for what only some versions refuse in a client's declaration. `existing` is null for a new queue.
void check_for_version(const method::QueueDeclare& declaration, const method::QueueDeclare* existing,
                       const BrokerConfig& limits);

/// The same rules hold for a key of a policy as for the argument that it stands for.
void check_policy_value(std::string_view key, const Value& value);

void check_same(const std::string& object, std::string_view field, const Value* current, const Value* received);

}  // namespace brokersim::core
