#pragma once

#include <cstdint>

#include "core/amqp/value.hpp"

namespace brokersim::core {

/// The bytes that a message's properties take in its header frame.
std::uint32_t wire_size_of(const Table& properties);

}  // namespace brokersim::core
