#pragma once

#include "core/amqp/content.hpp"
#include "sim/jobs/wire/fields.hpp"

/// The properties of a message. What the broker does not change stays as its publisher encoded it.
namespace brokersim::wire {

/// Gives nothing if the bytes cannot be read.
std::optional<core::Table> decode_properties(std::string_view encoded, Pool& pool);

/// `properties` has the names that `decode_properties` gives.
std::string encode_properties(const core::Table& properties, Pool& pool);

// The next two functions take bytes that `decode_properties` could read.
std::string with_reply_to(std::string_view encoded, std::string_view reply_to, Pool& pool);
/// The properties with the broker's own headers, without BCC, and without an expiration that has been spent.
std::string as_delivered(const core::Content& content, const core::Table& broker_headers, Pool& pool);

}  // namespace brokersim::wire
