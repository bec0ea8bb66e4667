#pragma once

#include <string_view>

namespace brokersim::wire {

/// Behind each consumer of this name stands a queue that goes when the consumer does. Its name starts with this one.
inline constexpr std::string_view direct_reply_to = "amq.rabbitmq.reply-to";

/// Whether the name has the form of such a queue's. The queue may have gone.
bool is_reply_queue(std::string_view name);

}  // namespace brokersim::wire
