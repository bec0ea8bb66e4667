#pragma once

#include <cstdint>

namespace brokersim::core {

enum class QueueType : std::uint8_t { classic, quorum, stream };

constexpr const char* name_of(QueueType type) {
  switch (type) {
    case QueueType::classic: return "classic";
    case QueueType::quorum: return "quorum";
    default: return "stream";
  }
}

}  // namespace brokersim::core
