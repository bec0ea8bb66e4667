#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

class World;

/// What a sweep keeps of one run.
struct Sample {
  /// The verdict's first objection of one kind.
  struct Objection {
    std::string kind;
    std::string text;
    bool is_undecided = false;
  };

  /// What one fault met.
  struct Contact {
    /// The fault's kind and target.
    std::string fault;
    bool met_anything = false;
    bool caught_publishes = false;
    /// The fault never struck, or first struck after the publishers had sent their last message.
    bool was_late = false;
  };

  /// A message is counted once for each queue that it is owed to.
  struct Work {
    double processed = 0;
    double pending = 0;
  };

  /// There is one value for each metric. It is NaN where the result has null.
  std::vector<double> values;
  std::string outcome;
  /// The worst objection comes first. A run that passed has none.
  std::vector<Objection> objections;
  std::vector<std::string> failed_checks;
  std::vector<std::pair<std::string, std::uint64_t>> lost_by_cause;
  /// The meaning and the remedy of the first cause of a loss or a failure.
  std::string cause_meaning;
  std::string prevented_by;
  std::vector<Contact> contacts;
  Work work;
  bool has_expect = false;
  /// A publisher has the strategy `none`.
  bool lacks_confirms = false;
  /// Why there is no result. The other fields are then empty.
  std::string error;
  bool is_internal_error = false;

  /// Gives the value of one of the usual metrics.
  [[nodiscard]] double operator[](std::string_view metric) const;
};

Json encode(const Sample& sample);
Sample decode_sample(const Json& encoded);

/// The figures that are taken from each run: the usual ones, and any paths in the result.
class Metrics {
 public:
  Metrics();

  /// Gives the index of a usual metric or of a path, and adds the path if it is new. Throws InputError.
  std::size_t index_of(const std::string& name, const std::string& origin);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The metrics that were asked for by name, in that order.
  [[nodiscard]] const std::vector<std::string>& chosen() const { return chosen_; }

  /// The values of the paths. Throws InputError for a path that is no number in the result.
  [[nodiscard]] std::vector<double> paths_in(const Json& result) const;
  /// `result` is what `run_and_judge` gave for the world. Throws as `paths_in` does.
  [[nodiscard]] Sample sample(World& world, const Json& result) const;

 private:
  std::vector<std::string> names_;
  std::vector<std::string> chosen_;
  std::vector<std::pair<Path, Location>> paths_;
};

/// Whether a metric counts events, so that 0 in every run calls for an upper bound.
bool is_count(const std::string& metric);

}  // namespace brokersim
