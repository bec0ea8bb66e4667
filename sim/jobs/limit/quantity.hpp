#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/formats/input/document_node.hpp"

namespace brokersim::limit {

/// The place of a value among those that a search may try. Whole numbers are their own rungs. Other values are round
/// numbers at most 1% apart, with 0 on rung 0.
using Rung = std::int64_t;

/// A kind of number that a key takes. Its values are in seconds, in bytes, or per second.
class Quantity {
 public:
  /// Gives nothing for a type of the JSON Schema that is no number.
  static std::optional<Quantity> of_type(const std::string& type);

  [[nodiscard]] const char* name() const;
  [[nodiscard]] bool is_whole() const { return kind_ == Kind::integer; }
  /// Where a search begins if the scenario has no value.
  [[nodiscard]] double usual_value() const;

  /// Throws InputError.
  [[nodiscard]] double read(const DocumentNode& node) const;
  /// The value as a scenario writes it.
  [[nodiscard]] std::string text_of(double value) const;

  [[nodiscard]] double value_on(Rung rung) const;
  [[nodiscard]] Rung rung_near(double value) const;

 private:
  enum class Kind : std::uint8_t { integer, number, fraction, time, size, rate, bandwidth };

  explicit Quantity(Kind kind) : kind_(kind) {}

  /// The power of ten on rung 1.
  [[nodiscard]] int least_exponent() const { return kind_ == Kind::size ? 0 : -6; }

  Kind kind_;
};

}  // namespace brokersim::limit
