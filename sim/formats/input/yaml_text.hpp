#pragma once

#include <string>

#include "core/amqp/value.hpp"
#include "core/support/time.hpp"

/// Pieces of a scenario that read back as they were, whatever characters a name has.
namespace brokersim::yaml {

std::string quote(const std::string& text);
/// On one line, keeping the type of each value.
std::string flow(const core::Value& value);

/// The units that a time may be written in, such as `second`.
struct Units {
  Time largest = day;
  Time smallest = millisecond;
  Time of_zero = millisecond;
};

/// In the largest unit that divides it, or else as a fraction of the smallest.
std::string span(Time time, Units units = {});

}  // namespace brokersim::yaml
