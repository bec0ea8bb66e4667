#pragma once

#include <map>
#include <set>

#include "sim/jobs/diff/changes.hpp"
#include "sim/jobs/diff/message_kind.hpp"

namespace brokersim::diff {

using audit::Probe;
using audit::Survey;

/// A message that got to a queue before the change, and no longer does.
struct Loss {
  const core::Queue* queue = nullptr;
  Probe message;
  /// The first exchange on its way that treats it differently.
  const core::Exchange* blamed = nullptr;
  /// If set, the exchange gives each message to one queue only, so that the message is just one of those that are lost.
  bool is_shared_out = false;
};

/// How messages are sent on: by their publisher, as dead letters, or by a shovel.
struct Passage {
  /// The exchange that they were sent to, and the key that they were given.
  std::string exchange;
  std::optional<std::string> key{};
  /// Whether they are sent in another way after the change.
  bool is_altered = false;
  Both<std::function<core::Route(const Probe&)>> route;
};

/// The kinds of message that can get to a queue, each with the exchange that it was last sent to.
using Arrivals = std::map<MessageKind, std::string>;

core::Route route_of(const Survey& survey, const Probe& probe);

/// Looks for the messages that a change to one vhost sends elsewhere. It follows the old bindings to make up messages,
/// and the two brokers say where each of them goes.
class RouteSearch : Pinned {
 public:
  explicit RouteSearch(Both<const Survey*> surveys);

  /// The messages come from `origin`. The search ends when `on_loss` returns false.
  void find_losses(const Passage& passage, const std::string& origin, const MessageKind& kind,
                   const std::function<bool(const Loss&)>& on_loss);
  /// The queue is one from before the change.
  const Arrivals& arrivals_at(const core::Queue& queue);

 private:
  class Walk;

  struct Delta {
    /// The exchange is gone, or picks among its bindings in another way.
    bool is_replaced = false;
    bool has_other_alternate = false;
    const core::Exchange* successor = nullptr;
    std::set<const core::Binding*> removed;
    std::vector<const core::Binding*> added;
    /// The removed bindings, and those to exchanges.
    std::vector<const core::Binding*> suspects;
  };

  const Delta& delta_of(const core::Exchange& exchange);
  void find_arrivals();

  Both<const Survey*> surveys_;
  /// No binding has this word, or as many words as `longest_`.
  std::string word_ = "example";
  std::size_t longest_ = 2;
  std::map<const core::Exchange*, Delta> deltas_;
  std::map<const core::Queue*, Arrivals> arrivals_;
};

}  // namespace brokersim::diff
