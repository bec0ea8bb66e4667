#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/distribution.hpp"
#include "sim/scenario/source.hpp"
#include "sim/scenario/topology.hpp"

/// A validated scenario. schema.cpp says what each field means, and gives its default.
namespace brokersim {

enum class Strategy : std::uint8_t { none, single, batch, async, transaction };
enum class AckMode : std::uint8_t { no_ack, before_handler, after_handler, never };
enum class OnFailure : std::uint8_t { reject, reject_requeue, nack, nack_requeue, ack, hold };
enum class FaultKind : std::uint8_t { broker_restart, broker_kill, power_loss, connection_reset, consumer_crash };

const std::vector<std::string>& strategy_names();
const std::string& name_of(Strategy strategy);
const std::string& name_of(FaultKind kind);

constexpr bool stops_the_broker(FaultKind kind) { return kind <= FaultKind::power_loss; }

struct BrokerSpec {
  std::int64_t nodes = 0;
  std::string version;
  Distribution fsync;
};

struct NetworkSpec {
  Distribution rtt;
  /// Bytes a second.
  std::optional<double> bandwidth;
  Distribution socket_buffer;
};

struct MessageClass {
  std::string name;
  std::optional<double> share;
  std::string exchange;
  std::string routing_key;
  Distribution size;
  bool persistent = false;
  bool mandatory = false;
  std::optional<std::int64_t> priority;
  std::optional<Distribution> ttl;
  core::Table headers;
  std::vector<std::string> must_reach;
  /// Whether it has delivery settings of its own, which a change to the publisher would not reach.
  bool overrides = false;
};

struct ConfirmSpec {
  Strategy strategy{};
  std::uint32_t window = 0;
  std::optional<Distribution> timeout;
};

struct RetrySpec {
  std::uint32_t max_attempts = 0;
  Distribution initial_interval;
  double multiplier = 0;
  Distribution max_interval;
};

struct Rate {
  double per_second = 0;
  bool is_poisson = false;
};

struct ClientSpec {
  std::string name;
  std::string vhost;
  Distribution start;
  Distribution reconnect_interval;
};

struct PublisherSpec : ClientSpec {
  std::optional<std::uint64_t> count;
  std::optional<Distribution> until;
  std::optional<Rate> rate;
  ConfirmSpec confirm;
  std::optional<RetrySpec> retry;
  /// At least one, each with a share.
  std::vector<MessageClass> classes;
};

struct HandlerSpec {
  std::string class_name;
  Distribution time;
  double failure_rate = 0;
  OnFailure on_failure{};
  bool fails_after_effect = false;
};

struct ConsumerSpec : ClientSpec {
  std::string queue;
  std::uint16_t prefetch = 0;
  std::int64_t priority = 0;
  AckMode ack{};
  bool has_unbounded_buffer = false;
  HandlerSpec handler;
  std::vector<HandlerSpec> class_handlers;

  [[nodiscard]] const HandlerSpec& handler_for(const std::string& class_name) const;
};

struct FaultSpec {
  FaultKind kind{};
  std::string name;
  std::string target;
  std::optional<Distribution> at;
  std::optional<Distribution> every;
  std::optional<std::uint64_t> count;
  std::optional<Distribution> until;
  Distribution downtime;
};

struct Expectation {
  Path path;
  /// A number, or the text of a word such as `drained`.
  std::optional<Node> value;
  std::optional<double> min;
  std::optional<double> max;
  Location where;
};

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
  std::vector<FaultSpec> faults;
  std::optional<std::vector<Expectation>> expectations;
  /// Paths and values of the defaults that a verdict can depend on.
  std::vector<std::pair<std::string, std::string>> assumptions;

  [[nodiscard]] Dice dice() const { return Dice(0).with(seed); }
};

/// Throws InputError.
Scenario read_scenario(const Source& source);

}  // namespace brokersim
