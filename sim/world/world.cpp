#include "sim/world/world.hpp"

namespace brokersim {

World::World(const Scenario& scenario, TraceSink* trace) : node_(engine_, scenario, trace) {
  std::vector<Client*> clients;
  // Consumers come first, so that those which start with the run are subscribed before anything is published.
  for (const ConsumerSpec& spec : scenario.consumers) {
    consumers_.push_back(std::make_unique<Consumer>(node_, spec, static_cast<int>(consumers_.size()), futile_calls_));
    clients.push_back(consumers_.back().get());
  }
  for (const PublisherSpec& spec : scenario.publishers) {
    publishers_.push_back(Publisher::create(node_, spec, static_cast<std::uint32_t>(publishers_.size())));
    clients.push_back(publishers_.back().get());
  }
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    faults_.push_back(std::make_unique<Fault>(node_, index, clients, consumers_));
  }
  if (trace != nullptr) {
    trace->begin(node_.ledger().names());
  }
}

void World::run(const Progress& progress) {
  outcome_ = simulate(progress);
  if (take_census() && outcome_ == Outcome::time_limit && !fault_may_end_loop()) {
    outcome_ = Outcome::livelock;
  }
  node_.ledger().close();
}

Outcome World::simulate(const Progress& progress) {
  constexpr std::uint64_t steps_between_reports = 1U << 13U;
  constexpr std::uint64_t first_suspicion = 16;
  // What falls due at the very end is outside the run, so that 10s at 100/s make 1000 messages.
  const Time last = scenario().duration - 1;
  std::uint64_t suspicion = first_suspicion;
  Time awaited_timeout = 0;
  for (std::uint64_t steps = 1;; ++steps) {
    if (!engine_.has_work() && now() >= awaited_timeout) {
      awaited_timeout = node_.broker().next_timeout();
      if (awaited_timeout > last) {
        return is_stalled() ? Outcome::stalled : Outcome::drained;
      }
    }
    if (!engine_.step(engine_.has_work() ? last : awaited_timeout) && now() == last) {
      return Outcome::time_limit;
    }
    if (futile_calls_ >= suspicion) [[unlikely]] {
      if (only_loops_are_left()) {
        return Outcome::livelock;
      }
      suspicion += suspicion / 2;
    }
    if (steps % steps_between_reports == 0 && progress) {
      progress(fraction_done());
    }
  }
}

double World::fraction_done() const {
  double least_produced = 1;
  for (const auto& publisher : publishers_) {
    const PublisherSpec& spec = publisher->spec();
    const bool is_counted = spec.count && *spec.count > 0 && !spec.until;
    least_produced = std::min(
        least_produced, is_counted ? static_cast<double>(publisher->produced()) / static_cast<double>(*spec.count) : 0);
  }
  return std::max(least_produced, static_cast<double>(now()) / static_cast<double>(scenario().duration));
}

bool World::is_stalled() {
  std::vector<bool> is_consumed(node_.accounts().names().size());
  for (const auto& consumer : consumers_) {
    is_consumed[consumer->account()] = true;
  }
  bool has_work =
      std::any_of(publishers_.begin(), publishers_.end(), [](const auto& publisher) { return !publisher->is_done(); });
  node_.broker().for_each_queue([&](const core::Queue& queue) {
    has_work |= is_consumed[node_.accounts().of(queue)] && queue.ready() + queue.unacked() > 0;
  });
  return has_work;
}

bool World::fault_may_end_loop() const {
  return std::any_of(faults_.begin(), faults_.end(), [](const auto& fault) {
    return fault->is_pending() && (!fault->spec().every || stops_the_broker(fault->spec().kind));
  });
}

bool World::only_loops_are_left() {
  if (fault_may_end_loop() || !node_.is_up() ||
      !std::all_of(publishers_.begin(), publishers_.end(),
                   [](const auto& publisher) { return publisher->is_done(); })) {
    return false;
  }
  Ledger& ledger = node_.ledger();
  bool all_loop = true;
  for (const Socket* socket : node_.open_sockets()) {
    socket->for_each_publish([&](Ticket /*ticket*/) { all_loop = false; });
  }
  for (const auto& consumer : consumers_) {
    all_loop &= consumer->is_connected();
    consumer->for_each_unhandled(
        [&](Ticket ticket) { all_loop &= ledger.debt(ticket, consumer->account()).is_looping; });
  }
  const std::vector<Motion> motions = motion_by_account();
  node_.broker().for_each_queue([&](const core::Queue& queue) {
    const Account account = node_.accounts().of(queue);
    queue.for_each_copy([&](const core::Entry& entry, core::Place place) {
      const bool is_at_rest = place == core::Place::undeliverable ||
                              (motions[account] != Motion::moving && place != core::Place::forwarding &&
                               entry.expiry >= scenario().duration);
      const bool goes_round =
          motions[account] == Motion::parked || place == core::Place::forwarding
              ? ledger[entry.message.ticket].is_looping()
              : place == core::Place::arriving_guarded || ledger.debt(entry.message.ticket, account).is_looping;
      all_loop &= is_at_rest || goes_round;
    });
  });
  return all_loop;
}

}  // namespace brokersim
