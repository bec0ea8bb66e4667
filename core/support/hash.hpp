#pragma once

#include <cstdint>
#include <string_view>

/// Hashes that are the same on every platform, which std::hash is not.
namespace brokersim {

/// SplitMix64's output function, over `state` stepped `step` + 1 times.
constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t step) {
  std::uint64_t bits = state + (step + 1) * 0x9E37'79B9'7F4A'7C15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xBF58'476D'1CE4'E5B9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94D0'49BB'1331'11EBULL;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = 0;
  for (const char letter : text) {
    hash = mix(hash, static_cast<unsigned char>(letter));
  }
  return hash;
}

/// Maps a hash to a number strictly between 0 and 1.
constexpr double to_open_unit(std::uint64_t hash) { return (static_cast<double>(hash >> 12U) + 0.5) * 0x1p-52; }

}  // namespace brokersim
