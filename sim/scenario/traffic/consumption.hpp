#pragma once

#include "sim/scenario/traffic/load.hpp"

namespace brokersim::traffic {

/// What the figures of one queue say about its consumers.
class Consumption {
 public:
  /// The reading must have a flow.
  Consumption(const Router& router, const Readings& readings, Address queue, const Reading& reading);

  /// Whether any client consumes the queue. A shovel is no client.
  [[nodiscard]] bool has_consumers() const { return count_ > 0; }
  /// Messages wait for the consumers, which therefore work without a pause.
  [[nodiscard]] bool is_saturated() const { return is_saturated_; }
  /// Messages wait, and the consumers take none.
  [[nodiscard]] bool is_stuck() const { return is_saturated_ && calls_per_second() <= 0; }
  /// Some failed deliveries are requeued and others rejected, which one handler cannot do.
  [[nodiscard]] bool settles_both_ways() const;
  /// The messages a second that leave the queue through its consumers.
  [[nodiscard]] double removed_per_second() const;
  /// The time in which each consumer gets through its prefetch. A round trip to the broker cannot be longer.
  [[nodiscard]] double longest_rtt() const;

  /// `rtt` is the round trip that the simulation adds.
  void describe(DocumentNode& consumer, double rtt) const;

 private:
  void find_subscribers();
  void find_failure_share();
  [[nodiscard]] double calls_per_second() const;
  [[nodiscard]] double workers() const;
  [[nodiscard]] double redelivered_share() const;
  [[nodiscard]] std::pair<bool, Evidence> requeues() const;
  void describe_time(DocumentNode& consumer, double rtt) const;

  const Router& router_;
  const Readings& readings_;
  Address queue_;
  Counts totals_;
  Levels levels_;
  Flow flow_;
  double count_ = 0;
  Evidence count_evidence_{};
  bool polls_ = false;
  bool is_saturated_ = false;
  std::optional<bool> acks_;
  std::optional<double> prefetch_;
  double failure_share_ = 0;
};

}  // namespace brokersim::traffic
