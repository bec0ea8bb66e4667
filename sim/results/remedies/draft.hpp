#pragma once

#include <span>

#include "sim/results/remedies/remedy.hpp"
#include "sim/scenario/change_spec.hpp"

namespace brokersim::remedies {

/// A remedy in the making. It knows what the scenario has, and needs no run, so an audit can use it too.
class Draft {
 public:
  Draft(const Topology& topology, const core::BrokerConfig& limits, std::span<const ChangeSpec> changes = {})
      : topology_(topology), limits_(limits), changes_(changes) {}

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const core::BrokerConfig& limits() const { return limits_; }
  [[nodiscard]] std::span<const ChangeSpec> changes() const { return changes_; }
  /// Each gives null if the topology does not list it.
  [[nodiscard]] const Topology::Queue* find_queue(const std::string& vhost, const std::string& name) const;
  [[nodiscard]] const Topology::Exchange* find_exchange(const std::string& vhost, const std::string& name) const;

  /// The name of a queue, exchange, policy or parameter in a path.
  [[nodiscard]] std::string name_in_path(const std::string& vhost, const std::string& name) const;
  /// Adds an item to one of the topology's lists.
  [[nodiscard]] Assignment addition(const std::string& list, const std::string& vhost, Json item) const;
  [[nodiscard]] Path path_of(const ShovelSpec& shovel, const Path& keys) const;

  /// A setting without assignments is left out.
  void add(Setting setting);
  /// Adds a setting of one key, whose words are its path and value.
  void set(Path path, Json value);
  /// Only the first advice is kept.
  void advise(const std::string& clause) { advice_ = advice_.empty() ? clause : advice_; }

  /// Counts each setting as often as it was added.
  [[nodiscard]] std::size_t size() const { return settings_.size(); }
  [[nodiscard]] Remedy remedy() const;

 private:
  const Topology& topology_;
  core::BrokerConfig limits_;
  std::span<const ChangeSpec> changes_;
  Patch settings_;
  std::string advice_;
};

Path operator+(Path path, const Path& more);
/// A value as the words of a setting have it.
std::string shown(const Json& value);

}  // namespace brokersim::remedies
