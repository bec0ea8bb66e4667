#pragma once

#include "sim/jobs/wire/calls.hpp"
#include "sim/jobs/wire/fields.hpp"

namespace brokersim::wire {

/// rabbitmq-c does not know these two.
inline constexpr MethodId update_secret = 0x000A'0046;
inline constexpr MethodId update_secret_ok = 0x000A'0047;

/// The code of an error for which RabbitMQ closes the socket without a word.
inline constexpr core::ReplyCode unspoken = core::ReplyCode::none;

/// Reads the payload of a method frame, which must hold an id. What cannot be read, or is not for a client to send, is
/// a `Refusal`.
Call decode_method(std::string_view payload, Pool& pool);

}  // namespace brokersim::wire
