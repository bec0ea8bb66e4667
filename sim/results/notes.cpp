#include "sim/results/notes.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/results/changes.hpp"
#include "sim/results/shovels.hpp"

namespace brokersim {
namespace {

void note_faults(const World& world, std::vector<std::string>& notes) {
  if (world.faults().empty()) {
    notes.emplace_back("This run has no faults: safety under faults was not tested.");
  }
  const bool has_cancels = std::any_of(world.consumers().begin(), world.consumers().end(),
                                       [](const Consumer& consumer) { return consumer.statistics().cancels > 0; });
  for (std::size_t index = 0; index < world.faults().size(); ++index) {
    const Fault& fault = world.faults()[index];
    const std::string name = fmt::format("faults[{}] ({})", index, name_of(fault.spec().kind));
    if (const Exposure& caught = fault.caught(); fault.fired() == 0) {
      notes.push_back(name + " never fired: the run ended first.");
    } else if (caught.is_empty()) {
      notes.push_back(name + (has_cancels ? " hit no message, but a consumer was cancelled in this run."
                                          : " hit no message: none was in flight or queued at the time."));
    } else if (world.outcome() == Outcome::time_limit && fault.over_at() > world.now() && !fault.spec().every) {
      notes.push_back(name + " was not over when the run ended, so what comes after it was not tested.");
    }
  }
}

void note_channel(const std::string& client, const ClientChannel& channel,
                  std::map<std::string, std::uint64_t>& errors) {
  if (channel.errors() > 0) {
    const char* closer =
        channel.last_error().find("timed out") != std::string::npos ? "The consumer timeout" : "The broker";
    errors[fmt::format("{} closed a channel of '{}' with {}", closer, client, channel.last_error())] +=
        channel.errors();
  }
}

void note_connection(const std::string& client, const Process& process, std::map<std::string, std::uint64_t>& errors) {
  for (const auto& [reason, count] : process.end_reasons()) {
    errors[fmt::format("'{}' lost a connection: {}", client, reason)] += count;
  }
}

void note_errors(World& world, std::vector<std::string>& notes) {
  std::map<std::string, std::uint64_t> errors;
  for (const Publisher& publisher : world.publishers()) {
    for (const PublisherInstance& instance : publisher.instances()) {
      note_connection(publisher.name(), instance.process(), errors);
      for (const auto& channel : instance.channels()) {
        note_channel(publisher.name(), *channel, errors);
      }
    }
  }
  for (const Consumer& consumer : world.consumers()) {
    for (const ConsumerInstance& instance : consumer.instances()) {
      note_connection(consumer.name(), instance.process(), errors);
    }
    consumer.for_each_subscription(
        [&](const Subscription& channel) { note_channel(consumer.name(), channel, errors); });
  }
  for (const auto& [text, count] : errors) {
    notes.push_back(count == 1 ? text + "." : fmt::format("{}, {} times.", text, count));
  }
}

/// A consumer that has left fails a run only if nobody does its work, so the other cases are told here.
void note_departures(const Feed& feed, std::vector<std::string>& notes) {
  std::size_t channels = 0;
  std::size_t departed = 0;
  feed.consumer().for_each_subscription([&](const Subscription& subscription) {
    ++channels;
    departed += subscription.departure(feed).why.empty() ? 0 : 1;
  });
  if (departed > 0) {
    const Departure first = feed.departure();
    const std::string& name = feed.consumer().name();
    notes.push_back(fmt::format("Consumer '{}' no longer consumes from '{}'{}: {}. {}.{} would prevent that.", name,
                                feed.queue().name(),
                                departed < channels ? fmt::format(" on {} of its {} channels", departed, channels) : "",
                                first.why, to_string(Path{"consumers", name}), first.remedy));
  }
}

void note_prefetch(const Consumer& consumer, const BrokerSpec& broker, std::vector<std::string>& notes) {
  const ConsumerSpec& spec = consumer.spec();
  if (consumer.has_global_prefetch() || spec.window() == 0) {
    return;
  }
  if (spec.global_prefetch == GlobalPrefetch::on) {
    notes.push_back(fmt::format("RabbitMQ {} has no global prefetch, so that of '{}' counts for each queue.",
                                name_of(broker.release.version()), spec.name));
  }
  const auto has_delay = [](const HandlerSpec& handler) { return handler.delay.center > 0; };
  if (spec.prefetch_grows &&
      (has_delay(spec.handler) || std::any_of(spec.class_handlers.begin(), spec.class_handlers.end(), has_delay))) {
    notes.push_back(fmt::format(
        "The prefetch of '{}' is not global, so it cannot grow: {} deliveries that wait for their delay block a queue.",
        spec.name, spec.prefetch));
  }
}

void note_clients(World& world, std::vector<std::string>& notes) {
  for (const Publisher& publisher : world.publishers()) {
    const PublisherSpec& spec = publisher.spec();
    const Workload& workload = publisher.workload();
    if (spec.count && workload.issued() < *spec.count && !spec.backlog_of) {
      notes.push_back(fmt::format("Publisher '{}' had produced {} of its {} messages when the run ended.", spec.name,
                                  grouped(workload.produced()), grouped(*spec.count)));
    }
    if (workload.skipped() > 0) {
      notes.push_back(
          fmt::format("{} messages were not produced, as publisher '{}' was down when it should have sent them.",
                      grouped(workload.skipped()), spec.name));
    }
    if (spec.outbox && spec.outbox->marks_on_confirm && spec.confirm.strategy == Strategy::none) {
      notes.push_back(fmt::format("Publisher '{}' has no confirms, so its outbox marks on sending.", spec.name));
    }
  }
  for (const Consumer& consumer : world.consumers()) {
    if (consumer.spec().shovel) {
      note_shovel(consumer, notes);
      continue;
    }
    std::size_t held = 0;
    consumer.for_each_subscription([&](const Subscription& subscription) { held += subscription.held().size(); });
    if (!consumer.instances().front().subscriptions().front().has_started()) {
      notes.push_back(fmt::format("Consumer '{}' never started.", consumer.name()));
    } else if (!consumer.is_present() && !consumer.is_retired()) {
      notes.push_back(fmt::format("Consumer '{}' died and never came back.", consumer.name()));
    } else if (held > 0) {
      notes.push_back(fmt::format("Consumer '{}' holds {} deliveries that it never settles.", consumer.name(), held));
    }
    for (const Feed* feed : consumer.feeds()) {
      note_departures(*feed, notes);
      if (!feed->is_modelled()) {
        notes.push_back(fmt::format("Consumer '{}' got nothing from '{}', because that queue is not modelled.",
                                    consumer.name(), feed->queue().name()));
      }
    }
    if (const std::uint64_t calls = consumer.statistics().interrupted_calls; calls > 0) {
      notes.push_back(fmt::format("Consumer '{}' stopped in the middle of {} call{}. See its {}.", consumer.name(),
                                  grouped(calls), calls == 1 ? "" : "s",
                                  consumer.spec().on_stop == OnStop::exit ? "on_stop"
                                  : consumer.spec().stop_timeout.value_or(never) < consumer.spec().grace_period
                                      ? "stop_timeout"
                                      : "grace_period"));
    }
    note_prefetch(consumer, world.scenario().broker, notes);
  }
}

/// Notes the settings of a queue in use that RabbitMQ accepts and then does not act on.
void note_idle_settings(const core::Queue& queue, std::vector<std::string>& notes) {
  if (queue.deleted() || queue.statistics().max_ready + queue.statistics().max_unacked == 0 ||
      queue.storage() == core::Queue::Storage::none) {
    return;
  }
  const std::string name = qualified_name(queue.vhost().name(), queue.name());
  const core::PolicyTarget target = queue.vhost().policy_target(queue.name(), queue.type());
  for (const core::Policy& policy : queue.vhost().policies().all()) {
    if (const std::string* key = policy.unsupported_key(target); key != nullptr && policy.aims_at(target)) {
      notes.push_back(fmt::format("Policy '{}' is skipped whole for '{}', because a {} queue does not support {}.",
                                  policy.name, name, name_of(queue.type()), *key));
    }
  }
  if (queue.asks_for_at_least_once() && !queue.settings().at_least_once) {
    notes.push_back(fmt::format(
        "Queue '{}' does not dead-letter at least once: that needs a dead-letter exchange and overflow reject-publish.",
        name));
  }
  if (const auto& address = queue.settings().dead_letters;
      address && queue.vhost().find_exchange(address->exchange) == nullptr) {
    notes.push_back(
        fmt::format("The dead-letter exchange '{}' of queue '{}' does not exist.", address->exchange, name));
  }
}

void note_topology(World& world, std::vector<std::string>& notes) {
  const Topology& topology = world.scenario().topology;
  notes.insert(notes.end(), topology.notes.begin(), topology.notes.end());
  for (const Topology::Exchange& declared : topology.exchanges) {
    const core::VirtualHost& vhost = world.cluster().broker().vhost(declared.vhost);
    const core::Exchange* exchange = vhost.find_exchange(declared.declaration.exchange);
    if (exchange != nullptr && exchange->alternate() && vhost.find_exchange(*exchange->alternate()) == nullptr) {
      notes.push_back(
          fmt::format("The alternate exchange '{}' of '{}' does not exist.", *exchange->alternate(), exchange->name()));
    }
  }
  for (const Topology::Binding& binding : topology.dangling_bindings) {
    notes.push_back(
        fmt::format("The imported binding from '{}' to '{}' was left out, because one of them does not exist.",
                    binding.declaration.source, binding.declaration.destination));
  }
  const auto mistyped =
      std::count_if(topology.queues.begin(), topology.queues.end(), [&](const Topology::Queue& queue) {
        const core::Queue* declared = world.cluster().broker().vhost(queue.vhost).find_queue(queue.declaration.queue);
        return !queue.stated_type.empty() && declared != nullptr && queue.stated_type != name_of(declared->type());
      });
  if (mistyped > 0) {
    notes.push_back(fmt::format(
        "{} imported queues have a `type` that RabbitMQ ignores on import; only x-queue-type counts.", mistyped));
  }
}

}  // namespace

std::vector<std::string> notes_on(World& world) {
  std::vector<std::string> notes;
  note_changes(world, notes);
  note_clients(world, notes);
  note_errors(world, notes);
  note_faults(world, notes);
  if (world.expiring() > 0) {
    notes.push_back(fmt::format("{} queued copies have a TTL, and will expire unless they are consumed.",
                                grouped(world.expiring())));
  }
  world.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    note_idle_settings(queue, notes);
    if (queue.ready() > 0 && queue.expiry() != never) {
      notes.push_back(fmt::format("Queue '{}' will be deleted with its messages at {:g} s, by x-expires.",
                                  qualified_name(queue.vhost().name(), queue.name()), to_seconds(queue.expiry())));
    }
  });
  note_topology(world, notes);
  // A summary that is cut short keeps the first notes, so those that hold for any run of the scenario come last.
  notes.insert(notes.end(), world.scenario().notes.begin(), world.scenario().notes.end());
  return notes;
}

}  // namespace brokersim
