// Routes that are lost or narrowed, for publishes and for dead letters.

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/diff/topologies.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule queue_removed{"queue-removed", "Its backlog goes with it, and what is sent to it reaches nobody."};
constexpr Rule route_lost{"route-lost", "A queue no longer gets messages that it got before."};
constexpr Rule dead_letters_lost{"dead-letter-route-lost", "Dead letters no longer get to the queue that took them."};

/// Gives the experiment the queue, or a stand-in without bindings if the queue is gone, and a consumer of it.
void read_target(const Vhost& vhost, bool is_after, const std::string& name, audit::Experiment& plan) {
  const core::Queue* queue = vhost.queue(is_after, name);
  if (queue != nullptr) {
    plan.other_routes.push_back({"", name});
  } else {
    plan.new_queues.push_back(name);
  }
  read_all(plan, queue != nullptr ? *queue : *vhost.queue(false, name));
}

void find_removed_queues(const Vhost& vhost, Changes& changes) {
  for (const core::Queue* queue : vhost.surveys.before->queues()) {
    if (vhost.keeps(queue->name())) {
      continue;
    }
    const auto planner = [&vhost, queue](bool is_after) {
      audit::Experiment plan = vhost.publish_to(is_after, queue->name()).tell("A message is sent to it by name.");
      if (!is_after && queue->type() != core::QueueType::stream) {
        plan.consume(*queue, "prefetch: 1");
      }
      return std::vector{plan.expect({"lost"}, "0").expect({"unmodelled"}, "{min: 0}")};
    };
    changes.regressions.push_back({&queue_removed,
                                   vhost.name(),
                                   queue->name(),
                                   "",
                                   fmt::format("queue '{}' is gone", queue->name()),
                                   {},
                                   planner});
  }
}

void report_lost_route(const Vhost& vhost, const std::vector<Loss>& losses, Changes& changes) {
  const Loss& loss = losses.front();
  const std::string& name = loss.queue->name();
  std::set<std::string> others;
  for (const Loss& other : losses) {
    others.insert(describe(other.message));
  }
  const core::Exchange* entrance = vhost.surveys.after->vhost().find_exchange(loss.message.exchange);
  std::string message = fmt::format(
      "queue '{}' no longer gets {}", name,
      loss.is_shared_out ? fmt::format("a share of what is published to '{}'", loss.message.exchange)
                         : fmt::format("a message to '{}' with {}", loss.message.exchange, describe(loss.message)));
  message += others.size() > 1 && !loss.is_shared_out ? fmt::format(", nor {} more", others.size() - 1) : "";
  const bool is_closed =
      entrance != nullptr && entrance->declaration().internal && !entrance->name().starts_with("amq.");
  message += entrance == nullptr ? "; the exchange is gone" : is_closed ? "; the exchange is now internal" : "";
  const auto planner = [&vhost, loss, is_closed](bool is_after) {
    audit::Experiment plan = vhost.publish_to(is_after, loss.queue->name());
    plan.message = loss.message;
    // A scenario refuses a publisher to an exchange that is internal from the start.
    if (is_after && is_closed) {
      const std::string name = yaml::quote(loss.message.exchange);
      plan.changes = {"{at: 1ms, delete_exchange: " + name + "}",
                      "{at: 2ms, declare_exchange: {name: " + name + ", internal: true}}"};
      plan.publisher += ", start: 100ms";
    }
    read_target(vhost, is_after, loss.queue->name(), plan);
    return std::vector{plan.tell("One such message is published.")};
  };
  const auto binding = vhost.new_bindings.find({loss.blamed->name(), name});
  const Location place =
      binding != vhost.new_bindings.end() ? binding->second : vhost.place_of_exchange(loss.blamed->name());
  changes.regressions.push_back({&route_lost, vhost.name(), name, loss.blamed->name(), message,
                                 place.source ? place : vhost.place_of_queue(name), planner});
}

void find_lost_routes(Vhost& vhost, Changes& changes) {
  const Survey& before = *vhost.surveys.before;
  const Survey& after = *vhost.surveys.after;
  std::map<std::pair<std::string, std::string>, std::vector<Loss>> losses;
  const auto note = [&](const Loss& loss) {
    // A removed queue has a regression of its own. An exclusive queue comes and goes with its client.
    const bool counts = before.written(*loss.queue) != nullptr || loss.queue->name().starts_with("(shovel ");
    if (counts && vhost.queue(true, loss.queue->name()) != nullptr) {
      losses[{loss.queue->name(), loss.blamed->name()}].push_back(loss);
    }
    return true;
  };
  for (const auto& [name, exchange] : before.vhost().exchanges()) {
    // The broker itself publishes to its internal exchanges for logs and traces.
    const bool is_for_broker = name.starts_with("amq.rabbitmq.");
    if (name.empty() || (exchange.declaration().internal && !is_for_broker) ||
        exchange.declaration().arguments.contains("x-internal-purpose")) {
      continue;
    }
    const core::Exchange* successor = after.vhost().find_exchange(name);
    const bool is_closed = successor == nullptr || (successor->declaration().internal && !is_for_broker);
    const Passage passage{
        .exchange = name,
        .is_altered = is_closed,
        .route = {[&](const Probe& probe) { return route_of(before, probe); },
                  [&](const Probe& probe) { return is_closed ? core::Route{} : route_of(after, probe); }}};
    vhost.routes.find_losses(passage, name, {}, note);
  }
  for (auto& [place, found] : losses) {
    std::stable_partition(found.begin(), found.end(),
                          [](const Loss& loss) { return loss.message.exchange == loss.blamed->name(); });
    report_lost_route(vhost, found, changes);
  }
}

