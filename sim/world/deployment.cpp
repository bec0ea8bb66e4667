#include "sim/world/deployment.hpp"

namespace brokersim {
namespace {

TraceNames names_of_clients(const Scenario& scenario) {
  TraceNames names;
  for (const PublisherSpec& publisher : scenario.publishers) {
    names.publishers.push_back(publisher.name);
  }
  for (const ConsumerSpec& consumer : scenario.consumers) {
    names.consumers.push_back(consumer.name);
  }
  for (const ProgramSpec& program : scenario.programs) {
    names.publishers.push_back(program.name);
    names.consumers.push_back(program.name);
  }
  return names;
}

}  // namespace

Deployment::Deployment(Engine& engine, const Scenario& scenario, TraceSink* trace)
    : ledger(engine, names_of_clients(scenario), trace), cluster(engine, scenario, ledger), processes(cluster) {
  shared.failures.resize(cluster.accounts().names().size());
  for (const DownstreamSpec& spec : scenario.downstreams) {
    shared.downstreams.emplace_back(spec);
  }
  for (const PublisherSpec& spec : scenario.publishers) {
    publishers.emplace_back(cluster, spec, static_cast<std::uint32_t>(publishers.size()), processes.of(spec));
  }
  for (const ConsumerSpec& spec : scenario.consumers) {
    consumers.emplace_back(cluster, spec, static_cast<int>(consumers.size()), processes.of(spec), shared);
  }
  for (const ProgramSpec& spec : scenario.programs) {
    programs.emplace_back(spec);
  }
  if (scenario.audience != Audience::programs) {
    start_clients();
  }
}

void Deployment::start_clients() {
  // Consumers come first, so that those which start with the run are subscribed before anything is published.
  for (Consumer& consumer : consumers) {
    consumer.start();
  }
  for (Publisher& publisher : publishers) {
    publisher.start();
  }
}

bool Deployment::is_delay(const core::Queue& queue) {
  if (queue.settings().message_ttl >= cluster.scenario().duration || !queue.settings().dead_letters) {
    return false;
  }
  const auto [known, is_new] = delays_.try_emplace(&queue, false);
  if (is_new) {
    std::set<std::string> seen;
    known->second = leads_to_consumer(queue.vhost(), *queue.settings().dead_letters, seen);
  }
  return known->second;
}

// Without a key of its own, a dead letter may match any binding.
bool Deployment::leads_to_consumer(const core::VirtualHost& vhost, const core::DeadLetterAddress& address,
                                   std::set<std::string>& seen) {
  const auto goes_on_from = [&](const core::Queue* queue) {
    const auto consumes_it = [&](const Feed& feed) { return &feed.queue() == queue; };
    return queue != nullptr && (std::any_of(shared.feeds.begin(), shared.feeds.end(), consumes_it) || is_delay(*queue));
  };
  const core::Exchange* exchange = vhost.find_exchange(address.exchange);
  if (address.routing_key) {
    const core::Route route = vhost.find_route(exchange, core::Content(address.exchange, *address.routing_key, {}));
    return std::any_of(route.queues.begin(), route.queues.end(), goes_on_from);
  }
  return exchange != nullptr && seen.insert(address.exchange).second &&
         std::any_of(exchange->bindings().begin(), exchange->bindings().end(), [&](const core::Binding& binding) {
           return binding.to_exchange ? leads_to_consumer(vhost, {binding.destination}, seen)
                                      : goes_on_from(vhost.find_queue(binding.destination));
         });
}

std::uint64_t Deployment::backlog() {
  std::uint64_t count = 0;
  for (const Publisher& publisher : publishers) {
    count += publisher.in_hand();
  }
  for (const Socket* socket : cluster.open_sockets()) {
    count += socket->requests_in_flight();
  }
  std::vector<bool> is_consumed(ledger.names().queues.size());
  for (const Feed& feed : shared.feeds) {
    is_consumed[feed.account()] = is_consumed[feed.account()] || feed.is_attended();
  }
  for (const Program& program : programs) {
    for (const Account account : program.queues) {
      is_consumed[account] = is_consumed[account] || program.is_present;
    }
  }
  for (const Consumer& consumer : consumers) {
    if (consumer.spec().ack == AckMode::no_ack) {
      consumer.for_each_subscription([&](const Subscription& subscription) { count += subscription.buffered(); });
    }
  }
  count += static_cast<std::uint64_t>(cluster.bookkeeper().queued_messages());
  cluster.broker().for_each_queue([&](const core::Queue& queue) {
    const Account account = cluster.accounts().of(queue);
    const bool is_parked = !is_consumed[account] && !is_delay(queue);
    count -= is_parked ? queue.ready() : 0;
  });
  return count;
}

std::uint64_t Deployment::usual_traffic() const {
  std::uint64_t count = 0;
  for (const Consumer& consumer : consumers) {
    count += consumer.instances().size() * consumer.instances().front().subscriptions().size();
  }
  const auto is_exhausted = [](const Publisher& publisher) { return publisher.is_exhausted(); };
  return std::all_of(publishers.begin(), publishers.end(), is_exhausted) ? 0 : count;
}

bool Deployment::has_recovered() const {
  return std::all_of(processes.all().begin(), processes.all().end(),
                     [](const Process& process) { return process.has_recovered(); }) &&
         std::all_of(programs.begin(), programs.end(), [&](const Program& program) {
           return program.silent_until <= ledger.now() && program.has_recovered();
         });
}

}  // namespace brokersim
