#include "sim/world/consumers/feed.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Feed::Feed(Cluster& cluster, Consumer& consumer, SourceIndex index)
    : cluster_(cluster),
      consumer_(consumer),
      index_(index),
      vhost_(cluster.broker().vhost(consumer.spec().vhost)),
      use_(index + consumer.spec().later_queues < consumer.spec().queues.size() ? Use::current : Use::later),
      queue_(&cluster.accounts().called(vhost_, consumer.spec().queues[index])),
      account_(cluster.accounts().of(*queue_)) {
  consumer.shared().rivals[account_].push_back(&consumer.spec());
}

// The copies of one message in two of a consumer's queues must not meet the same luck.
const Behaviour& Feed::add_behaviour(std::uint32_t kind) {
  const Dice dice = consumer_.spec().queues.size() == 1 ? consumer_.dice() : consumer_.dice().with(queue_->name());
  const std::uint32_t lower = behaviours_.empty() ? 0 : first_kind_ - std::min(first_kind_, kind);
  first_kind_ = behaviours_.empty() ? kind : first_kind_ - lower;
  behaviours_.resize(std::max<std::size_t>(behaviours_.size() + lower, kind - first_kind_ + 1));
  std::shift_right(behaviours_.begin(), behaviours_.end(), lower);
  Consumer::SharedState& shared = consumer_.shared();
  behaviours_[kind - first_kind_] = std::make_unique<Behaviour>(cluster_, consumer_.spec(), *queue_, kind, dice,
                                                                shared.downstreams, shared.rivals[account_]);
  return *behaviours_[kind - first_kind_];
}

void Feed::find_queue(core::NodeId node) {
  if (consumer_.spec().redeclares) {
    cluster_.restore_queue(vhost_, queue_->name(), node);
  }
  queue_ = &queue();
  if (consumer_.spec().redeclares && !consumer_.spec().shovel) {
    cluster_.rebind(vhost_, queue_->name());
  }
}

bool Feed::awaits_queue() const {
  return queue().deleted() ? !consumer_.spec().redeclares : cluster_.is_stopped(queue());
}

bool Feed::is_attended() const { return is_in_use() && consumer_.is_present(); }

bool Feed::has_left() const {
  bool has_left = true;
  consumer_.for_each_subscription([&](const Subscription& subscription) { has_left &= subscription.has_left(*this); });
  return has_left;
}

Departure Feed::departure() const {
  Departure first;
  consumer_.for_each_subscription([&](const Subscription& subscription) {
    if (first.why.empty()) {
      first = subscription.departure(*this);
    }
  });
  return first;
}

bool Feed::is_jammed() const {
  bool is_jammed = true;
  consumer_.for_each_subscription(
      [&](const Subscription& subscription) { is_jammed &= subscription.is_jammed(*this); });
  return is_jammed;
}

}  // namespace brokersim
