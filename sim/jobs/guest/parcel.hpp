#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// What passes between the simulator and a Python process. `_brokersim/host.py` has the other side.
namespace brokersim::guest {

/// The last four end the process's turn.
enum class Act : std::uint8_t { connect, send, close, publish, acknowledge, identify, wait, exit, refuse, give_up };

/// The last one begins the process's turn.
enum class News : std::uint8_t {
  birth,
  scratch,
  stop_at,
  connected,
  refused,
  data,
  ended,
  reset,
  full,
  room,
  terminate,
  now
};

/// It is followed by `size` bytes.
struct [[gnu::packed]] Heading {
  std::uint8_t kind;
  std::uint32_t number;
  std::int64_t value;
  std::uint32_t size;
};

inline void append_news(std::string& parcel, News kind, std::uint32_t number = 0, std::int64_t value = 0,
                        std::string_view bytes = {}) {
  const Heading heading{static_cast<std::uint8_t>(kind), number, value, static_cast<std::uint32_t>(bytes.size())};
  parcel.append(reinterpret_cast<const char*>(&heading), sizeof heading).append(bytes);
}

}  // namespace brokersim::guest
