#pragma once

#include <map>
#include <vector>

#include "sim/world/world.hpp"

namespace brokersim::limit {

/// Whether a backlog that grows for a while shows that this consumer is too slow. Otherwise it may be adding workers,
/// or waiting for a time to come.
bool has_fixed_capacity(const ConsumerSpec& consumer);

/// The consumers of one queue, together.
struct Crew {
  /// The share of their workers that was busy.
  double busy = 0;
  /// The share of their prefetch that was in use. It can reach 1 a little below the capacity, because a broker
  /// turns deliveries round faster when more are waiting.
  double prefetch_in_use = 0;
  bool has_fixed_capacity = true;
};

/// Watches the consumers of every queue, from now to the end of the scenario.
class Crews : Pinned {
 public:
  explicit Crews(World& world);

  [[nodiscard]] Crew of(Account account) const;

 private:
  struct Watched {
    std::vector<const Feed*> feeds;
    /// The sum over all looks.
    std::uint64_t unacked = 0;
  };

  void look();

  World& world_;
  Time start_;
  std::map<const ConsumerInstance*, Time> busy_at_start_;
  std::map<Account, Watched> queues_;
  int looks_ = 0;
  Timer timer_;
};

}  // namespace brokersim::limit
