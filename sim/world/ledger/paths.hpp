#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/amqp/content.hpp"
#include "sim/world/ledger/debt.hpp"

namespace brokersim {

/// One way in which a copy left a queue for others: as a dead letter, after a delay, or by the publish of a handler or
/// a shovel.
struct Hop {
  Leg source;
  /// Whether a handler had finished the message first. Any other hop only moves the message to be finished elsewhere.
  bool follows_success = false;
  /// The targets include the queues that a fault kept the copy from.
  std::vector<Leg> targets;

  auto operator<=>(const Hop&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
};

/// Tells apart the paths by which a message can come to a queue, so that each has a debt of its own.
///
/// The paths of each kind of message form a tree from its publisher. A copy stays on a known path if it comes back to a
/// queue on its own path, or passes again through an exchange on that path and goes where that exchange sent it before.
/// A copy's content says which path it is on: a publisher's content has no label, and any other content gets one here.
class Paths {
 public:
  /// Why a copy leaves a queue. A handler that succeeds and gives it a key of its own makes a `new_event` of it, which
  /// is no repeat of the old one even where both pass through the same exchange. A copy that a shovel has `moved`
  /// stands where it would if it had been sent to its new queue in the first place.
  enum class Reason : std::uint8_t { detour, moved, success, new_event };

  /// The exchanges that a content passes through, and the accounts that it is meant for, sorted.
  struct Spread {
    std::vector<std::string> exchanges;
    std::vector<Account> accounts;

    auto operator<=>(const Spread&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
  };

  /// Records where a publisher sends this kind of message.
  void start(std::uint32_t kind, Spread spread);
  /// Says that copies with this content come from this leg.
  void label(const core::Content& content, std::uint32_t kind, Leg source, Reason reason);
  /// The hop of a labelled content to these accounts.
  HopId hop_of(const core::Content& content, Spread spread);

  [[nodiscard]] const Hop& operator[](HopId id) const { return *hops_[id]; }
  /// The leg that a copy with this content came from. Its account is `unrouted` if the copy came from the publisher.
  [[nodiscard]] Leg source_of(const core::Content& content) const {
    return content.label() == 0 ? Leg{} : nodes_[departures_[content.label()].source].leg;
  }
  /// The leg that a copy with this content is on once it is in this queue.
  [[nodiscard]] Leg leg_of(const core::Content& content, Account account) const {
    return content.label() == 0 ? Leg{account} : later_leg_of(content, account);
  }

 private:
  using NodeId = std::uint32_t;

  struct Step {
    Leg leg;
    /// A root is its own parent.
    NodeId parent;
    std::uint32_t kind;
    /// The spread that first led to this step.
    const Spread* spread;
    bool is_new_event = false;
  };

  struct Departure {
    NodeId source = 0;
    Reason reason{};
    /// Sorted.
    std::vector<Leg> targets;
  };

  [[nodiscard, gnu::noinline]] Leg later_leg_of(const core::Content& content, Account account) const;
  NodeId node_of(std::uint32_t kind, Leg leg);
  NodeId child_of(NodeId parent, Account account, const Spread* spread);
  const Spread* joined(const Spread& left, const Spread& right);
  NodeId destination(const Departure& departure, Account account, const Spread* spread);

  std::vector<Step> nodes_;
  std::map<std::pair<NodeId, Account>, NodeId> children_;
  /// By kind and leg. The root of a kind has the leg `unrouted`.
  std::map<std::pair<std::uint32_t, Leg>, NodeId> by_leg_;
  std::set<Spread> spreads_;
  /// By label; 0 is not used.
  std::vector<Departure> departures_{1};
  std::map<Hop, HopId> hop_ids_;
  std::vector<const Hop*> hops_;
};

}  // namespace brokersim
