#pragma once

#include <vector>

#include "sim/jobs/limit/quantity.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::limit {

/// The key that a search turns, in every place that its path names.
class Dial {
 public:
  /// Throws InputError if the path names no key that takes a number.
  Dial(Source source, const std::string& path, const std::string& origin);

  /// The path as the user wrote it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Quantity& quantity() const { return quantity_; }
  /// The values that the scenario has, for the places that have one.
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] std::size_t places() const { return settings_.size(); }
  /// The shape that is kept around the value, such as `poisson`; empty for a plain value.
  [[nodiscard]] std::string shape() const;

  /// The scenario with this value in every place.
  [[nodiscard]] Source at(double value) const;

 private:
  struct Setting {
    /// The items of lists are given by their index.
    Path path;
    std::optional<double> value{};
    std::string shape{};
    /// The parameters of the shape.
    std::vector<double> parameters{};
  };

  void take(Setting& setting, const DocumentNode& written) const;
  [[nodiscard]] std::string text_for(const Setting& setting, double value) const;

  Source source_;
  std::string name_;
  std::string origin_;
  Path path_;
  Quantity quantity_ = *Quantity::of_type("number");
  std::vector<Setting> settings_;
};

}  // namespace brokersim::limit
