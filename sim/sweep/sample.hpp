#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/output/json.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

/// What a sweep keeps of one run.
struct Sample {
  /// One for each metric. NaN where the result has null.
  std::vector<double> values;
  std::string outcome;
  std::vector<std::string> failed_checks;
  std::vector<std::pair<std::string, std::uint64_t>> lost_by_cause;
  bool has_expect = false;
  bool has_faults = false;
  /// A fault never fired, or met nothing.
  bool escaped_a_fault = false;
  /// Why there is no result. The rest is then empty.
  std::string error;
  bool is_internal_error = false;
};

Json encode(const Sample& sample);
Sample decode_sample(const Json& encoded);

/// The figures that are taken from each run: the usual ones, and any paths in the result.
class Metrics {
 public:
  Metrics();

  /// Of a usual metric, or of a path, which it adds. Throws InputError.
  std::size_t index_of(const std::string& name, const std::string& origin);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// Those that were asked for by name, in that order.
  [[nodiscard]] const std::vector<std::string>& chosen() const { return chosen_; }

  /// `result` has its `expect`. Throws InputError for a path that is no number in it.
  [[nodiscard]] Sample sample(const Json& result) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> chosen_;
  std::vector<std::pair<Path, Location>> paths_;
};

/// Whether a metric counts events, so that 0 in every run calls for an upper bound.
bool is_count(const std::string& metric);

}  // namespace brokersim
