#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/amqp/content.hpp"

/// How a message on the wire is matched with a mark, and with other messages.
namespace brokersim::test {

/// Its `message_id` and its `correlation_id`, as far as it has them.
std::vector<std::string> ids_of(const core::Content& content);

/// Whether the id is one of the message's own, or stands as a whole word in its body or its headers.
bool mentions(const core::Content& content, const std::string& id);

/// A bare number may stand in a message by chance, so it identifies nothing unless it is expected.
bool is_distinctive(std::string_view id);

}  // namespace brokersim::test