core::Route dead_letter_route_of(const core::Queue& queue, const Probe& probe) {
  const std::optional<core::DeadLetterAddress>& address = queue.settings().dead_letters;
  if (!address) {
    return {};
  }
  const core::Content content(probe.exchange, probe.key, properties_of(probe));
  return queue.vhost().find_route(queue.vhost().find_exchange(address->exchange),
                                  content.dead_lettered(queue.name(), core::DeathReason::rejected, *address, 0));
}

void report_lost_dead_letters(const Vhost& vhost, Both<const core::Queue*> source, const Loss& loss, Changes& changes) {
  const std::optional<core::DeadLetterAddress>& address = source.after->settings().dead_letters;
  const std::vector<core::Queue*> targets = dead_letter_route_of(*source.after, loss.message).queues;
  std::string fate = "it has no dead-letter exchange";
  if (!targets.empty()) {
    fate = fmt::format("it goes to '{}'", targets.front()->name());
  } else if (address) {
    const bool exists = source.after->vhost().find_exchange(address->exchange) != nullptr;
    fate = fmt::format(
        "exchange '{}' {}", address->exchange,
        exists ? "has no route for " + describe(audit::dead_letter_of(*source.after, loss.message)) : "does not exist");
  }
  const auto planner = [&vhost, source, loss](bool is_after) {
    audit::Experiment plan = vhost.publish_to(is_after, source.before->name()).reject_in(*source.on(is_after));
    plan.message = loss.message;
    plan.expect({"processed"}, "{min: 0}");
    // A stand-in for a queue that is gone would get what is sent to its name.
    audit::Experiment unread = plan;
    read_target(vhost, is_after, loss.queue->name(), plan);
    // The way in may have changed too, or be one that a scenario cannot take.
    audit::Experiment by_name = plan;
    by_name.message = {"", source.before->name(), loss.message.headers};
    return std::vector{plan, by_name, unread.expect({"lost"}, "0")};
  };
  changes.regressions.push_back({&dead_letters_lost, vhost.name(), source.before->name(), "",
                                 fmt::format("a dead letter of queue '{}' no longer gets to '{}': {}",
                                             source.before->name(), loss.queue->name(), fate),
                                 vhost.place_of_setting(source, "dead-letter-exchange"), planner});
}

bool may_arrive(const Survey& survey, const Probe& message, const core::Queue* queue) {
  const core::Route route = route_of(survey, message);
  return std::ranges::count(route.queues, queue) > 0 ||
         std::ranges::any_of(route.exchanges, [&](const std::string& name) {
           const core::Matching matching = survey.vhost().find_exchange(name)->matching();
           return matching == core::Matching::consistent_hash || matching == core::Matching::unmodelled;
         });
}

void find_lost_dead_letters(Vhost& vhost, Both<const core::Queue*> source, Changes& changes) {
  const std::optional<core::DeadLetterAddress>& address = source.before->settings().dead_letters;
  const std::optional<core::DeadLetterAddress>& later = source.after->settings().dead_letters;
  if (!address || source.before->type() == core::QueueType::stream) {
    return;
  }
  const Passage passage{address->exchange,
                        address->routing_key,
                        !later || later->exchange != address->exchange || later->routing_key != address->routing_key,
                        {[&](const Probe& probe) { return dead_letter_route_of(*source.before, probe); },
                         [&](const Probe& probe) { return dead_letter_route_of(*source.after, probe); }}};
  std::optional<Loss> found;
  for (const auto& [kind, origin] : vhost.routes.arrivals_at(*source.before)) {
    vhost.routes.find_losses(passage, origin, kind, [&](const Loss& loss) {
      // A dead letter that came back to its own queue was never saved.
      const bool counts = loss.queue != source.before && vhost.surveys.before->written(*loss.queue) != nullptr;
      found = counts && may_arrive(*vhost.surveys.before, loss.message, source.before) &&
                      may_arrive(*vhost.surveys.after, loss.message, source.after)
                  ? loss
                  : found;
      return !found;
    });
    if (found) {
      return report_lost_dead_letters(vhost, source, *found, changes);
    }
  }
}

}  // namespace

void compare_routes(Vhost& vhost, Changes& changes) {
  // Where all clients are known, their runs show which routes they miss.
  if (!vhost.in_use) {
    find_removed_queues(vhost, changes);
    find_lost_routes(vhost, changes);
  }
  for (const Both<const core::Queue*>& queue : vhost.kept_queues()) {
    find_lost_dead_letters(vhost, queue, changes);
  }
}

}  // namespace brokersim::diff
