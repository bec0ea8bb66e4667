#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/ledger/cause.hpp"

namespace brokersim {

/// A queue, by its vhost and name, through all its incarnations.
using Account = std::uint32_t;
inline constexpr Account unrouted = 0;

/// From best to worst.
enum class Fate : std::uint8_t { processed, pending, unmodelled, failed, lost };
/// How a pending message stands, from best to worst.
enum class Motion : std::uint8_t { absent, parked, moving, stuck };
enum class Site : std::uint8_t { publisher, network, queue, consumer };

/// Where a pending copy was at the end.
struct Whereabouts {
  Motion motion = Motion::absent;
  Site site{};
};

/// Why a message came to a queue's consumers once more.
enum class Repeat : std::uint8_t { redelivered, published_again, dead_lettered, republished, restored, handler_retry };

/// A message's debt to one queue.
struct Debt {
  static constexpr std::uint32_t most_effects = (1U << 23U) - 1;

  Account account = unrouted;
  std::uint32_t calls = 0;
  /// What took the latest copy.
  Cause cause = Cause::none;
  Whereabouts whereabouts;
  Repeat repeat{};
  /// Effects so far; after the census, unprocessed copies too. It shares a word with the flags, and stops when full.
  std::uint32_t effects : 23 = 0;
  bool is_processed : 1 = false;
  bool is_handed_on : 1 = false;
  bool is_unmodelled : 1 = false;
  bool was_reached : 1 = false;
  /// Owed through must_reach to a queue that it can get to only as a dead letter.
  bool is_indirect : 1 = false;
  /// It fails and comes back, and always will.
  bool is_looping : 1 = false;
  /// A handler has finished it, though the debt may have gone on to other queues.
  bool has_succeeded : 1 = false;
  /// A handler of this queue published it onward; a handler of another published it here.
  bool was_sent_onward : 1 = false;
  bool came_from_handler : 1 = false;
};

/// A message's debts, sorted by account. Nearly always there is one, which lies in the record's own cache line.
class Debts {
 public:
  [[nodiscard]] const Debt* begin() const { return are_many() ? many_->data() : &only_; }
  [[nodiscard]] const Debt* end() const { return begin() + (are_many() ? many_->size() : empty() ? 0 : 1); }
  [[nodiscard]] bool empty() const { return only_.account == none; }
  /// Null unless there is exactly one.
  [[nodiscard]] const Debt* only() const { return only_.account < several ? &only_ : nullptr; }

  /// Opens it if need be, which may move the others.
  Debt& operator[](Account account) {
    if (only_.account == account) [[likely]] {
      return only_;
    }
    return empty() ? only_ = {.account = account} : among_many(account);
  }

  void clear() { only_.account = none; }

 private:
  static constexpr Account none = ~Account{0};
  static constexpr Account several = none - 1;

  [[nodiscard]] bool are_many() const { return only_.account == several; }

  [[gnu::noinline]] Debt& among_many(Account account) {
    if (!are_many()) {
      many_ = many_ ? std::move(many_) : std::make_unique<std::vector<Debt>>();
      many_->assign(1, only_);
      only_.account = several;
    }
    const auto place = std::lower_bound(many_->begin(), many_->end(), account,
                                        [](const Debt& debt, Account wanted) { return debt.account < wanted; });
    return place != many_->end() && place->account == account ? *place : *many_->insert(place, {.account = account});
  }

  Debt only_{.account = none};
  std::unique_ptr<std::vector<Debt>> many_;
};

}  // namespace brokersim
