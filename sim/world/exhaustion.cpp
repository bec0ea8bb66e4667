// The part of the world that says what has filled the memory.

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/world/world.hpp"

namespace brokersim {
namespace {

struct Pile {
  std::uint64_t messages;
  std::string story;
};

std::string quoted_name(Cluster& cluster, const core::Queue& queue) {
  return "'" + cluster.accounts().name_of(queue) + "'";
}

Pile pile_in_queues(Cluster& cluster) {
  std::uint64_t deepest = 0;
  std::string name;
  cluster.broker().for_each_queue([&](const core::Queue& queue) {
    if (const std::uint64_t depth = queue.ready() + queue.unacked() + queue.arriving();
        name.empty() || depth > deepest) {
      deepest = depth;
      name = quoted_name(cluster, queue);
    }
  });
  const auto in_all = static_cast<std::uint64_t>(cluster.bookkeeper().queued_messages());
  return {in_all,
          fmt::format("queue {} holds {} messages{}. Consume faster, set an x-max-length, or publish less", name,
                      grouped(deepest), deepest < in_all / 2 ? ", and all queues " + grouped(in_all) : "")};
}

Pile pile_at(Cluster& cluster, const Publisher& publisher) {
  std::uint64_t messages = 0;
  for (const PublisherInstance& instance : publisher.instances()) {
    const Socket* socket = instance.process().socket();
    messages += std::max<std::uint64_t>(instance.in_hand(), socket != nullptr ? socket->requests_in_flight() : 0);
  }
  const core::Route& route = cluster.broker().vhost(publisher.spec().vhost).route(publisher.workload().content_of(0));
  return {messages,
          fmt::format("publisher '{}' holds {} messages{}. Lower its rate, its count or the duration", publisher.name(),
                      grouped(messages),
                      route.queues.empty() ? "" : " for queue " + quoted_name(cluster, *route.queues.front()))};
}

Pile pile_at(Cluster& cluster, const Feed& feed) {
  const Consumer& consumer = feed.consumer();
  std::uint64_t messages = 0;
  consumer.for_each_subscription([&](const Subscription& subscription) { messages += subscription.buffered(feed); });
  return {messages, fmt::format("consumer '{}' holds {} messages from queue {}. Consume faster, or publish less",
                                consumer.name(), grouped(messages), quoted_name(cluster, feed.queue()))};
}

}  // namespace

std::string World::describe_exhaustion() {
  constexpr std::uint64_t too_few_to_blame = 100'000;
  Pile largest{too_few_to_blame,
               "its history is too long: a trace, lost connections, or the deaths of a message. Shorten the duration"};
  const auto weigh = [&](Pile pile) {
    if (pile.messages > largest.messages) {
      largest = std::move(pile);
    }
  };
  weigh(pile_in_queues(cluster()));
  for (const Publisher& publisher : publishers()) {
    weigh(pile_at(cluster(), publisher));
  }
  for (const Feed& feed : feeds()) {
    weigh(pile_at(cluster(), feed));
  }
  return fmt::format("the run would exhaust the memory: after {} virtual s, {}.", rounded(to_seconds(now())),
                     largest.story);
}

}  // namespace brokersim
