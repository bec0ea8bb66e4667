#pragma once

#include <cstdint>

namespace brokersim::core {

class Content;

/// A copy of a message, cheap to pass around. What messages of one kind share is in their Content.
struct Message {
  const Content* content;
  std::uint32_t size;
  /// The slot of the message's record in the host's ledger. The broker only hands it back.
  std::uint32_t ticket;
};

}  // namespace brokersim::core
