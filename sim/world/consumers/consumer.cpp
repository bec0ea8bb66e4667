#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Consumer::Consumer(Cluster& cluster, const ConsumerSpec& spec, int index, const std::vector<Process*>& processes,
                   SharedState& shared)
    : cluster_(cluster),
      spec_(spec),
      index_(index),
      dice_(cluster.scenario().dice().with("client").with(spec.name)),
      shared_(shared),
      vhost_(cluster.broker().vhost(spec.vhost)),
      queue_(vhost_.find_queue(spec.queue)),
      account_(cluster.accounts().of(*queue_)),
      behaviours_(cluster.ledger().kind_count()) {
  if (const std::size_t classes = cluster.ledger().names().classes.size(); classes > 1) {
    statistics_.latency_by_class.resize(classes);
  }
  for (Process* process : processes) {
    instances_.emplace_back(*this, *process);
  }
}

void Consumer::start() {
  const Time time = spec_.start.draw(dice_.with("start"));
  for (ConsumerInstance& instance : instances_) {
    instance.start_at(time);
  }
}

const Behaviour& Consumer::add_behaviour(std::uint32_t kind) {
  behaviours_[kind] = std::make_unique<Behaviour>(cluster_, spec_, *queue_, kind, dice_, shared_.downstreams);
  return *behaviours_[kind];
}

void Consumer::find_queue(core::NodeId node) {
  const core::Queue* found =
      spec_.redeclares ? &cluster_.restore_queue(vhost_, spec_.queue, node) : vhost_.find_queue(spec_.queue);
  queue_ = found != nullptr ? found : queue_;
}

bool Consumer::awaits_queue() const {
  const core::Queue* found = vhost_.find_queue(spec_.queue);
  return found != nullptr ? found->is_down() : !spec_.redeclares;
}

bool Consumer::is_present() const {
  return std::any_of(instances_.begin(), instances_.end(), [](const ConsumerInstance& instance) {
    return instance.subscriptions().front().has_started() && !instance.process().is_gone();
  });
}

bool Consumer::has_left() const {
  bool has_left = true;
  for_each_subscription([&](const Subscription& subscription) {
    has_left &= subscription.is_stopped() || subscription.instance().process().is_lost();
  });
  return has_left;
}

bool Consumer::is_jammed() const {
  bool is_jammed = true;
  for_each_subscription([&](const Subscription& subscription) { is_jammed &= subscription.is_jammed(); });
  return is_jammed;
}

}  // namespace brokersim
