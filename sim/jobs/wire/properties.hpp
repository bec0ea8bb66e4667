#pragma once

#include "core/amqp/content.hpp"
#include "sim/jobs/wire/fields.hpp"

/// The properties of a message. What the broker does not change stays as its publisher encoded it.
namespace brokersim::wire {

/// Throws core::AmqpError if the bytes cannot be read. Makes the two flags that mean nothing 0.
core::Table decode_properties(std::string& encoded, Pool& pool);

/// `properties` has the names that `decode_properties` gives.
std::string encode_properties(const core::Table& properties, Pool& pool);

// The next two functions take bytes that `decode_properties` could read.
/// Replaces a text that the properties have.
std::string with_text(std::string_view encoded, std::string_view name, std::string_view text, Pool& pool);
/// The properties with the broker's own headers, without BCC, and without an expiration that has been spent.
std::string as_delivered(const core::Content& content, const core::Table& broker_headers, Pool& pool);

}  // namespace brokersim::wire
