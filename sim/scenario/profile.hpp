#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/parameters.hpp"

namespace brokersim {

enum class Activity : std::uint8_t {
  publish_transient,
  publish_persistent,
  publish_quorum,
  consume_classic,
  consume_quorum,
  replicate
};

constexpr unsigned bit_of(Activity activity) { return 1U << static_cast<unsigned>(activity); }

/// The extremes of a set of loads.
struct Extent {
  /// A new span is empty.
  struct Span {
    double min = std::numeric_limits<double>::infinity();
    double max = 0;

    void cover(double value) { *this = {std::min(min, value), std::max(max, value)}; }
  };

  Span rtt_ms;
  Span fsync_ms;
  Span size_bytes;
  Span window;
  Span clients;
  Span queues;
  Span fan_out;
  unsigned activities = 0;

  void cover(const Extent& other);
  /// Returns a phrase for each way in which `other` goes beyond this extent.
  [[nodiscard]] std::vector<std::string> exceeded_by(const Extent& other) const;
};

/// The timing of one broker, and how far it can be trusted.
struct Profile {
  static constexpr int format_version = 1;

  /// The file as the scenario names it; empty for the built-in profile.
  std::string file;
  Parameters parameters{};
  Extent fitted_range;
  /// The median and the 90th percentile of the relative, cross-validated error.
  std::optional<double> throughput_error_median;
  std::optional<double> throughput_error_p90;

  [[nodiscard]] std::string name() const { return file.empty() ? "built-in" : file; }
};

const Profile& built_in_profile();
/// Throws InputError if the text is not a valid profile.
Profile read_profile(const std::string& text, const std::string& file);
Json json_of(const Profile& profile);

}  // namespace brokersim
