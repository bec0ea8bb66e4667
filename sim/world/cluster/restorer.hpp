#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "core/virtual_host.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// Declares again what a scenario had and a fault has removed, as clients do when they connect. A client
/// also declares what a planned change has deleted, or has yet to declare.
class Restorer {
 public:
  explicit Restorer(const Scenario& scenario) : scenario_(scenario) {}

  /// The scenario's topology, after the planned changes so far.
  [[nodiscard]] const Topology& topology() const { return changed_ ? *changed_ : scenario_.topology; }
  void follow(const ChangeSpec& change);

  /// Does nothing if the exchange exists, or the scenario has no such exchange.
  void restore_exchange(core::VirtualHost& vhost, const std::string& name);
  /// Also restores the queue's bindings and their exchanges. The queue must be missing.
  core::Queue& restore_queue(core::VirtualHost& vhost, const std::string& name);
  /// Restores the queue's bindings to the exchanges that one of these faults deletes, and those exchanges.
  void rebind(core::VirtualHost& vhost, const std::string& queue, const std::vector<FaultSpec>& faults);
  [[nodiscard]] bool has_bindings(const core::VirtualHost& vhost, const std::string& queue);

 private:
  /// A vhost and a name.
  using Key = std::pair<std::string_view, std::string_view>;

  /// Builds the maps on first use, since most runs never need them.
  void index();
  /// Adds the objects that are not in the maps yet.
  void index(const Topology& topology);

  const Scenario& scenario_;
  std::optional<Topology> changed_;
  bool is_indexed_ = false;
  std::map<Key, const Topology::Exchange*> exchanges_;
  std::map<Key, const Topology::Queue*> queues_;
  std::multimap<Key, const core::method::Bind*> bindings_by_queue_;
};

}  // namespace brokersim
