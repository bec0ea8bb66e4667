#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "sim/world/ledger/record.hpp"

namespace brokersim {

template <typename Enum, std::size_t Size>
struct CountBy : std::array<std::uint64_t, Size> {
  std::uint64_t& operator[](Enum key) { return this->data()[static_cast<std::size_t>(key)]; }
  std::uint64_t operator[](Enum key) const { return this->data()[static_cast<std::size_t>(key)]; }
};

using FateCounts = CountBy<Fate, 5>;

/// What the ledger has counted of the messages that it has closed.
struct Totals {
  struct Queue {
    /// Of debts, not of messages.
    FateCounts fates{};
    /// Sent its way so far.
    std::uint64_t copies = 0;
    std::uint64_t handed_on = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t reordered = 0;
    std::uint64_t dead_lettered = 0;
  };

  /// The messages that one cause lost, or failed, and the earliest of them.
  struct Casualties {
    std::uint64_t count = 0;
    std::uint32_t kind = 0;
    std::uint64_t number = 0;
    Account account = unrouted;
    Time time = never;
    /// What made a bystander of it.
    std::string trigger{};
  };

  struct Example {
    std::uint32_t kind = 0;
    std::uint64_t number = 0;
    Account account = unrouted;
    Site site{};
    Time produced_at = never;
  };

  std::uint64_t produced = 0;
  FateCounts fates{};
  std::uint64_t confirmed = 0;
  std::uint64_t confirmed_lost = 0;
  std::uint64_t duplicates = 0;
  std::uint64_t reordered = 0;
  std::uint64_t dead_lettered = 0;
  CountBy<Repeat, 6> repeats{};
  /// Of the pending messages that are not parked, and of those that loop.
  Example oldest_unfinished;
  Example oldest_looping;
  std::vector<Queue> queues;
  /// By publisher, its messages of every fate but `processed`.
  std::vector<FateCounts> unprocessed;
  std::map<std::pair<Fate, Cause>, Casualties> casualties;
  /// By site and by the index of the publisher (at the publisher or in the network) or the account.
  std::map<std::pair<Site, std::uint32_t>, CountBy<PendingState, 4>> pending;

  [[nodiscard]] std::uint64_t pending_with(PendingState state) const {
    std::uint64_t count = 0;
    for (const auto& [place, states] : pending) {
      count += states[state];
    }
    return count;
  }
};

}  // namespace brokersim
