#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/world/ledger/cause.hpp"

namespace brokersim {

/// A queue, by its vhost and name, through every time that it is declared.
using Account = std::uint32_t;
inline constexpr Account unrouted = 0;

/// A queue, and one of the paths by which a message comes to it. Branch 0 is straight from the publisher.
struct Leg {
  /// Further paths of one kind of message to one queue share this branch.
  static constexpr std::uint16_t last_branch = (1U << 12U) - 1;

  Account account = unrouted;
  std::uint16_t branch = 0;

  auto operator<=>(const Leg&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
};

/// An index into the hops that Paths knows.
using HopId = std::uint32_t;

/// From best to worst.
enum class Fate : std::uint8_t { processed, pending, unmodelled, failed, lost };
/// How a pending message stands, from best to worst.
enum class PendingState : std::uint8_t { absent, parked, moving, stuck };
enum class Site : std::uint8_t { publisher, network, queue, consumer };

/// Where a pending copy was at the end of the run.
struct Whereabouts {
  PendingState state : 2;
  Site site : 2;

  Whereabouts(PendingState how = PendingState::absent, Site where = Site::publisher) : state(how), site(where) {}

  void worsen(Whereabouts found) {
    if (found.state > state || (found.state == state && found.site > site)) {
      *this = found;
    }
  }
};

/// Why a message came to a queue's consumers once more.
enum class Repeat : std::uint8_t { redelivered, published_again, dead_lettered, republished, restored, handler_retry };

/// A message's debt to one queue, along one path.
struct Debt {
  static constexpr std::uint32_t most_effects = (1U << 22U) - 1;

  Account account = unrouted;
  std::uint32_t calls = 0;
  std::uint16_t branch : 12 = 0;
  Repeat repeat : 3 = Repeat::redelivered;
  /// The queue is named by `must_reach`.
  bool is_promised : 1 = false;
  /// What took the latest copy.
  Cause cause = Cause::none;
  Whereabouts whereabouts;
  /// The number of handler effects so far, to which the census adds unprocessed copies. The count shares a word with
  /// the flags, and stops at `most_effects`.
  std::uint32_t effects : 22 = 0;
  bool is_processed : 1 = false;
  /// The latest copy to leave went on to other queues. If no copy ever came, an alternate exchange caught the message.
  bool is_handed_on : 1 = false;
  bool is_unmodelled : 1 = false;
  bool was_reached : 1 = false;
  /// `must_reach` names the queue, and the message can get there only as a dead letter or after a delay.
  bool is_indirect : 1 = false;
  /// The message fails and comes back to this queue, and always will.
  bool is_looping : 1 = false;
  /// A handler has finished the message, though the debt may have gone on to other queues.
  bool has_succeeded : 1 = false;
  /// A handler of this queue published the message onward.
  bool was_sent_onward : 1 = false;
  /// The message is with a consumer whose acknowledgement of another delivery may cover it.
  bool may_be_covered : 1 = false;
  /// The debt is of branch 0, but a shovel opened it and not the publisher, so it counts only through that hop.
  bool is_moved_in : 1 = false;

  [[nodiscard]] Leg leg() const { return {account, branch}; }

  /// Records that a copy is on its way. The first copy clears whatever had kept the message from this queue.
  void arrive(Repeat how) {
    is_moved_in = is_moved_in && how != Repeat::published_again;
    if (was_reached) {
      repeat = how;
    } else {
      cause = Cause::none;
      is_handed_on = false;
      was_reached = true;
    }
  }
};

/// A message's debts, sorted by leg, and the hops between them. Nearly always there is one debt, which lies in the
/// record's own cache line.
class Debts {
 public:
  [[nodiscard]] const Debt* begin() const { return are_many() ? many_->debts.data() : &only_; }
  [[nodiscard]] const Debt* end() const { return begin() + size(); }
  [[nodiscard]] std::size_t size() const { return are_many() ? many_->debts.size() : empty() ? 0 : 1; }
  [[nodiscard]] bool empty() const { return only_.account == none; }
  /// Null unless there is exactly one debt and no hop.
  [[nodiscard]] const Debt* only() const { return only_.account < several ? &only_ : nullptr; }
  /// Null if the leg has no debt.
  [[nodiscard]] const Debt* find(Leg leg) const {
    const Debt* place = std::lower_bound(begin(), end(), leg, comes_before);
    return place != end() && place->leg() == leg ? place : nullptr;
  }
  /// Each hop is listed once, and the latest comes last.
  [[nodiscard]] std::span<const HopId> hops() const { return are_many() ? many_->hops : std::span<const HopId>{}; }

  /// Opens the debt if need be, which may move the others in memory. The first debt opened must be of branch 0.
  Debt& operator[](Leg leg) {
    if (only_.account == leg.account && leg.branch == 0) [[likely]] {
      return only_;
    }
    return empty() ? only_ = Debt{.account = leg.account} : among_many(leg);
  }

  /// The debt of the hop's source must be open.
  void add(HopId hop) {
    make_room();
    std::erase(many_->hops, hop);
    many_->hops.push_back(hop);
  }

  void clear() { only_.account = none; }

 private:
  static constexpr Account none = ~Account{0};
  static constexpr Account several = none - 1;

  struct Many {
    std::vector<Debt> debts;
    std::vector<HopId> hops;
  };

  static bool comes_before(const Debt& debt, Leg leg) { return debt.leg() < leg; }
  [[nodiscard]] bool are_many() const { return only_.account == several; }

  void make_room() {
    if (!are_many()) {
      many_ = many_ ? std::move(many_) : std::make_unique<Many>();
      many_->debts.assign(1, only_);
      many_->hops.clear();
      only_.account = several;
    }
  }

  [[gnu::noinline]] Debt& among_many(Leg leg) {
    make_room();
    std::vector<Debt>& debts = many_->debts;
    const auto place = std::lower_bound(debts.begin(), debts.end(), leg, comes_before);
    return place != debts.end() && place->leg() == leg
               ? *place
               : *debts.insert(place, Debt{.account = leg.account, .branch = leg.branch});
  }

  Debt only_{.account = none};
  std::unique_ptr<Many> many_;
};

}  // namespace brokersim
