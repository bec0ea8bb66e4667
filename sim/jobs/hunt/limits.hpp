#pragma once

#include "sim/jobs/hunt/stage.hpp"

namespace brokersim::hunt {

/// A setting that acts only once a fault has lasted long enough, or has piled up or returned enough messages.
struct Limit {
  enum class Kind : std::uint8_t { age, length, alarm, returns, none };
  enum class Standing : std::uint8_t { reached, out_of_reach, untested };

  Kind kind{};
  /// The setting's name, such as `x-max-length`. It is empty for the kind `none`, which stands for whatever else the
  /// longest backlog may run into.
  std::string setting;
  /// An alarm's limit has the queue `unrouted`.
  Account queue = unrouted;
  /// A time, or a number of messages or of returns.
  double amount = 0;
};

/// The limits of the given queues of the stage.
std::vector<Limit> queue_limits(const Stage& stage, const std::set<Account>& queues);
std::vector<Limit> alarm_limits(const Stage& stage);

struct Push {
  Limit::Standing standing{};
  /// The last trial; none if no run was needed to decide the standing.
  std::optional<Played> played{};
};

/// Sizes a load and faults to go beyond the limit, and runs them.
Push push_beyond(const Limit& limit, const Stage& stage, const Progress& beat);

}  // namespace brokersim::hunt
