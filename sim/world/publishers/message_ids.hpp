#pragma once

#include <map>
#include <vector>

#include "core/broker.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {

/// Stands for the ids and timestamps of messages, where a consistent hash routes by them. Messages that all such
/// exchanges send the same way are one variant and share its properties, so that they can share a content too.
class MessageIds {
 public:
  MessageIds(const Topology& topology, core::Broker& broker, const std::string& vhost);

  /// There is one variant, without properties, if no exchange hashes a property in the vhost, or where a shovel
  /// publishes.
  [[nodiscard]] const std::vector<core::Table>& variants() const { return variants_; }
  /// `id` is unique to the message.
  [[nodiscard]] std::uint32_t variant_of(std::uint64_t id, Time produced_at) const;

 private:
  std::vector<std::pair<const core::VirtualHost*, std::string>> exchanges_;
  std::vector<core::Table> variants_;
  /// The variants, by a hash of their destinations.
  std::map<std::uint64_t, std::uint32_t> ways_;
};

}  // namespace brokersim
