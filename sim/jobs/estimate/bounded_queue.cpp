#include "sim/jobs/estimate/bounded_queue.hpp"

#include "sim/jobs/estimate/markov.hpp"
#include "sim/jobs/estimate/misfit.hpp"

namespace brokersim::theory {
namespace {

double arrivals_per_second(Deployment& deployment, const core::Queue& queue) {
  deployment.cluster.broker().for_each_queue([&](const core::Queue& other) {
    assume(&other == &queue || !other.settings().dead_letters,
           "dead letters of queue '" + other.name() + "' might reach it");
  });
  double per_second = 0;
  for (const Publisher& publisher : deployment.publishers) {
    const PublisherSpec& spec = publisher.spec();
    assume(!publisher.workload().is_spread_by_id(), "an exchange routes each message by its id");
    for (std::size_t index = 0; index < spec.classes.size(); ++index) {
      const core::Content& content = publisher.workload().content_of(index);
      const std::vector<core::Queue*>& targets = deployment.cluster.broker().vhost(spec.vhost).route(content).queues;
      if (std::find(targets.begin(), targets.end(), &queue) == targets.end()) {
        continue;
      }
      assume(spec.rate && spec.rate->shape == Arrivals::Shape::poisson && spec.order.empty() && !spec.retry &&
                 !spec.outbox && (spec.confirm.strategy == Strategy::none || spec.confirm.strategy == Strategy::async),
             "publisher '" + spec.name + "' needs a Poisson rate, no resending, and the strategy none or async");
      assume(!spec.classes[index].ttl, "its messages have a TTL");
      per_second += spec.rate->per_second * *spec.classes[index].share;
    }
  }
  assume(per_second > 0, "no publisher sends to it");
  return per_second;
}

}  // namespace

QueueEstimate estimate_queue(Deployment& deployment, const core::Queue& queue) {
  constexpr std::uint64_t longest = 1'000'000;
  const core::QueueSettings& settings = queue.settings();
  assume(
      queue.type() == core::QueueType::classic && settings.max_length >= 1 && settings.max_length <= longest &&
          settings.max_bytes == core::unlimited && settings.message_ttl == never && !settings.single_active_consumer,
      "it needs to be a classic queue of 1 to a million messages, with no other limit and no single active consumer");
  const ConsumerSpec* spec = nullptr;
  for (const Consumer& consumer : deployment.consumers) {
    assume(consumer.spec().onward_publishes().empty(),
           "what consumer '" + consumer.name() + "' publishes might reach it");
  }
  for (const Feed& feed : deployment.shared.feeds) {
    assume(&feed.queue() != &queue || std::exchange(spec, &feed.consumer().spec()) == nullptr,
           "it has several consumers");
  }
  assume(spec != nullptr, "it has no consumer");
  assume(spec->queues.size() == 1, "consumer '" + spec->name + "' serves other queues too");
  const HandlerSpec& handler = spec->handler;
  assume(spec->prefetch == 1 && spec->settles_after_handler() && !spec->polls && !spec->shares_channel &&
             spec->concurrency != formats::largest_int && spec->max_concurrency <= spec->concurrency &&
             spec->batch.size == 1 && spec->class_handlers.empty() && !handler.can_fail() &&
             !handler.holds_on_success && handler.delay.center == 0 &&
             handler.time.kind == Distribution::Kind::exponential,
         "consumer '" + spec->name + "' needs prefetch 1, late acks, and one exponential handler that never fails");
  // A worker's place is free again only when its ack has arrived and the next delivery has come.
  const Time round_trip = deployment.cluster.scenario().network.rtt.center;
  assume(round_trip * 50 <= handler.time.center && handler.time.center >= 5 * millisecond,
         "a call must take at least 5 ms and 50 round trips, for a worker's time to be nearly exponential");

  QueueEstimate estimate{.offered_per_second = arrivals_per_second(deployment, queue)};
  const double service = 1 / to_seconds(handler.time.center + round_trip);
  const std::size_t workers = std::size_t{spec->instances} * spec->concurrency;
  const std::size_t full = workers + settings.max_length;
  std::vector<Transition> transitions;
  for (std::size_t held = 0; held < full; ++held) {
    transitions.push_back({held, held + 1, estimate.offered_per_second});
    transitions.push_back({held + 1, held, service * static_cast<double>(std::min(held + 1, workers))});
  }
  const double load = estimate.offered_per_second / service;
  const std::vector<double> shares = stationary_distribution(
      full + 1, transitions, load < static_cast<double>(workers) ? static_cast<std::size_t>(load) : full);
  estimate.overflow_chance = shares.back();
  estimate.ready.resize(settings.max_length + 1);
  for (std::size_t held = 0; held <= full; ++held) {
    const std::size_t ready = held - std::min(held, workers);
    estimate.ready[ready] += shares[held];
    estimate.mean_ready += static_cast<double>(ready) * shares[held];
  }
  return estimate;
}

}  // namespace brokersim::theory
