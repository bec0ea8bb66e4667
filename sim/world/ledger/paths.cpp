#include "sim/world/ledger/paths.hpp"

#include <algorithm>

namespace brokersim {

void Paths::start(std::uint32_t kind, Spread spread) {
  const auto root = static_cast<NodeId>(nodes_.size());
  if (by_leg_.try_emplace({kind, Leg{}}, root).second) {
    nodes_.push_back({{}, root, kind, &*spreads_.insert(std::move(spread)).first});
  }
}

void Paths::label(const core::Content& content, std::uint32_t kind, Leg source, Reason reason) {
  if (content.label() == 0) {
    content.set_label(static_cast<std::uint32_t>(departures_.size()));
    departures_.emplace_back();
  } else if (source_of(content) == source) {
    return;
  }
  Departure& departure = departures_[content.label()];
  departure.source = node_of(kind, source);
  departure.reason = reason;
}

HopId Paths::hop_of(const core::Content& content, Spread spread) {
  const Spread* known = &*spreads_.insert(std::move(spread)).first;
  Departure& departure = departures_[content.label()];
  Hop hop{nodes_[departure.source].leg, departure.reason >= Reason::success, {}};
  for (const Account account : known->accounts) {
    auto place = std::lower_bound(departure.targets.begin(), departure.targets.end(), Leg{account});
    if (place == departure.targets.end() || place->account != account) {
      const NodeId node = destination(departure, account, known);
      place = departure.targets.insert(place, nodes_[node].leg);
    }
    hop.targets.push_back(*place);
  }
  const auto [place, is_new] = hop_ids_.try_emplace(std::move(hop), static_cast<HopId>(hops_.size()));
  if (is_new) {
    hops_.push_back(&place->first);
  }
  return place->second;
}

Leg Paths::later_leg_of(const core::Content& content, Account account) const {
  const std::vector<Leg>& targets = departures_[content.label()].targets;
  return *std::lower_bound(targets.begin(), targets.end(), Leg{account});
}

Paths::NodeId Paths::node_of(std::uint32_t kind, Leg leg) {
  if (const auto known = by_leg_.find({kind, leg}); known != by_leg_.end()) {
    return known->second;
  }
  const NodeId root = by_leg_.at({kind, Leg{}});
  return child_of(root, leg.account, nodes_[root].spread);
}

Paths::NodeId Paths::child_of(NodeId parent, Account account, const Spread* spread) {
  const auto [place, is_new] = children_.try_emplace({parent, account}, static_cast<NodeId>(nodes_.size()));
  if (!is_new) {
    return place->second;
  }
  const std::uint32_t kind = nodes_[parent].kind;
  Leg leg{account};
  if (nodes_[parent].parent != parent) {
    const Leg latest = std::prev(by_leg_.upper_bound({kind, {account, Leg::last_branch}}))->first.second;
    leg.branch = latest.account == account ? std::min<std::uint16_t>(latest.branch + 1, Leg::last_branch) : 1;
  }
  nodes_.push_back({leg, parent, kind, spread});
  by_leg_.try_emplace({kind, leg}, place->second);
  return place->second;
}

const Paths::Spread* Paths::joined(const Spread& left, const Spread& right) {
  Spread both{left.exchanges, {}};
  both.exchanges.insert(both.exchanges.end(), right.exchanges.begin(), right.exchanges.end());
  std::set_union(left.accounts.begin(), left.accounts.end(), right.accounts.begin(), right.accounts.end(),
                 std::back_inserter(both.accounts));
  return &*spreads_.insert(std::move(both)).first;
}

Paths::NodeId Paths::destination(const Departure& departure, Account account, const Spread* spread) {
  const NodeId source = departure.source;
  bool is_same_event = departure.reason != Reason::new_event;
  // The step nearest to the publisher decides, as that is where the path to this queue first branched off.
  const bool is_moved = departure.reason == Reason::moved;
  NodeId parent = is_moved ? nodes_[source].parent : source;
  const Spread* first = is_moved ? joined(*nodes_[source].spread, *spread) : spread;
  for (NodeId step = source; nodes_[step].parent != step; step = nodes_[step].parent) {
    if (nodes_[step].leg.account == account) {
      return step;
    }
    const Spread& earlier = *nodes_[step].spread;
    if (is_same_event && std::binary_search(earlier.accounts.begin(), earlier.accounts.end(), account) &&
        std::find_first_of(earlier.exchanges.begin(), earlier.exchanges.end(), spread->exchanges.begin(),
                           spread->exchanges.end()) != earlier.exchanges.end()) {
      parent = nodes_[step].parent;
      first = &earlier;
    }
    is_same_event &= !nodes_[step].is_new_event;
  }
  const NodeId child = child_of(parent, account, first);
  nodes_[child].is_new_event |= parent == source && departure.reason == Reason::new_event;
  nodes_[child].is_new_event |= is_moved && parent == nodes_[source].parent && nodes_[source].is_new_event;
  return child;
}

}  // namespace brokersim
