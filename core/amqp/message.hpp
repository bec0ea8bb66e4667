#pragma once

#include <cstdint>

namespace brokersim::core {

class Content;

/// A copy of a message, cheap to pass around. What messages of one kind share is in their Content.
struct Message {
  const Content* content;
  std::uint32_t size;
  /// The host's name for the message. The broker only hands it back.
  std::uint32_t ticket;
};

}  // namespace brokersim::core
