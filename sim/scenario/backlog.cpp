#include "sim/scenario/backlog.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "sim/scenario/idle_host.hpp"
#include "sim/scenario/install.hpp"

namespace brokersim {
namespace {

/// The classes of one publisher that go straight to a queue.
struct Supply {
  const PublisherSpec* publisher = nullptr;
  std::vector<std::uint32_t> classes;
};

/// Each queue's first publisher.
std::map<const core::Queue*, Supply> supplies_of(const Scenario& scenario, core::Broker& broker) {
  std::map<const core::Queue*, Supply> supplies;
  for (const PublisherSpec& publisher : scenario.publishers) {
    const core::VirtualHost& vhost = broker.vhost(publisher.vhost);
    for (std::uint32_t index = 0; index < publisher.classes.size(); ++index) {
      const MessageClass& message = publisher.classes[index];
      const core::Content content(message.exchange, message.routing_key, {{"headers", {message.headers}}});
      for (const core::Queue* queue : vhost.find_route(vhost.find_exchange(message.exchange), content).queues) {
        if (message.share > 0 &&
            supplies.try_emplace(queue, Supply{&publisher}).first->second.publisher == &publisher) {
          supplies[queue].classes.push_back(index);
        }
      }
    }
  }
  return supplies;
}

void take_classes(PublisherSpec& backlog, const Supply& supply) {
  double all_shares = 0;
  for (const std::uint32_t index : supply.classes) {
    all_shares += backlog.classes.emplace_back(supply.publisher->classes[index]).share.value_or(0);
  }
  for (MessageClass& message : backlog.classes) {
    message.share = message.share.value_or(0) / all_shares;
    message.ttl.reset();
    message.must_reach.clear();
    message.declared_queues.clear();
  }
  for (const PublisherSpec::Run& run : supply.publisher->order) {
    if (const auto found = std::find(supply.classes.begin(), supply.classes.end(), run.message_class);
        found != supply.classes.end()) {
      backlog.order.push_back({static_cast<std::uint32_t>(found - supply.classes.begin()), run.count});
    }
  }
}

/// A message as a binding of the queue would have brought it, or else as the default exchange would.
MessageClass message_for(const core::Queue& queue, const core::method::Bind* bind) {
  MessageClass message{.name = "default", .share = 1, .routing_key = queue.name(), .size = {.center = 1024}};
  if (bind != nullptr) {
    message.exchange = bind->source;
    message.routing_key = bind->routing_key;
    message.headers = bind->arguments;
    message.headers.erase("x-match");
    if (queue.vhost().find_exchange(bind->source)->matching() == core::Matching::topic) {
      boost::replace_all(message.routing_key, "#", "any");
      boost::replace_all(message.routing_key, "*", "any");
    }
  }
  return message;
}

void check_room(const Topology::Queue& written, const core::Queue& queue, const PublisherSpec& backlog) {
  const core::QueueSettings& settings = queue.settings();
  const std::uint64_t count = backlog.count.value_or(0);
  double bytes = 0;
  for (const MessageClass& message : backlog.classes) {
    bytes += static_cast<double>(count) * message.share.value_or(0) * static_cast<double>(message.size.center);
  }
  std::string problem;
  if (queue.storage() == core::Queue::Storage::none) {
    problem = "is not simulated, so it cannot have one";
  } else if (queue.type() == core::QueueType::quorum && settings.overflow == core::Overflow::reject_publish) {
    // Such a queue overshoots its limit, and keeps what it has when the limit is lowered.
    return;
  } else if (count > settings.max_length) {
    problem = fmt::format("holds at most {} messages", fmt::group_digits(settings.max_length));
  } else if (bytes > static_cast<double>(settings.max_bytes)) {
    problem = fmt::format("holds at most {} bytes", fmt::group_digits(settings.max_bytes));
  }
  if (!problem.empty()) {
    throw InputError(written.where, fmt::format("backlog: queue '{}' {}", queue.name(), problem));
  }
}

}  // namespace

void add_backlogs(Scenario& scenario) {
  const auto has_backlog = [](const Topology::Queue& queue) { return queue.backlog.messages > 0; };
  if (std::none_of(scenario.topology.queues.begin(), scenario.topology.queues.end(), has_backlog)) {
    return;
  }
  IdleHost host;
  core::Broker broker(host, scenario.broker.limits());
  install(scenario.topology, broker);
  std::map<const core::Queue*, Supply> supplies = supplies_of(scenario, broker);
  std::map<const core::Queue*, const core::method::Bind*> bindings;
  for (const Topology::Binding& binding : scenario.topology.bindings) {
    if (!binding.declaration.to_exchange) {
      bindings.emplace(broker.vhost(binding.vhost).find_queue(binding.declaration.destination), &binding.declaration);
    }
  }
  std::vector<PublisherSpec> backlogs;
  for (const Topology::Queue& written : scenario.topology.queues) {
    if (!has_backlog(written)) {
      continue;
    }
    const core::Queue& queue = *broker.vhost(written.vhost).find_queue(written.declaration.queue);
    PublisherSpec& backlog = backlogs.emplace_back();
    backlog.name = "backlog/" + qualified_name(written.vhost, queue.name());
    backlog.vhost = written.vhost;
    backlog.instances = 0;
    backlog.lives_in_node = true;
    backlog.declares = false;
    backlog.count = written.backlog.messages;
    backlog.backlog_of = queue.name();
    // A message's exchange and key decide where it goes as a dead letter, so they must be ones that lead here.
    if (supplies.contains(&queue)) {
      take_classes(backlog, supplies[&queue]);
    } else {
      backlog.classes = {message_for(queue, bindings[&queue])};
    }
    for (MessageClass& message : backlog.classes) {
      message.size = written.backlog.size.value_or(message.size);
      message.persistent = true;
    }
    check_room(written, queue, backlog);
  }
  scenario.publishers.insert(scenario.publishers.end(), backlogs.begin(), backlogs.end());
}

}  // namespace brokersim
