#pragma once

#include "sim/jobs/hunt/trial.hpp"
#include "sim/results/remedies/remedy.hpp"
#include "sim/results/result.hpp"

namespace brokersim::hunt {

/// One distinct objection of the verdict on a run. Lost and failed messages make one for each cause.
struct Breach {
  enum class Kind : std::uint8_t { internal_error, lost, failed, jam, excess, shortfall };
  /// What identifies breaches that are the same weakness, even if they are in different places.
  using Family = std::tuple<Kind, std::string, std::string>;

  Kind kind{};
  /// A cause, a kind of objection, or a path in the result.
  std::string cause;
  /// The check that failed: its path, the expected value and the actual value.
  std::string check;
  std::string expected;
  std::string actual;
  std::string meaning;
  std::string prevented_by;
  remedies::Patch patch;
  /// The path of the first setting of the patch, or else the words. It stays the same when the numbers change.
  std::string weakness;
  /// The queue or client that the breach is about, and the publisher of an example message. Each may be empty.
  std::string subject;
  std::string publisher;

  [[nodiscard]] auto identity() const { return std::tie(kind, cause, weakness, subject); }
  [[nodiscard]] Family family() const;
  /// Breaches with the same mark, unless it is empty, are prevented by the same settings in their own places.
  [[nodiscard]] std::string mark_of_remedy() const;
  [[nodiscard]] bool is_of(const Expectation& expectation) const;
  /// Whether a smaller load would show something else.
  [[nodiscard]] bool needs_whole_load() const { return kind == Kind::shortfall || cause == "overload"; }
};

/// Replaces the name of each client and queue with `*`.
std::string without_names(std::string_view text);

struct Verdict {
  std::vector<Breach> breaches;
  /// Why the run shows nothing either way; empty if the run is decided.
  std::string doubt;
  /// The run was given up because it took too many events.
  bool is_given_up = false;
  bool is_drained = false;
  bool met_a_message = false;
  std::uint64_t produced = 0;
  /// Whether each expectation passed; empty if the run was given up.
  std::vector<bool> passed;

  /// Finds the breach with the same identity, or gives null.
  [[nodiscard]] const Breach* find(const Breach& like) const;
  /// Like `find`, but falls back on a breach of the same family.
  [[nodiscard]] const Breach* find_related(const Breach& like) const;
};

/// Runs trials of one scenario, and takes the verdict on each apart into breaches.
class Judge {
 public:
  struct Observer {
    TraceSink* trace = nullptr;
    /// Called with the world when it has run.
    std::function<void(World&)> inspect{};
  };

  /// The scenario must have expectations. Throws InputError for a mistake in them.
  explicit Judge(Scenario base);

  [[nodiscard]] const Scenario& base() const { return base_; }
  /// Runs the trial and notes its effort. The judge then gives up any run that takes far more events for its messages,
  /// so that an endless retry cannot hold up the hunt.
  Verdict run_to_learn_effort(const Trial& trial, const Progress& beat, const Observer& observer);
  void limit_effort_like(const Judge& other) { usual_effort_ = other.usual_effort_; }

  [[nodiscard]] Verdict run(const Trial& trial, const Progress& beat, const Observer& observer) const;
  [[nodiscard]] Verdict run(const Trial& trial, const Progress& beat) const { return run(trial, beat, {}); }

 private:
  /// Effort is counted in progress reports, which come once in a fixed number of events.
  struct Effort {
    std::uint64_t beats;
    std::uint64_t messages;
  };

  [[nodiscard]] std::uint64_t most_beats_for(const Trial& trial) const;

  Scenario base_;
  Detail detail_ = Detail::all;
  std::optional<Effort> usual_effort_;
};

}  // namespace brokersim::hunt
