#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace brokersim {

/// The costs of the broker's work: times in microseconds, and ratios. `parameter_table` explains each.
struct Parameters {
  double answer;
  double first_kib;
  double transient_per_message;
  double transient_per_kib;
  double transient_per_confirm;
  double transient_pause;
  double transient_pause_share;
  double stored_per_confirm;
  double stored_pause;
  double stored_pause_share;
  double persistent_per_message;
  double persistent_per_kib;
  double persistent_flush;
  double persistent_large_flush;
  double quorum_per_message;
  double quorum_per_kib;
  double quorum_flush;
  double quorum_flush_per_message;
  double quorum_flush_per_kib;
  double quorum_ack_flush;
  double classic_per_delivery;
  double classic_delivery_per_kib;
  double quorum_per_delivery;
  double quorum_delivery_per_kib;
  double auto_ack_ratio;
  double pass_through_ratio;
  double overlap_ratio;
  double parallelism;
  double fan_out_ratio;

  /// A lower bound on the time that a publisher needs for each message in the long run.
  [[nodiscard]] double least_per_message() const;
};

struct Parameter {
  enum class Unit : std::uint8_t { microseconds, share, ratio, count };
  /// The loads that a parameter can affect, as bits that must all apply.
  enum Needs : std::uint8_t {
    any = 0,
    transient = 1,
    persistent = 2,
    quorum = 4,
    classic = 8,
    consumer = 16,
    fan_out = 32,
    stored = 64
  };

  std::string_view name;
  double Parameters::*value;
  Unit unit;
  unsigned needs;
  std::string_view help;

  [[nodiscard]] double min() const;
  [[nodiscard]] double max() const;
};

const std::vector<Parameter>& parameter_table();

}  // namespace brokersim
