#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/broker_spec.hpp"
#include "sim/scenario/change_spec.hpp"
#include "sim/scenario/consumer_spec.hpp"
#include "sim/scenario/fault_spec.hpp"
#include "sim/scenario/program_spec.hpp"
#include "sim/scenario/publisher_spec.hpp"
#include "sim/scenario/source.hpp"
#include "sim/scenario/topology.hpp"
#include "sim/scenario/traffic/spec.hpp"

/// A validated scenario. The `keys_of` for each part say what its fields mean, and give their defaults.
namespace brokersim {

enum class AfterIdleTimeout : std::uint8_t { reset, silence, close };

struct NetworkSpec {
  Distribution rtt;
  Time cluster_rtt = 0;
  /// The bandwidth is in bytes per second.
  std::optional<double> bandwidth;
  Distribution socket_buffer;
  std::optional<Time> idle_timeout;
  AfterIdleTimeout after_idle_timeout{};
};

struct Expectation {
  Path path;
  /// A number, or the text of a word such as `drained`.
  std::optional<DocumentNode> value;
  std::optional<double> min;
  std::optional<double> max;
  Location where;
};

/// Who talks to the broker: only the clients that the scenario describes, also the programs that it names, or whoever
/// connects.
enum class Audience : std::uint8_t { described, programs, anyone };

struct Scenario {
  std::string name;
  std::string description;
  std::uint64_t seed = 0;
  Time duration = 0;
  BrokerSpec broker;
  NetworkSpec network;
  Topology topology;
  std::vector<PublisherSpec> publishers;
  std::vector<ConsumerSpec> consumers;
  std::vector<DownstreamSpec> downstreams;
  Audience audience{};
  std::vector<ProgramSpec> programs;
  Marks marks;
  /// This is known only for real programs.
  bool has_written_duration = false;
  std::vector<FaultSpec> faults;
  std::vector<ChangeSpec> changes;
  std::optional<std::vector<Expectation>> expectations;
  /// Paths and values of the defaults that a verdict can depend on.
  std::vector<std::pair<std::string, std::string>> assumptions;
  TrafficOrigin traffic;
  /// Remarks that arose while reading the scenario, which a result should pass on.
  std::vector<std::string> notes;

  [[nodiscard]] Dice dice() const { return Dice(0).with(seed); }
  [[nodiscard]] bool is_in_virtual_time() const { return !programs.empty() && !programs.front().python.empty(); }
};

/// Throws InputError if the scenario is not valid.
Scenario read_scenario(const Source& source, Audience audience = Audience::described);
/// Makes the scenario what reading its source with this seed would give. The source is read again only if needed.
void reseed(Scenario& scenario, Source& source, std::uint64_t seed);

}  // namespace brokersim
