#pragma once

#include <functional>
#include <set>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

/// The paths that an `expect` names, each in full and with a fault by its index.
using NamedPaths = std::set<Path>;

/// A reason why a run does not pass, unless the scenario's `expect` names a path that accepts it.
struct Objection {
  /// From worst to mildest.
  enum class Kind : std::uint8_t {
    change_refused,
    lost,
    failed,
    livelock,
    stalled,
    client_gone,
    stuck,
    channel_error,
    program_failed,
    overload,
    nothing_produced,
    unreachable_consumer,
    nothing_finished,
    fault_not_over,
    unmodelled,
    expectation,
    fault_never_fired,
    change_not_done,
    load_cut_short,
    alarm_untested,
    marks_unmatched,
    unfinished,
  };

  Kind kind{};
  /// The client, queue or fault that the objection is about; empty for the whole run.
  std::string subject;
  /// A sentence without its full stop.
  std::string text;
  /// The path that accepts the objection when `expect` names it, and the text of what was expected.
  Path path;
  std::string expected;
  /// Tells whether other named paths accept the objection too.
  std::function<bool(const NamedPaths&)> is_also_accepted_by{};
  /// The run shows neither that the system works nor that it does not.
  bool is_undecided = false;

  [[nodiscard]] bool is_accepted_by(const NamedPaths& named) const {
    return named.contains(path) || (is_also_accepted_by && is_also_accepted_by(named));
  }
};

using Objections = std::vector<Objection>;

/// Whether `expect` says how far the work got, for the whole run, and so accepts that some of it was left undone.
inline bool names_progress(const NamedPaths& named) {
  return named.contains({"outcome"}) || named.contains({"messages", "processed"}) ||
         named.contains({"messages", "parked"}) || named.contains({"messages", "pending"});
}

/// Like `names_progress`, but naming the progress of this queue or this consumer is enough.
inline auto accepted_by_progress_of(const std::string& queue, const std::string& consumer) {
  return [queue, consumer](const NamedPaths& named) {
    return names_progress(named) || named.contains({"queues", queue, "processed"}) ||
           named.contains({"queues", queue, "pending"}) || named.contains({"consumers", consumer, "processed"});
  };
}

}  // namespace brokersim
