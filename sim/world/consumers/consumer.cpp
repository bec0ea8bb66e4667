#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

Consumer::Consumer(Cluster& cluster, const ConsumerSpec& spec, int index, const std::vector<Process*>& processes,
                   SharedState& shared)
    : spec_(spec), index_(index), dice_(cluster.scenario().dice().with("client").with(spec.name)), shared_(shared) {
  for (std::size_t source = 0; source < spec.queues.size(); ++source) {
    feeds_.push_back(&shared.feeds.emplace_back(cluster, *this, static_cast<SourceIndex>(source)));
  }
  choose_prefetch(cluster);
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
    instance.start_at(instance.process().cluster().engine().now() + time);
  }
}

void Consumer::choose_prefetch(Cluster& cluster) {
  const BrokerSpec& broker = cluster.scenario().broker;
  const bool all_are_classic = std::all_of(
      feeds_.begin(), feeds_.end(), [](const Feed* feed) { return feed->queue().type() == core::QueueType::classic; });
  const bool asks = spec_.global_prefetch == GlobalPrefetch::classic_before_4
                        ? all_are_classic && broker.release.version() == core::Version::v3_13
                        : spec_.global_prefetch == GlobalPrefetch::on;
  has_global_prefetch_ = asks && !spec_.polls && spec_.prefetch > 0 && broker.limits().permits_global_prefetch;
  try {
    for (const Feed* feed : feeds_) {
      if (has_global_prefetch_ && feed->is_modelled()) {
        feed->queue().check_subscribe({}, true);
      }
    }
  } catch (const core::AmqpError& error) {
    refusal_ = error.reply_text();
  }
}

bool Consumer::is_present() const {
  return std::any_of(instances_.begin(), instances_.end(), [](const ConsumerInstance& instance) {
    return instance.subscriptions().front().has_started() && !instance.process().is_gone();
  });
}

}  // namespace brokersim
