#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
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
    /// These count debts, not messages.
    FateCounts fates{};
    /// The copies sent to this queue so far.
    std::uint64_t copies = 0;
    std::uint64_t handed_on = 0;
    std::uint64_t duplicates = 0;
    std::uint64_t reordered = 0;
    std::uint64_t dead_lettered = 0;
    /// Dead-lettered for the queue's length or a TTL, and so without any consumer's doing.
    std::uint64_t shed = 0;
  };

  /// The messages that one cause lost, or failed, and the earliest of them.
  struct Casualties {
    std::uint64_t count = 0;
    std::uint32_t kind = 0;
    std::uint64_t number = 0;
    Account account = unrouted;
    Time time = never;
    /// The trigger of that earliest message's loss, if it was a bystander.
    std::string trigger{};

    [[nodiscard]] bool comes_after(const Record& record) const {
      return std::tie(record.last_loss_at, record.number) < std::tie(time, number);
    }
  };

  /// The debts of one kind of message to one queue that came to the same harm.
  struct Victims {
    std::uint64_t count = 0;
    /// Counts only the debts that decided their message's fate, unless its count is 0.
    Casualties earliest;
    /// The queues that sent copies to this one; `unrouted` stands for the publisher.
    std::set<Account> senders;
    /// All the queues that passed these messages on.
    std::set<Account> passed;
    std::uint32_t most_attempts = 0;
    /// Another queue took a message that missed this one, so its sender could not notice.
    bool went_elsewhere = false;
    bool is_owed_indirectly = false;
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
  /// The oldest pending message that is not parked, and the oldest message that loops.
  Example oldest_unfinished;
  Example oldest_looping;
  std::vector<Queue> queues;
  /// For each publisher, the counts of its messages with any fate but `processed`.
  std::vector<FateCounts> unprocessed;
  std::map<std::pair<Fate, Cause>, Casualties> casualties;
  /// By fate and cause, and then by queue and kind.
  std::map<std::pair<Fate, Cause>, std::map<std::pair<Account, std::uint32_t>, Victims>> victims;
  /// Debts that came to harm in another way than their message's worst, by fate, cause and queue. Stuck ones are
  /// `pending`.
  std::map<std::tuple<Fate, Cause, Account>, std::uint64_t> overshadowed;
  /// The key is the site, with the publisher's index (at the publisher or in the network) or else the account.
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
