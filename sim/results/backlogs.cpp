#include "sim/results/backlogs.hpp"

#include "sim/results/trend.hpp"

namespace brokersim {
namespace {

Backlogs::Level level_of(const Publisher& publisher) {
  Backlogs::Level level{.arrivals = publisher.workload().produced()};
  for (const PublisherInstance& instance : publisher.instances()) {
    const Socket* socket = instance.process().socket();
    if (!instance.has_left()) {
      level.backlog +=
          std::max<std::uint64_t>(instance.in_hand(), socket != nullptr ? socket->requests_in_flight() : 0);
      level.is_waiting |= instance.has_backlog();
    }
  }
  return level;
}

}  // namespace

Backlogs::Backlogs(World& world, Time first, Time span)
    : world_(world),
      first_(first),
      span_(span),
      looks_under_load_(world.publishers().size()),
      timer_(world.cluster().engine(), Callback::to<&Backlogs::look>(this)) {
  std::map<Account, std::size_t> known;
  for (const Feed& feed : world.feeds()) {
    const auto [place, is_new] = known.try_emplace(feed.account(), places_.size());
    place_of_.push_back(place->second);
    if (is_new) {
      places_.push_back({.feed = &feed});
    }
  }
  for (const Publisher& publisher : world.publishers()) {
    if (publisher.workload().is_paced()) {
      places_.push_back({.publisher = &publisher});
    }
  }
  for (const Downstream& downstream : world.downstreams()) {
    places_.push_back({.downstream = &downstream});
  }
  world.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    if ((queue.settings().dead_letters || queue.vhost().is_delay_store(queue)) &&
        !known.contains(world.cluster().accounts().of(queue))) {
      delays_.push_back(&queue);
    }
  });
  timer_.set_background(true);
  timer_.set(first);
}

void Backlogs::look() {
  const Time now = world_.now();
  times_.push_back(now);
  std::uint64_t& under_way = under_way_.emplace_back(0);
  for (const core::Queue* queue : delays_) {
    under_way += queue->ready();
  }
  for (Place& place : places_) {
    Level& level = place.levels.emplace_back();
    if (place.publisher != nullptr) {
      level = level_of(*place.publisher);
    } else if (place.downstream != nullptr) {
      const std::uint64_t waiting = place.downstream->waiting(now);
      level = {waiting, place.downstream->statistics().calls, waiting > 0};
    } else {
      const Totals::Queue& totals = world_.cluster().ledger().totals().queues[place.feed->account()];
      level = {.arrivals = totals.copies, .shed = totals.shed};
    }
  }
  std::vector<bool> is_served(places_.size());
  for (std::size_t index = 0; index < place_of_.size(); ++index) {
    const Feed& feed = world_.feeds()[index];
    const Consumer& consumer = feed.consumer();
    if (!feed.is_attended() || feed.is_jammed()) {
      continue;
    }
    const std::size_t place = place_of_[index];
    Level& level = places_[place].levels.back();
    if (!is_served[place]) {
      is_served[place] = true;
      level.backlog = feed.queue().ready();
      level.is_busy = true;
      under_way += level.backlog + feed.queue().unacked();
    }
    consumer.for_each_subscription([&](const Subscription& subscription) {
      // A batch that is filling waits for messages, and not for a worker.
      const std::size_t batch = consumer.spec().batch.size;
      level.backlog += subscription.buffered(feed) / batch * batch;
      level.is_busy &= !subscription.has_free_worker() || subscription.instance().process().is_retired();
    });
    level.is_waiting = level.backlog > 0;
  }
  for (std::size_t index = 0; index < looks_under_load_.size(); ++index) {
    looks_under_load_[index] += world_.publishers()[index].is_exhausted() ? 0 : 1;
  }

  // The gaps are uneven, so that the samples do not fall in step with bursts or recurring faults.
  constexpr double looks_in_span = 48;
  const double gap =
      static_cast<double>(std::max(span_, now - first_)) / looks_in_span * (0.5 + Dice(0).with(times_.size()).unit());
  const Time last = world_.scenario().duration - 1;
  if (now < last) {
    timer_.set(std::min(now + 1 + static_cast<Time>(gap), last));
  }
}

bool Backlogs::is_catching_up(Time from, Time to, bool decisive) const {
  bool is_draining = false;
  double rise = 0;
  for (const Place& place : places_) {
    const trend::Levels levels = between(place, from, to);
    is_draining |= trend::is_draining(levels);
    rise += trend::rise_in(levels);
  }
  return is_draining && (!decisive || rise <= 0);
}

bool Backlogs::is_filling() const {
  const auto middle = std::lower_bound(times_.begin(), times_.end(), times_.back() / 2) - times_.begin();
  return trend::is_above(static_cast<double>(under_way_.back()),
                         static_cast<double>(under_way_[static_cast<std::size_t>(middle)]));
}

std::span<const Backlogs::Level> Backlogs::between(const Place& place, Time from, Time to) const {
  const auto first = std::lower_bound(times_.begin(), times_.end(), from);
  const auto last = std::upper_bound(first, times_.end(), to);
  return {place.levels.begin() + (first - times_.begin()), place.levels.begin() + (last - times_.begin())};
}

}  // namespace brokersim
