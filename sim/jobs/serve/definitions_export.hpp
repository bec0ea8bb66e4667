#pragma once

#include <nlohmann/json.hpp>

#include "core/broker.hpp"
#include "core/version.hpp"
#include "sim/formats/output/json.hpp"

namespace brokersim::serve {

/// Collects what has been declared, in the form of RabbitMQ's definitions.
class DeclaredTopology {
 public:
  /// Adds what the broker has now. What it had before stays, since test suites clean up after themselves.
  void add(const core::Broker& broker);
  void add(const core::VirtualHost& vhost, const core::method::ExchangeDeclare& exchange);
  /// Exclusive queues and those that the broker named are left out, as an export leaves them out.
  void add(const core::VirtualHost& vhost, const core::method::QueueDeclare& queue);
  void add(const core::VirtualHost& vhost, const core::method::Bind& binding);

  /// The policies are those that the broker has now.
  [[nodiscard]] Json describe(const core::Broker& broker, core::Version version) const;

 private:
  using Key = std::pair<std::string, std::string>;

  std::map<Key, Json> exchanges_;
  std::map<Key, Json> queues_;
  std::map<Key, std::set<core::Binding>> bindings_;
};

}  // namespace brokersim::serve
