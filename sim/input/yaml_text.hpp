#pragma once

#include <string>

#include "core/amqp/value.hpp"
#include "core/support/time.hpp"

/// Pieces of a scenario that read back as they were, whatever characters a name has.
namespace brokersim::yaml {

std::string quote(const std::string& text);
/// On one line, keeping the type of each value.
std::string flow(const core::Value& value);
/// In the largest unit that divides it, down to milliseconds.
std::string span(Time time);

}  // namespace brokersim::yaml
