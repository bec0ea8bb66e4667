#pragma once

#include <cstdint>
#include <string_view>

#include "core/support/hash.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// The identity of a random draw. Draws are hashes, not a stream, so that a change in one part of a scenario does not
/// shift the draws of the rest.
class Dice {
 public:
  explicit constexpr Dice(std::uint64_t seed) : bits_(seed) {}

  [[nodiscard]] constexpr Dice with(std::uint64_t part) const { return Dice(mix(bits_, part)); }
  [[nodiscard]] constexpr Dice with(std::string_view part) const { return with(hash_text(part)); }
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  /// Returns a number strictly between 0 and 1.
  [[nodiscard]] constexpr double unit() const { return to_open_unit(bits_); }

 private:
  std::uint64_t bits_;
};

/// A time or a size that may be random. Draws lie between 0 and `limit`.
struct Distribution {
  enum class Kind : std::uint8_t { constant, exponential, uniform, normal, lognormal };

  Kind kind = Kind::constant;
  /// The value, mean, minimum or median.
  std::int64_t center = 0;
  /// The maximum, standard deviation or sigma.
  double spread = 0;
  std::int64_t limit = longest_span;

  [[nodiscard]] bool is_constant() const { return kind == Kind::constant; }
  [[nodiscard]] double mean() const;
  [[nodiscard]] std::int64_t draw(Dice dice) const { return is_constant() ? center : sample(dice); }

  /// `dice()` is called only if the value is random, because even a hash costs time.
  template <typename MakeDice>
  [[nodiscard]] std::int64_t draw_with(MakeDice dice) const {
    return is_constant() ? center : sample(dice());
  }

 private:
  [[nodiscard, gnu::noinline]] std::int64_t sample(Dice dice) const;
};

/// Whether the value is written as a random time or size.
bool is_distribution(const DocumentNode& node);

namespace formats {

Format<Distribution> random_time();
Format<Distribution> positive_random_time();
/// A random time whose average has the lower bound of `period`.
Format<Distribution> random_period();
Format<Distribution> random_size();

}  // namespace formats
}  // namespace brokersim
