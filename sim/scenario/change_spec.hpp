#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/release.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// One step that an operator plans. Each kind uses only some of the fields.
struct ChangeSpec {
  /// Those up to `clear_policy` change the topology.
  enum class Kind : std::uint8_t {
    declare_queue,
    delete_queue,
    declare_exchange,
    delete_exchange,
    bind,
    unbind,
    set_policy,
    clear_policy,
    shovel,
    scale_consumer,
    move_consumer,
    rolling_restart,
    upgrade,
  };

  Kind kind{};
  /// The place of the action; it has no file until one was read.
  std::optional<Location> where;
  /// The label is for paths and results.
  std::string label;
  std::optional<Time> at;
  std::optional<Time> after;

  std::string vhost;
  /// The queue, exchange, policy or consumer that the step names; for a shovel, its source.
  std::string name;
  Topology::Queue queue;
  Topology::Exchange exchange;
  Topology::Binding binding;
  Topology::Policy policy;
  bool if_empty = false;
  bool if_unused = false;
  /// The queue that a shovel fills, or those that a consumer moves to.
  std::vector<std::string> destinations;
  ShovelSpec::AckMode ack_mode{};
  std::uint16_t prefetch = 0;
  std::uint32_t instances = 0;
  Time downtime = 0;
  Time pause = 0;
  std::string version;
  /// The index of the consumer that is scaled or moved, or that does the shovel's work.
  std::size_t consumer = 0;
  /// For an upgrade: the rules afterwards, and why a node would not start, if it would not.
  core::BrokerConfig limits;
  std::string refusal;

  [[nodiscard]] bool changes_topology() const { return kind <= Kind::clear_policy; }
  [[nodiscard]] bool restarts_nodes() const { return kind >= Kind::rolling_restart; }
  /// Such as "bind 'work2' to 'in'".
  [[nodiscard]] std::string text() const;
};

const char* name_of(ChangeSpec::Kind kind);
Keys keys_of(ChangeSpec& change);

}  // namespace brokersim
