#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/input/error.hpp"

/// The rows of the file that `measure` writes and `calibrate` reads.
namespace brokersim::calibration {

/// Clients that go as fast as the broker lets them, each on its own connection.
struct Load {
  enum class Queue : std::uint8_t { classic_transient, classic_persistent, quorum };
  enum class Strategy : std::uint8_t { none, single, batch, async, transaction, manual_ack, auto_ack };

  Queue queue{};
  Strategy strategy{};
  /// The window of a publisher, or the prefetch of a consumer that drains a filled queue.
  int n = 0;
  int size = 0;
  /// Client i uses queue i modulo `queues`, but with `fan_out` every message goes to every queue.
  int publishers = 1;
  int consumers = 0;
  int queues = 1;
  bool fan_out = false;
  /// The prefetch of consumers that work beside publishers. With 0 they send no acknowledgements.
  int prefetch = 0;

  [[nodiscard]] bool drains() const { return strategy == Strategy::manual_ack || strategy == Strategy::auto_ack; }
  [[nodiscard]] bool confirms() const { return !drains() && strategy != Strategy::none; }
  [[nodiscard]] bool consumers_ack() const { return drains() ? strategy == Strategy::manual_ack : prefetch > 0; }
  [[nodiscard]] int consumer_prefetch() const { return drains() ? n : prefetch; }
  /// `publish`, `consume`, or `mixed` for anything but one client on one queue.
  [[nodiscard]] std::string role() const;
  [[nodiscard]] std::string describe() const;
};

const std::string& name_of(Load::Queue queue);
const std::string& name_of(Load::Strategy strategy);

struct Measurement {
  Location where;
  Load load;
  double rtt_ms = 0;
  double fsync_ms = 0;
  /// The throughput of all publishers together, or of all consumers if there are no publishers.
  double per_second = 0;
  /// The throughput of all consumers together, if they work beside publishers.
  std::optional<double> delivered_per_second;
  std::optional<double> p50_ms;
  std::optional<double> p99_ms;
};

/// Both throw InputError. `source` names the text in error messages.
std::vector<Load> read_loads(const std::string& csv, const std::string& source);
std::vector<Measurement> read_measurements(const std::string& csv, const std::string& source);

}  // namespace brokersim::calibration
