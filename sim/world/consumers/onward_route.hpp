#pragma once

#include <map>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

/// What handlers have counted in a copy's headers, which stay with it through dead-lettering.
struct RepublishCounts {
  /// The number of publishes after a failure, which `give_up` limits.
  std::int64_t retries = 0;
  /// The number of all publishes by handlers. It stops at a limit that only a loop reaches.
  std::int64_t hops = 0;

  static RepublishCounts of(const core::Content& content);
  bool operator<(const RepublishCounts& other) const {
    return std::pair(retries, hops) < std::pair(other.retries, other.hops);
  }
};

/// The messages that a handler publishes for one class of delivery.
class OnwardRoute : Pinned {
 public:
  /// Retries are counted up to `most_retries`, which is 0 if the route is not a retry.
  OnwardRoute(Cluster& cluster, OnwardSpec spec, const MessageClass& original, std::int64_t most_retries);

  [[nodiscard]] const OnwardSpec& spec() const { return spec_; }
  [[nodiscard]] bool changes_key() const {
    return spec_.routing_key && spec_.routing_key != "{key}" && spec_.routing_key != original_.routing_key;
  }
  /// Whether a copy has been through more handlers than there are queues, twice over.
  [[nodiscard]] bool has_gone_round(const core::Content& delivered) const {
    return RepublishCounts::of(delivered).hops >= most_hops_;
  }

  /// Each branch of the consumed queue has its own contents, since they tell the ledger which path a copy is on.
  const core::Content& content_after(const core::Content& delivered, std::uint16_t branch = 0);

 private:
  const core::Content& add_content(const core::Content& delivered, RepublishCounts counts, std::uint16_t branch);
  [[gnu::noinline]] const core::Content& shovelled(const core::Content& delivered, RepublishCounts counts,
                                                   std::uint16_t branch);

  OnwardSpec spec_;
  const MessageClass& original_;
  std::int64_t most_retries_;
  std::int64_t most_hops_;
  std::map<std::tuple<RepublishCounts, std::uint16_t, const std::string*>, core::Content> contents_;
  /// What a shovel publishes for each content that it gets. Equal contents are kept once, so that a loop makes no more.
  std::map<const core::Content*, const core::Content*> successors_;
  std::map<std::tuple<std::string, std::string, core::Table, std::uint16_t, const std::string*>, core::Content>
      shovelled_;
};

}  // namespace brokersim
