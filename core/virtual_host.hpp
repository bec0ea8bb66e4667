#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/policy.hpp"
#include "core/queue/queue.hpp"
#include "core/routing/exchange.hpp"

namespace brokersim::core {

/// A namespace of exchanges, queues and policies. Whatever RabbitMQ would refuse throws AmqpError.
class VirtualHost : Pinned {
 public:
  VirtualHost(Runtime& runtime, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] QueueType default_queue_type() const { return default_queue_type_; }
  void set_default_queue_type(QueueType type) { default_queue_type_ = type; }

  [[nodiscard]] const std::map<std::string, Exchange>& exchanges() const { return exchanges_; }
  [[nodiscard]] const Exchange* find_exchange(const std::string& name) const;
  /// Accepts any exchange type. A message that is routed to a type that is not modelled leaves the simulation.
  void declare_exchange(const method::ExchangeDeclare& declaration);
  void delete_exchange(const std::string& name);
  void delete_transient_exchanges();
  /// Tells the exchanges of plugins that a node has stopped, or has started.
  void stop_plugins(NodeId node, bool is_crash);
  void start_plugins(NodeId node);

  /// Every queue that ever existed here, and the stores of exchanges, in the order of creation.
  [[nodiscard]] const std::vector<std::unique_ptr<Queue>>& all_queues() const { return all_queues_; }
  [[nodiscard]] Queue* find_queue(const std::string& name) const;
  /// `is_modelled` is false for a queue that something outside the simulation reads.
  Queue& declare_queue(const method::QueueDeclare& declaration, bool is_modelled = true);
  void delete_queue(Queue& queue, Exit exit = Exit::queue_deleted);

  /// Binds or unbinds.
  void bind(const method::Bind& method);

  [[nodiscard]] const Policies& policies() const { return policies_; }
  [[nodiscard]] PolicyTarget policy_target(std::string_view queue, QueueType type) const;
  void set_policy(Policy policy);
  bool clear_policy(const std::string& name);
  void apply_policies();

  /// Routes from the content's own exchange. The route is valid until the topology changes.
  const Route& route(const Content& content) {
    Route& route = content.cached_route();
    if (route.topology_version != topology_version_) [[unlikely]] {
      refresh_route(content);
    }
    return route;
  }

  /// Routes from the given exchange, which may be null, without the cache.
  [[nodiscard]] Route find_route(const Exchange* entrance, const Content& content) const;
  [[nodiscard]] std::uint64_t topology_version() const { return topology_version_; }
  [[nodiscard]] bool is_delay_store(const Queue& queue) const { return store_owners_.contains(&queue); }
  /// Routes from the exchange that owns `store`.
  [[nodiscard]] Route route_from_store(const Queue& store, const Content& content) const;

  [[nodiscard]] AmqpError not_found(const char* kind, const std::string& name) const;

 private:
  [[gnu::noinline]] void refresh_route(const Content& content) {
    content.cached_route() = find_route(find_exchange(content.exchange()), content);
  }
  void unbind_everywhere(const std::string& destination, bool is_exchange, bool deletes_abandoned = true);
  Queue& adopt(std::unique_ptr<Queue> queue);

  Runtime& runtime_;
  std::string name_;
  QueueType default_queue_type_ = QueueType::classic;
  std::map<std::string, Exchange> exchanges_;
  std::map<std::string, Queue*> queues_;
  std::vector<std::unique_ptr<Queue>> all_queues_;
  std::map<const Queue*, const Exchange*> store_owners_;
  Policies policies_;
  std::uint64_t topology_version_ = 1;
};

}  // namespace brokersim::core
