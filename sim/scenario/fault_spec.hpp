#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/distribution.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

enum class FaultKind : std::uint8_t {
  broker_restart,
  broker_kill,
  power_loss,
  broker_pause,
  partition,
  slow_disk,
  disk_stall,
  memory_alarm,
  disk_alarm,
  connection_reset,
  black_hole,
  latency_spike,
  publisher_crash,
  publisher_pause,
  consumer_crash,
  consumer_pause,
  consumer_stop,
  queue_deleted,
  binding_removed,
  binding_added,
  downstream_outage,
  exchange_deleted,
  program_crash,
};

/// What a kind of fault can strike.
enum class Victim : std::uint8_t { node, client, publisher, consumer, queue, exchange, binding, downstream, program };
enum class Direction : std::uint8_t { both, to_broker, to_client };

const std::vector<std::string>& fault_names();
const std::string& name_of(FaultKind kind);

/// What the rest of the program must know of a kind of fault, other than its effect.
struct FaultTraits {
  /// What becomes of a node that the fault strikes.
  enum class Outage : std::uint8_t { none, out_of_reach, stopped };

  std::string_view name;
  Victim victim;
  Outage outage;
  /// How long the fault lasts unless the scenario says otherwise.
  Time downtime;
  /// Whether the fault takes, and needs, a `delay`.
  bool has_delay;
  /// Whether the fault can take messages out of an endless retry loop, or remove the loop's route.
  bool may_end_loops;
  /// Whether the fault ends a process or a connection at once, so that the exact moment of the strike matters.
  bool is_abrupt;
};

const FaultTraits& traits_of(FaultKind kind);
inline Victim victim_of(FaultKind kind) { return traits_of(kind).victim; }
inline bool stops_the_broker(FaultKind kind) { return traits_of(kind).outage == FaultTraits::Outage::stopped; }
inline bool takes_node_away(FaultKind kind) { return traits_of(kind).outage != FaultTraits::Outage::none; }
bool is_client(Victim victim);

/// What can be seen of a message on a real program's connection.
enum class WireEvent : std::uint8_t { publish, enqueued, confirmed, delivered, ack, acked };
inline constexpr std::array<const char*, 6> wire_event_names{"publish",   "enqueued", "confirmed",
                                                             "delivered", "ack",      "acked"};

/// The time that an event happens for the `count`th time.
struct ProtocolMoment {
  WireEvent event{};
  std::uint64_t count = 0;
  /// Empty for the programs that the fault aims at, or for all.
  std::string program;
};

Keys keys_of(ProtocolMoment& moment);

struct FaultSpec {
  FaultKind kind{};
  std::string name;
  /// Without targets, the fault aims at everything that its kind can strike.
  std::vector<std::string> targets;
  std::optional<std::uint32_t> instance;
  std::optional<Distribution> at;
  std::optional<ProtocolMoment> when;
  std::optional<Distribution> every;
  std::optional<std::uint64_t> count;
  std::optional<Distribution> until;
  Distribution downtime;
  std::optional<Direction> direction;
  std::optional<Distribution> delay;
  std::optional<std::string> source;
  std::optional<std::string> routing_key;

  [[nodiscard]] bool aims_at(const std::string& candidate) const;
  [[nodiscard]] bool aims_at(const Topology::Binding& binding) const;
  /// Joins the targets with commas.
  [[nodiscard]] std::string target() const;
};

/// Whether one of the faults is a `consumer_stop` that aims at this consumer.
bool is_stopped_by(const std::vector<FaultSpec>& faults, const std::string& consumer);

Keys keys_of(FaultSpec& fault);

}  // namespace brokersim
