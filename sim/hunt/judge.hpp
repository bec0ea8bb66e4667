#pragma once

#include "sim/analysis/result.hpp"
#include "sim/hunt/trial.hpp"

namespace brokersim::hunt {

/// One distinct way in which a run broke what was expected.
struct Breach {
  enum class Kind : std::uint8_t { internal_error, lost, failed, jam, excess, shortfall };

  Kind kind{};
  /// A cause, an outcome, `stuck`, or a path in the result.
  std::string cause;
  /// The check that it failed: its path, what it wanted and what it got.
  std::string check;
  std::string expected;
  std::string actual;
  std::string meaning;
  std::string prevented_by;

  [[nodiscard]] std::pair<Kind, std::string> identity() const { return {kind, cause}; }
};

struct Verdict {
  std::vector<Breach> breaches;
  /// Its time or its steps ran out with messages still moving, or it produced none. It shows nothing either way.
  bool is_undecided = false;
  bool is_drained = false;
  bool met_a_message = false;
  /// The virtual time that it took.
  Time length = 0;
  /// For each expectation, unless it was cut short.
  std::vector<bool> passed;

  [[nodiscard]] const Breach* find(const Breach& like) const;
};

/// Runs a scenario and tells breaches from mere lateness.
class Judge {
 public:
  /// The scenario has expectations. Throws InputError for a slip in them.
  explicit Judge(const Scenario& scenario);

  /// Gives a run up after so many of its reports of progress, so that an endless retry cannot hold up the hunt.
  void limit_effort(std::uint64_t beats) { most_beats_ = beats; }

  [[nodiscard]] Verdict run(const Scenario& scenario, const Progress& beat, TraceSink* trace = nullptr) const;
  /// Of a world that has run.
  [[nodiscard]] Verdict assess(World& world) const;

 private:
  Detail detail_ = Detail::all;
  std::uint64_t most_beats_ = core::unlimited;
};

}  // namespace brokersim::hunt
