#pragma once

#include <map>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace brokersim::hunt {

/// The messages of each publisher, by its name.
using Counts = std::map<std::string, std::uint64_t>;

std::uint64_t total_of(const Counts& counts);
/// With no more than this for any publisher.
Counts capped(Counts counts, std::uint64_t most);

/// All that a hunt changes in a scenario.
struct Trial {
  /// Each strikes once, at a fixed time.
  std::vector<FaultSpec> faults;
  /// Empty for the load as it is written.
  Counts counts;
  Time duration = 0;

  /// When the last fault that heals is over.
  [[nodiscard]] Time healed_at() const;
  /// Moves all faults alike, so that the first strikes then.
  void start_at(Time time);
};

/// The scenario that runs the trial.
Scenario scenario_for(Scenario base, const Trial& trial);

/// The same as a document. `written` is what `source` says, and `expectations` replace its own.
Source source_for(const Source& source, const Scenario& written, const Trial& trial,
                  const std::vector<Expectation>& expectations);

/// As a scenario lists them.
DocumentNode faults_node(const std::vector<FaultSpec>& faults);
DocumentNode expect_node(const std::vector<Expectation>& expectations);

/// Gives a mapping this entry in place of any with its key, and returns it. Unlike Source::set, it does not search the
/// document, which for each of a thousand clients would take long.
DocumentNode& put(DocumentNode& map, DocumentNode entry);
DocumentNode entry(std::string key, std::string text, bool is_name = false);

/// Exact, in the largest unit that divides it.
std::string time_text(Time time);
Time whole_seconds(Time time);
/// The first whole microsecond after it.
inline Time just_after(Time time) { return (time / microsecond + 1) * microsecond; }

}  // namespace brokersim::hunt
