#include "sim/scenario/consumer_spec.hpp"

#include <set>

#include "sim/scenario/size_limits.hpp"

namespace brokersim {

using namespace formats;

namespace {

const std::vector<std::string>& action_names() {
  static const std::vector<std::string> names{"reject", "reject_requeue", "nack",     "nack_requeue",
                                              "ack",    "hold",           "republish"};
  return names;
}

Format<AckMode> ack_mode() {
  const auto modes = choice<AckMode>({"no_ack", "before_handler", "after_handler", "manual", "never"});
  return {modes.name,
          [modes](const DocumentNode& node) {
            if (node.text == "auto" || node.text == "AUTO") {
              throw node.error(
                  "ack: 'auto' has two meanings. In Spring it acknowledges after the listener returns: write "
                  "after_handler. Everywhere else the broker waits for no acknowledgement: write no_ack");
            }
            return modes.parse(node);
          },
          modes.choices};
}

Format<std::int64_t> worker_count() {
  return {"integer or unlimited", [](const DocumentNode& node) {
            return node.text == "unlimited" ? largest_int : read_integer(node, 1, 100'000);
          }};
}

Format<std::vector<std::string>> queue_list() {
  return {"name or list", [](const DocumentNode& node) {
            constexpr std::size_t most_queues = 10'000;
            check_length(node, most_queues);
            std::vector<std::string> queues = names("").parse(node);
            if (queues.empty()) {
              throw node.error("queue: this names no queue");
            }
            std::set<std::string_view> seen;
            for (const std::string& queue : queues) {
              if (!seen.insert(queue).second) {
                throw node.error("queue: '" + queue + "' is given twice");
              }
            }
            return queues;
          }};
}

Format<GlobalPrefetch> global_prefetch() {
  return {"boolean or classic_before_4", [](const DocumentNode& node) {
            if (node.text == "classic_before_4") {
              return GlobalPrefetch::classic_before_4;
            }
            return read_flag(node) ? GlobalPrefetch::on : GlobalPrefetch::off;
          }};
}

}  // namespace

// These overloads are found by argument-dependent lookup, so they cannot be in the unnamed namespace.

static Keys keys_of(OnwardSpec& onward) {
  return {
      key("exchange", onward.exchange, short_text(), unset,
          {"The exchange that the copy is published to.",
           "the one it was first published to; the default exchange if only `routing_key` is given"}),
      key("routing_key", onward.routing_key, short_text(), unset,
          "The routing key of the copy. `{key}` stands for the key that the message was first published with, which is "
          "also the default."),
      key("persistent", onward.persistent, flag(), unset, {"Whether the copy is persistent.", "like the original"}),
      key("priority", onward.priority, integer(0, 255), unset, {"The priority of the copy.", "that of the original"}),
      key("ttl", onward.ttl, duration(), unset, {"The expiration of the copy.", "none"}),
      key("headers", onward.headers, table(), unset, "Headers to add to those of the original."),
      key("mandatory", onward.mandatory, flag(), "false",
          "Publishes the copy as mandatory. With `confirm`, a return then counts as a nack."),
      key("confirm", onward.confirms, flag(), "false",
          "Whether the worker waits for the copy's confirm. If that fails to come, it requeues the original delivery."),
      key("timeout", onward.timeout, positive_duration(), unset,
          {"How long the worker waits for that confirm.", "for ever"})};
}

static Keys keys_of(HandlerRetry& retry) {
  return joined(keys_of(static_cast<RetrySpec&>(retry)),
                {key("recoverer", retry.recoverer,
                     choice<Recoverer>({"reject", "none", "republish", "republish_with_confirms", "requeue"}), unset,
                     "Spring's `MessageRecoverer`, which acts after the last attempt in place of `on_failure`.")});
}

static Keys keys_of(GiveUpSpec& give_up) {
  return {key("after", give_up.after, integer(0, largest_int), required,
              "How many rounds a message may make. A round is a rejection from this queue, as x-death counts them, or "
              "a republish from it."),
          key("settle", give_up.settle, choice<SettleAction>({action_names().begin(), action_names().end() - 1}), "ack",
              "What the consumer tells the broker when it gives up."),
          section("publish", give_up.publish, {"Where the consumer publishes a copy before it gives up.", "nowhere"})};
}

static Keys keys_of(HandlerSpec& handler) {
  return {key("delay", handler.delay, random_time(), "0",
              "The handler is not called until this long after the message was produced, as with Celery's countdown. "
              "The delivery waits unacknowledged, and takes no worker."),
          key("time", handler.time, random_time(), "0", "How long one call of the handler takes."),
          key("blocks_heartbeats", handler.blocks_heartbeats, flag(), "false",
              "Whether the handler runs on the connection's own thread, so that no heartbeat is sent during a call."),
          key("downstream", handler.downstream, text(), unset,
              "The name of a service in `downstreams`, which the handler calls after its own `time`."),
          key("failure_rate", handler.failure_rate, fraction(), "0", "The chance that a call fails."),
          key("fail_first", handler.fail_first, integer(0, largest_int), "0",
              "The first this many calls for each message fail."),
          key("fails", handler.fails_after_effect, choice<bool>({"before_effect", "after_effect"}), "before_effect",
              "Whether a failed call has already done its work, so that the next one repeats it."),
          section("retry", handler.retry,
                  {"Retries inside the process. The worker sleeps and calls the handler again, and the broker sees "
                   "nothing of it.",
                   "one call"}),
          key("on_failure", handler.on_failure, choice<SettleAction>(action_names()), unset,
              {"What the consumer tells the broker when the handler fails. `hold` tells it nothing, so the delivery "
               "stays unacknowledged.",
               "`nack_requeue`, but `hold` with `ack: manual` or if `takes_down` is more than `call`"}),
          key("takes_down", handler.takes_down, choice<FailureScope>({"call", "worker", "channel", "process"}), "call",
              "How much a failure of the handler takes down. A worker, channel or process comes back after "
              "`restart_after`."),
          key("on_success", handler.holds_on_success, choice<bool>({"ack", "hold"}), "ack",
              "What follows a successful call. `hold` models code that forgets to acknowledge."),
          key("settles_twice", handler.settles_twice, flag(), "false",
              "Models code that acks or nacks a failed delivery twice, for which the broker closes the channel."),
          section("publish", handler.publish, {"A successful call publishes the message onward.", "it does not"}),
          section("republish", handler.republish, "Where `on_failure: republish` and the recoverers send a copy."),
          section("give_up", handler.give_up,
                  {"Stops retrying a message that keeps coming back through the broker.", "never"})};
}

static Keys keys_of(BatchSpec& batch) {
  return {key("size", batch.size, integer(1, largest_int), "1",
              "How many deliveries one call takes. If one of them fails, all do."),
          key("timeout", batch.timeout, duration(), unset,
              {"A batch that is not full starts when its first delivery has waited this long.", "never"}),
          key("time", batch.time, random_time(), "0", "What a call takes on top of `handler.time` for each message.")};
}

static Keys keys_of(MissingQueueSpec& missing) {
  return {
      key("attempts", missing.attempts, integer(1, 10'000), "4",
          "How often it tries to subscribe to all its queues. After that it goes on with those that are available."),
      key("interval", missing.interval, period(), "5s", "The wait between these tries."),
      key("fatal", missing.is_fatal, flag(), "true",
          "Whether the instance stops consuming for good if no queue is available after the last try. If false, it "
          "goes on trying."),
      key("recheck_every", missing.recheck_every, period(), "1min",
          "How often it checks whether a missing queue is back.")};
}

const std::string& name_of(SettleAction action) { return action_names().at(static_cast<std::size_t>(action)); }

bool ConsumerSpec::consumes(const std::string& queue) const {
  return std::find(queues.begin(), queues.end(), queue) != queues.end();
}

std::uint32_t ConsumerSpec::window() const {
  const auto shares = static_cast<std::uint32_t>(global_prefetch == GlobalPrefetch::on ? 1 : queues.size());
  return polls || ack == AckMode::no_ack ? 0 : prefetch * shares;
}

const HandlerSpec& ConsumerSpec::handler_for(const std::string& class_name) const {
  const auto found = std::find_if(class_handlers.begin(), class_handlers.end(),
                                  [&](const HandlerSpec& candidate) { return candidate.class_name == class_name; });
  return found != class_handlers.end() ? *found : handler;
}

bool ConsumerSpec::confirms_on_consuming_channel() const {
  const std::vector<OnwardSpec> all = publishes_on_consuming_channel ? onward_publishes() : std::vector<OnwardSpec>{};
  return std::any_of(all.begin(), all.end(), [](const OnwardSpec& onward) { return onward.confirms; });
}

Ending ConsumerSpec::ending_of(const HandlerSpec& of) const {
  const bool survives = of.takes_down == FailureScope::call;
  const std::optional<Recoverer> recoverer = of.retry && survives ? of.retry->recoverer : std::nullopt;
  Ending ending{
      of.on_failure.value_or(survives && ack != AckMode::manual ? SettleAction::nack_requeue : SettleAction::hold), {}};
  if (recoverer == Recoverer::republish || recoverer == Recoverer::republish_with_confirms) {
    OnwardSpec copy = of.republish.value_or(OnwardSpec{});
    if (!copy.routing_key) {
      copy.exchange = copy.exchange.value_or("");
      copy.routing_key = "error.{key}";
    }
    copy.persistent = copy.persistent.value_or(true);
    if (recoverer == Recoverer::republish_with_confirms) {
      copy.confirms = true;
      copy.timeout = copy.timeout.value_or(10 * second);
    }
    ending = {SettleAction::ack, copy};
  } else if (recoverer) {
    ending.action = recoverer == Recoverer::reject ? SettleAction::nack
                    : recoverer == Recoverer::none ? SettleAction::ack
                                                   : SettleAction::nack_requeue;
  } else if (ending.action == SettleAction::republish) {
    ending = {SettleAction::ack, of.republish.value_or(OnwardSpec{})};
  }
  if (ack == AckMode::never || (recoverer && ack == AckMode::manual)) {
    ending.action = SettleAction::hold;
  }
  return ending;
}

std::vector<OnwardSpec> ConsumerSpec::onward_publishes() const {
  std::vector<OnwardSpec> all;
  const auto collect = [&](const HandlerSpec& of) {
    for (const auto& onward : {of.publish, ending_of(of).publish, of.give_up ? of.give_up->publish : std::nullopt}) {
      if (onward) {
        all.push_back(*onward);
      }
    }
  };
  collect(handler);
  std::for_each(class_handlers.begin(), class_handlers.end(), collect);
  return all;
}

Keys keys_of(ConsumerSpec& consumer) {
  const auto read_handlers = [&consumer](const DocumentNode& list) {
    for (const DocumentNode& item : limited_items(list)) {
      HandlerSpec& handler = consumer.class_handlers.emplace_back(consumer.handler);
      read_class(item, {key("name", handler.class_name, text(), required)}, keys_of(handler));
    }
  };
  return joined(
      keys_of(static_cast<ClientSpec&>(consumer)),
      {key("queue", consumer.queues, queue_list(), required,
           "The queue that it consumes from. Given a list, each channel subscribes to all of them, and they share the "
           "workers."),
       key("redeclare", consumer.redeclares, flag(), "true",
           "When it subscribes, it declares again a queue or exchange that was deleted, with its bindings."),
       key("on_cancel", consumer.on_cancel,
           choice<OnCancel>({"resubscribe", "resubscribe_when_idle", "reconnect", "ignore", "crash"}), "resubscribe",
           "What it does when the broker cancels a subscription. See [Consumers that stop](consumers.md#cancels)."),
       section("missing_queue", consumer.missing_queue,
               {"How it retries, as Spring does, when it subscribes to a queue that is missing or down.",
                "such a try is a channel error"}),
       key("on_stop", consumer.on_stop, choice<OnStop>({"exit", "close", "finish_call", "finish_buffer"}), "exit",
           "What it does when it is told to stop. See [An orderly stop](consumers.md#an-orderly-stop)."),
       key("stop_timeout", consumer.stop_timeout, duration(), unset,
           {"It exits this long after it began to stop, finished or not.", "no limit"}),
       key("grace_period", consumer.grace_period, duration(), "30s",
           "Its process is killed this long after a `consumer_stop`."),
       key("fetch", consumer.polls, choice<bool>({"push", "get"}), "push",
           "`push` subscribes with `basic.consume`, and `get` polls with `basic.get`."),
       key("poll_interval", consumer.poll_interval, positive_random_time(), "100ms",
           "The wait after a `basic.get` that found nothing."),
       key("prefetch", consumer.prefetch, integer(0, 0xFFFF), "0",
           "The most unacknowledged deliveries from each queue on each channel; 0 for no limit."),
       key("global_prefetch", consumer.global_prefetch, global_prefetch(), "false",
           "`prefetch` counts for all of a channel's queues together. See [Prefetch](consumers.md#prefetch)."),
       key("prefetch_grows", consumer.prefetch_grows, flag(), "false",
           "Whether it raises a global prefetch by one for each delivery that waits for `handler.delay`, as Celery "
           "does."),
       key("priority", consumer.priority, integer(-largest_int, largest_int), "0",
           "The consumer priority, `x-priority`."),
       key("ack", consumer.ack, ack_mode(), "after_handler",
           "When the consumer acknowledges. `no_ack` is RabbitMQ's automatic acknowledgement. `after_handler` and "
           "`manual` both acknowledge after a success. After a failure, `after_handler` requeues the delivery and "
           "`manual` leaves it unacknowledged, unless you set `handler.on_failure`."),
       key("scope", consumer.settles_multiple, choice<bool>({"single", "multiple"}), "single",
           "With `multiple`, an ack or a nack also settles every earlier delivery of its channel."),
       key("concurrency", consumer.concurrency, worker_count(), "1",
           "How many workers each instance has. A worker runs one handler call at a time."),
       key("max_concurrency", consumer.max_concurrency, integer(0, 100'000), "0",
           "If this is above `concurrency`, workers with a channel each are [added under "
           "load](consumers.md#more-workers-under-load) up to "
           "this."),
       key("publish_on", consumer.publishes_on_consuming_channel, choice<bool>({"own_channel", "consuming_channel"}),
           "own_channel", "The channel on which handlers [publish](clients.md#publishing-onward)."),
       key("channel", consumer.shares_channel, choice<bool>({"per_worker", "shared"}), "per_worker",
           "Whether each worker has its own channel and prefetch. Unlimited workers always share."),
       section("batch", consumer.batch, "Lets one handler call take several deliveries."),
       key("buffer", consumer.has_unbounded_buffer, choice<bool>({"socket", "unbounded"}), "socket",
           "Whether deliveries wait in the socket, or the library reads them all into memory."),
       key("read_ahead", consumer.read_ahead, integer(0, largest_int), "0",
           "With `buffer: socket`, the library reads this many deliveries into memory, and only the rest wait there."),
       key("after_close", consumer.handles_buffer_after_close, choice<bool>({"discard", "handle"}), "discard",
           "Whether buffered deliveries are still handled after their channel has closed. A running call always "
           "finishes."),
       key("stale_tags", consumer.sends_stale_tags, choice<bool>({"skip", "send"}), "skip",
           "What happens to the ack or nack of a delivery whose channel has closed. `send` sends it on the new "
           "channel, where its tag means another delivery or none."),
       key("deduplicate", consumer.deduplicate, choice<Deduplication>({"none", "memory", "durable"}), "none",
           "Acknowledges a message that was processed before, without calling the handler. `memory` knows what this "
           "process has finished, and `durable` what any instance has ever finished."),
       section("handler", consumer.handler, "What your code does with a delivery."),
       {"classes",
        "list",
        unset,
        "What the handler does differently for a class: its `name`, and any keys of `handler`.",
        read_handlers,
        {},
        {},
        [] {
          HandlerSpec example;
          return keys_of(example);
        }}});
}

Keys keys_of(DownstreamSpec& downstream) {
  return {
      key("name", downstream.name, text(), required, "The name by which handlers and faults refer to this service."),
      key("time", downstream.time, random_time(), "0", "How long the service takes for one call."),
      key("capacity", downstream.capacity, integer(1, largest_int), unset,
          {"How many calls it serves at once.", "no limit"}),
      key("when_full", downstream.refuses_when_full, choice<bool>({"wait", "refuse"}), "wait",
          "Whether a call beyond `capacity` waits or is refused."),
      key("timeout", downstream.timeout, positive_duration(), unset,
          "The handler fails if it has no answer after this long. The service still does the work."),
      key("when_down", downstream.hangs_when_down, choice<bool>({"refuse", "hang"}), "refuse",
          "In an outage, `refuse` fails a call at once, and `hang` fails it when its timeout or the outage is over.")};
}

}  // namespace brokersim
