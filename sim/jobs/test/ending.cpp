#include "sim/jobs/test/ending.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"

namespace brokersim::test {
namespace {

/// Why the program will go round for ever; empty if it may not.
std::string loop_of(const Subject& subject, const World& world) {
  constexpr std::uint64_t most_channels = 3;
  constexpr std::uint64_t most_requeues = 1000;
  constexpr Time longest_requeueing = 10 * second;
  constexpr std::uint64_t most_starts = 5;
  std::uint64_t excuses = 0;
  for (const Fault& fault : world.faults()) {
    excuses += fault.fired();
  }
  const core::Queue* queue = subject.fruitless_queue;
  if (queue != nullptr && queue->settings().limits_requeues(true)) {
    excuses += queue->settings().delivery_limit;
  }
  if (queue != nullptr && subject.fruitless_channels >= most_channels + excuses) {
    return fmt::format("{} times in a row its channel ended before it acknowledged anything from '{}'{}",
                       subject.fruitless_channels, queue->name(),
                       subject.missed_heartbeats > 0 ? ", as it misses its heartbeats while it works" : "");
  }
  if (queue != nullptr && subject.fruitless_requeues >= most_requeues &&
      world.now() - subject.first_fruitless_requeue >= longest_requeueing &&
      queue->settings().message_ttl >= world.scenario().duration) {
    return fmt::format("it has requeued {} deliveries of '{}' in a row", grouped(subject.fruitless_requeues),
                       queue->name());
  }
  return subject.fruitless_starts >= most_starts + excuses
             ? fmt::format("it has failed {} times in a row without finishing anything", subject.fruitless_starts)
             : "";
}

/// What a running program has left undone; empty if nothing.
std::string neglect_of(const Subject& subject, World& world) {
  const std::set<const core::Queue*> subscribed = subject.program.subscriptions();
  std::string neglect;
  world.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    if (queue.ready() > 0 && subject.program.queues.contains(world.cluster().accounts().of(queue))) {
      neglect =
          fmt::format(fmt::runtime(subscribed.contains(&queue) || subject.polls ? "it takes nothing more from '{}'"
                                                                                : "it is no longer subscribed to '{}'"),
                      queue.name());
    }
  });
  const auto& sockets = subject.program.sockets;
  if (std::any_of(sockets.begin(), sockets.end(), [](const auto& each) { return each.first->is_blocked(); })) {
    return "its connection is blocked by an alarm";
  }
  if (!subject.unsettled.empty()) {
    return fmt::format("it holds {} deliveries that it does not settle", grouped(subject.unsettled.size()));
  }
  if (!neglect.empty() || !subscribed.empty()) {
    return neglect;
  }
  if (!subject.program.spec.is_service()) {
    return "it does nothing, and does not exit";
  }
  if (subject.polls) {
    return "";
  }
  return subject.has_subscribed                      ? "it has lost its subscription, and does not subscribe again"
         : subject.count_of(WireEvent::publish) == 0 ? "it never subscribes"
                                                     : "";
}

/// Whether a running program may yet do something that changes a fate.
bool may_have_more_to_do(const Subject& subject) {
  return !subject.program.spec.is_service() || (!subject.has_subscribed && !subject.polls) ||
         subject.receipts.awaited_marks() + subject.publications.unfinished() > 0;
}

/// An application subscribes to its queues one by one, so one with messages may just not have had its turn.
bool may_subscribe_to_more(const Subject& subject, World& world) {
  constexpr Time longest_gap = 3 * second;
  bool has_unread_queue = false;
  world.cluster().broker().for_each_queue(
      [&](const core::Queue& queue) { has_unread_queue |= queue.ready() > 0 && queue.consumer_count() == 0; });
  return has_unread_queue && world.now() - subject.subscribed_at < longest_gap;
}

/// A handler may take any time, so only the run's duration limits the wait for its mark or its acknowledgement.
bool is_at_work(const Subject& subject) {
  return std::any_of(subject.unsettled.begin(), subject.unsettled.end(),
                     [](const Receipts::Receipt* receipt) { return receipt->marks < receipt->deliveries; });
}

}  // namespace

std::optional<Ending> ending_of(const std::deque<Subject>& subjects, World& world) {
  constexpr Time least_quiet = 200 * millisecond;
  for (const Subject& subject : subjects) {
    if (const std::string loop = loop_of(subject, world); !loop.empty()) {
      return Ending{Outcome::livelock, {{subject.name(), loop}}};
    }
  }
  const Time now = world.now();
  const Time duration = world.scenario().duration;
  if (now >= duration) {
    return Ending{Outcome::time_limit};
  }
  Time quiet = now - subjects.front().shared.last_activity;
  for (const Fault& fault : world.faults()) {
    quiet = fault.over_at() < duration ? std::min(quiet, now - fault.over_at()) : quiet;
  }
  if (quiet < least_quiet || world.cluster().engine().next_work() < duration) {
    return std::nullopt;
  }
  Ending ending{Outcome::drained};
  for (const Subject& subject : subjects) {
    if (!subject.supervisor.is_running()) {
      if (subject.supervisor.will_start_again()) {
        return std::nullopt;
      }
      continue;
    }
    const std::string neglect = neglect_of(subject, world);
    if (is_at_work(subject) || may_subscribe_to_more(subject, world) ||
        ((!neglect.empty() || may_have_more_to_do(subject)) &&
         std::min(quiet, now - subject.supervisor.started_at()) < subject.program.spec.patience)) {
      return std::nullopt;
    }
    if (!neglect.empty()) {
      ending.outcome = Outcome::stalled;
      ending.waits.push_back({subject.name(), neglect});
    }
  }
  return ending;
}

}  // namespace brokersim::test
