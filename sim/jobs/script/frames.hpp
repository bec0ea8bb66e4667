#pragma once

#include <optional>
#include <string>

#include "core/amqp/frame.hpp"
#include "core/amqp/value.hpp"

/// Frames as scripts show them: tables with the key `method`.
namespace brokersim {

core::Table table_of(const core::Frame& frame);

/// Where two answers to a step differ in a way that RabbitMQ guarantees; nothing if they agree.
/// Order counts only among the frames of one consumer, and among a channel's other frames.
std::optional<std::string> first_difference(const core::List& expected, const core::List& actual);

/// One line for a frame or a step: its `name_key` first, and no field that is false, zero or empty.
std::string describe(const core::Table& fields, const std::string& name_key);

}  // namespace brokersim
