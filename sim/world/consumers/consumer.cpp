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
  for (std::size_t index = spec_.instances - spec_.later_instances; index < spec_.instances; ++index) {
    instances_[index].process().set_retired(true);
    instances_[index].process().crash(forever);
  }
  if (spec_.shovel && spec_.shovel->step) {
    return;
  }
  const Time time = spec_.start.draw(dice_.with("start"));
  for (ConsumerInstance& instance : instances_) {
    instance.start_at(instance.process().cluster().engine().now() + time);
  }
}

void Consumer::scale_to(std::uint32_t count) {
  for (std::size_t index = 0; index < instances_.size(); ++index) {
    Process& process = instances_[index].process();
    const bool must_stop = index >= count && !process.is_retired();
    process.set_retired(index >= count);
    if (must_stop) {
      instances_[index].shutdown().signal(process.cluster().engine().now());
    }
  }
}

void Consumer::move_to(const std::vector<std::string>& queues, Time downtime) {
  for (Feed* feed : feeds_) {
    feed->set_in_use(std::find(queues.begin(), queues.end(), spec_.queues[feed->index()]) != queues.end());
  }
  for (ConsumerInstance& instance : instances_) {
    instance.shutdown().signal(instance.process().cluster().engine().now() + downtime);
  }
}

bool Consumer::is_retired() const { return instances_.front().process().is_retired(); }

void Consumer::choose_prefetch(Cluster& cluster) {
  const core::BrokerConfig& limits = cluster.broker().limits();
  const bool all_are_classic = std::all_of(feeds_.begin(), feeds_.end(), [](const Feed* feed) {
    return !feed->is_in_use() || feed->queue().type() == core::QueueType::classic;
  });
  // Only the versions before 4 have mirroring.
  const bool asks = spec_.global_prefetch == GlobalPrefetch::classic_before_4
                        ? all_are_classic && limits.has_mirroring
                        : spec_.global_prefetch == GlobalPrefetch::on;
  has_global_prefetch_ = asks && !spec_.polls && spec_.prefetch > 0 && limits.permits_global_prefetch;
  refusal_.clear();
  try {
    for (const Feed* feed : feeds_) {
      if (has_global_prefetch_ && feed->is_in_use() && feed->is_modelled()) {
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
