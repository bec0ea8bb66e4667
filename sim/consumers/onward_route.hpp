#pragma once

#include <map>

#include "sim/node/cluster.hpp"

namespace brokersim {

/// What handlers have counted in a copy's headers, which stay with it through dead-lettering.
struct Laps {
  /// Publishes after a failure, for `give_up`.
  std::int64_t retries = 0;
  /// All publishes by handlers, up to a number that only a loop reaches.
  std::int64_t hops = 0;

  static Laps of(const core::Content& content);
  bool operator<(const Laps& other) const { return std::pair(retries, hops) < std::pair(other.retries, other.hops); }
};

/// The messages that a handler publishes for one class of delivery.
class OnwardRoute : Pinned {
 public:
  /// The topology must still be whole. A retry is counted up to `most_retries`; 0 if this is none.
  OnwardRoute(Cluster& cluster, core::VirtualHost& vhost, OnwardSpec spec, const MessageClass& original,
              std::int64_t most_retries);

  [[nodiscard]] const OnwardSpec& spec() const { return spec_; }
  /// Whether a copy has been through more handlers than there are queues, twice over.
  [[nodiscard]] bool has_gone_round(const core::Content& delivered) const {
    return Laps::of(delivered).hops >= most_hops_;
  }

  const core::Content& content_after(const core::Content& delivered);

 private:
  const core::Content& add_content(Laps laps);

  Bookkeeper& bookkeeper_;
  OnwardSpec spec_;
  const MessageClass& original_;
  std::int64_t most_retries_;
  std::int64_t most_hops_;
  std::map<Laps, core::Content> contents_;
};

}  // namespace brokersim
