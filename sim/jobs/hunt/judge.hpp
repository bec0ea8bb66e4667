#pragma once

#include "sim/jobs/hunt/trial.hpp"
#include "sim/results/result.hpp"

namespace brokersim::hunt {

/// One distinct objection of the verdict on a run. Lost and failed messages make one for each cause.
struct Breach {
  enum class Kind : std::uint8_t { internal_error, lost, failed, jam, excess, shortfall };
  /// What breaches have in common that are one weakness, if in different places.
  using Family = std::tuple<Kind, std::string, std::string>;

  Kind kind{};
  /// A cause, a kind of objection, or a path in the result.
  std::string cause;
  /// The check that it failed: its path, what it wanted and what it got.
  std::string check;
  std::string expected;
  std::string actual;
  std::string meaning;
  std::string prevented_by;
  /// The queue or client that it is about, and the publisher of an example. Each may be empty.
  std::string subject;
  std::string publisher;

  [[nodiscard]] auto identity() const { return std::tie(kind, cause, prevented_by, subject); }
  [[nodiscard]] Family family() const;
  [[nodiscard]] bool is_of(const Expectation& expectation) const;
  /// Whether a smaller load would show something else.
  [[nodiscard]] bool needs_whole_load() const { return kind == Kind::shortfall || cause == "overload"; }
};

/// With `*` for the name of each client and queue.
std::string without_names(std::string_view text);

struct Verdict {
  std::vector<Breach> breaches;
  /// Why it shows nothing either way; empty if it does.
  std::string doubt;
  /// It took too many events.
  bool is_given_up = false;
  bool is_drained = false;
  bool met_a_message = false;
  std::uint64_t produced = 0;
  /// For each expectation, unless it was given up.
  std::vector<bool> passed;

  /// The very same one, or null.
  [[nodiscard]] const Breach* find(const Breach& like) const;
  /// That, or else one of its family.
  [[nodiscard]] const Breach* find_related(const Breach& like) const;
};

/// Runs trials of one scenario, and takes the verdict on each apart into breaches.
class Judge {
 public:
  struct Observer {
    TraceSink* trace = nullptr;
    /// Sees the world when it has run.
    std::function<void(World&)> inspect{};
  };

  /// The scenario has expectations. Throws InputError for a slip in them.
  explicit Judge(Scenario base);

  [[nodiscard]] const Scenario& base() const { return base_; }
  /// From then on it gives a run up that takes far more events for its messages than this one did, so that an endless
  /// retry cannot hold up the hunt.
  Verdict run_to_learn_effort(const Trial& trial, const Progress& beat, const Observer& observer);
  void limit_effort_like(const Judge& other) { usual_effort_ = other.usual_effort_; }

  [[nodiscard]] Verdict run(const Trial& trial, const Progress& beat, const Observer& observer) const;
  [[nodiscard]] Verdict run(const Trial& trial, const Progress& beat) const { return run(trial, beat, {}); }

 private:
  /// In reports of progress, of which there is one for so many events.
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
