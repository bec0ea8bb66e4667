#include "sim/world/publishers/publisher.hpp"

namespace brokersim {

Publisher::Publisher(Cluster& cluster, const PublisherSpec& spec, std::uint32_t index,
                     const std::vector<Process*>& processes)
    : cluster_(cluster),
      engine_(cluster.engine()),
      spec_(spec),
      dice_(cluster.scenario().dice().with("client").with(spec.name)),
      start_time_(spec.start.draw(dice_.with("start"))),
      workload_(cluster, spec, index, dice_, start_time_),
      declarations_(cluster, spec),
      due_timer_(engine_, spec.backlog_of ? Callback::to<&Publisher::fill_queue>(this)
                                          : Callback::to<&Publisher::on_due>(this)) {
  if (spec.backlog_of) {
    due_timer_.set(engine_.now());
  }
  for (Process* process : processes) {
    instances_.emplace_back(*this, *process);
  }
}

void Publisher::start() {
  start_time_ += engine_.now();
  workload_.postpone(engine_.now());
  for (PublisherInstance& instance : instances_) {
    instance.start();
  }
  if (workload_.is_paced() && !is_exhausted()) {
    due_timer_.set(workload_.next_due());
  }
}

void Publisher::fill_queue() {
  core::Queue& queue = *cluster_.broker().vhost(spec_.vhost).find_queue(spec_.backlog_of.value_or(""));
  cluster_.broker().administer(engine_.now(), [&] {
    while (!is_exhausted()) {
      const core::Message message = workload_.request_for(workload_.produce()).message;
      cluster_.bookkeeper().found_in(queue, message);
      cluster_.alarms().found_in(queue, message);
      queue.add_to_backlog(message);
      cluster_.ledger().release(message.ticket);
    }
  });
}

void Publisher::on_due() {
  PublisherInstance& instance = instances_[spec_.instances == 1 ? 0 : workload_.issued() % spec_.instances];
  if (instance.process().is_alive()) {
    instance.accept(workload_.produce());
  } else {
    workload_.skip();
  }
  if (!is_exhausted()) {
    due_timer_.set(workload_.next_due());
    return;
  }
  // Batches that are not full have nothing more to wait for.
  for (PublisherInstance& each : instances_) {
    each.pump_all();
  }
}

std::uint64_t Publisher::in_hand() const {
  std::uint64_t count = 0;
  for (const PublisherInstance& instance : instances_) {
    count += instance.in_hand();
  }
  return count;
}

bool Publisher::is_done() const {
  const auto is_gone = [](const PublisherInstance& instance) { return instance.process().is_gone(); };
  return (is_exhausted() || std::all_of(instances_.begin(), instances_.end(), is_gone)) && in_hand() == 0;
}

}  // namespace brokersim
