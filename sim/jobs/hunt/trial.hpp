#pragma once

#include <map>
#include <vector>

#include "sim/scenario/scenario.hpp"

namespace brokersim::hunt {

/// The messages of each publisher, by its name.
using Counts = std::map<std::string, std::uint64_t>;

std::uint64_t total_of(const Counts& counts);
/// Limits each publisher's count to `most`.
Counts capped(Counts counts, std::uint64_t most);

/// All that a hunt changes in a scenario.
struct Trial {
  /// Each fault strikes once, at a fixed time.
  std::vector<FaultSpec> faults;
  /// Empty for the load as it is written.
  Counts counts;
  Time duration = 0;

  /// When the last fault that heals is over.
  [[nodiscard]] Time healed_at() const;
  /// Moves all faults alike, so that the first strikes at `time`.
  void start_at(Time time);
};

/// The scenario that runs the trial.
Scenario scenario_for(Scenario base, const Trial& trial);

/// Like `scenario_for`, but gives a document. `written` is what `source` says, and `expectations` replace its own.
Source source_for(const Source& source, const Scenario& written, const Trial& trial,
                  const std::vector<Expectation>& expectations);

/// These give the faults and the expectations as a scenario writes them.
DocumentNode faults_node(const std::vector<FaultSpec>& faults);
DocumentNode expect_node(const std::vector<Expectation>& expectations);

/// Puts the entry into the mapping in place of any with the same key, and returns it. Unlike Source::set, this does not
/// search the document, which would take long for each of a thousand clients.
DocumentNode& put(DocumentNode& map, DocumentNode entry);
DocumentNode entry(std::string key, std::string text, bool is_name = false);

/// Writes the time exactly, in the largest unit that divides it.
std::string time_text(Time time);
Time whole_seconds(Time time);
/// The first whole microsecond after `time`.
inline Time just_after(Time time) { return (time / microsecond + 1) * microsecond; }

}  // namespace brokersim::hunt
