#pragma once

#include <string>
#include <vector>

#include "sim/scenario/source.hpp"

namespace brokersim {

inline constexpr std::size_t most_runs = 1'000'000;

/// A path in the scenario, and the values that it takes.
struct Axis {
  std::string name;
  std::vector<DocumentNode> values;
  Location where;
};

/// Parses `PATH=A,B,C`. A comma inside quotes or brackets belongs to its value. Throws InputError.
Axis parse_axis(const std::string& text, const std::string& origin);

/// Every combination of the values of some axes, numbered so that the last axis changes fastest.
class Grid {
 public:
  /// Throws InputError.
  explicit Grid(std::vector<Axis> axes);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const DocumentNode& value(std::size_t cell, std::size_t axis) const;
  [[nodiscard]] Source source_of(Source source, std::size_t cell) const;

 private:
  std::vector<Axis> axes_;
  std::vector<Path> paths_;
  std::size_t size_ = 1;
};

}  // namespace brokersim
