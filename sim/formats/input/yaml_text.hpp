#pragma once

#include <string>

#include "core/amqp/value.hpp"
#include "core/support/time.hpp"

/// Quotes text so that it reads back from YAML unchanged, whatever characters it has.
namespace brokersim::yaml {

std::string quote(const std::string& text);
/// Writes a value as YAML on one line, keeping the type of each part.
std::string flow(const core::Value& value);

/// The units that a time may be written in, such as `second`.
struct Units {
  Time largest = day;
  Time smallest = millisecond;
  Time of_zero = millisecond;
};

/// Writes a time in the largest unit that divides it, or else as a fraction of the smallest unit.
std::string span(Time time, Units units = {});

}  // namespace brokersim::yaml
