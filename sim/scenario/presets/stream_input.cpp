// The part of the translation that reads an input binding of Spring Cloud Stream.

#include <fmt/format.h>

#include "sim/scenario/presets/spring_translation.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {

void Translation::read_input(const StreamBinding& input) {
  const std::vector<StreamBinding::Queue> queues = input.queues_for(reader_.client);
  if (const auto joins = input.common("multiplex"); queues.size() > 1 && !(joins && flag_of(*joins))) {
    require(input.origin(), "has a container for each of several queues, and a consumer stands for one", "queue");
  }
  const DocumentNode names = list_of(queues, input.origin().where);
  for (const StreamBinding::Queue& queue : queues) {
    if (written_count("instances", 1) > 1 && (queue.group.empty() || queue.partition)) {
      require(input.origin(), "gives each instance a queue of its own, so write a consumer for each", "queue");
    }
  }
  // The binder declares again only on a new connection, and only a queue that can go by itself needs that.
  if (input.general("group") && input.rabbit_flag("durable-subscription", true) && !input.rabbit("expires")) {
    set(input.origin(), "redeclare", "false");
  }
  set(input.origin(), "queue", queues.size() == 1 ? names.items.front() : names, "{}");
  if (const auto starts = input.common("auto-startup"); starts && !flag_of(*starts)) {
    require(*starts, "leaves it to the code when the binding starts", "start");
  }
  read_container(input);
  read_last_failure(input, read_back_off(input));
  if (reader_.output != nullptr) {
    read_result(*reader_.output);
  }
  for (const char* section : {"listener.", "dynamic"}) {
    dismiss(section, "has no effect on a binding of Spring Cloud Stream, which has keys of its own");
  }
}

void Translation::read_container(const StreamBinding& input) {
  if (const auto type = input.rabbit("container-type")) {
    defaults_.container = word_of(*type, {"simple", "direct", "stream"});
    if (defaults_.container == "stream") {
      throw InputError(type->where, shown_name(*type) + ": stream listeners are not modelled");
    }
  }
  if (const auto transacts = input.rabbit("transacted"); transacts && flag_of(*transacts)) {
    throw not_modelled(*transacts, "puts acknowledgements into transactions, which only publishers have in a run");
  }
  const bool is_simple = defaults_.container == "simple";
  const auto workers = input.common("concurrency");
  read_workers(workers, is_simple ? input.rabbit("max-concurrency") : std::nullopt);
  if (const auto excludes = input.rabbit("exclusive");
      excludes && flag_of(*excludes) &&
      written_count("instances", 1) * written_count("concurrency", workers ? integer_of(*workers, 1, 100'000) : 1) >
          1) {
    throw not_modelled(*excludes, "has the broker refuse all consumers but one");
  }

  const auto takes_lists = input.common("batch-mode");
  Window window{.prefetch = input.rabbit("prefetch"), .default_prefetch = 1};
  if (is_simple) {
    window.batch_size = input.rabbit("batch-size") ? input.rabbit("batch-size") : input.rabbit("tx-size");
    window.batches = takes_lists && flag_of(*takes_lists) ? input.rabbit("enable-batching") : std::nullopt;
    window.batch_timeout = input.rabbit("receive-timeout");
  }
  read_window(window, read_ack_mode(input.rabbit("acknowledge-mode")));
  if (const auto interval = input.rabbit("recovery-interval")) {
    set(*interval, "reconnect_interval", time_text(integer_of(*interval, 1, largest_java_int) * millisecond));
  }
  if (const auto is_fatal = input.rabbit("missing-queues-fatal"); is_fatal && is_simple) {
    set(*is_fatal, "missing_queue.fatal", flag_of(*is_fatal) ? "true" : "false");
  }
  if (const auto retries = input.rabbit("queue-declaration-retries"); retries && is_simple) {
    set(*retries, "missing_queue.attempts",
        std::to_string(std::min<std::int64_t>(integer_of(*retries, 0, largest_java_int) + 1, 10'000)));
  }
  if (const auto interval = input.rabbit("failed-declaration-retry-interval")) {
    set(*interval, is_simple ? "missing_queue.interval" : "missing_queue.recheck_every",
        time_text(integer_of(*interval, 1, largest_java_int) * millisecond));
  }
  if (const auto priority = input.rabbit("consumer-priority"); priority && !priority->value.starts_with('-')) {
    set(*priority, "priority", std::to_string(integer_of(*priority, 0, largest_java_int)));
  }
}

bool Translation::read_back_off(const StreamBinding& input) {
  const auto count = input.common("max-attempts");
  const std::int64_t attempts = count ? integer_of(*count, 1, largest_java_int) : 3;
  if (attempts == 1) {
    return false;
  }
  if (const auto exceptions = input.entries("retryable-exceptions", false); !exceptions.empty()) {
    require(exceptions.begin()->second, "makes the attempts depend on what the code throws",
            "handler.retry.max_attempts");
  }
  if (const auto bean = input.common("retry-template-name")) {
    require(*bean, "leaves the attempts to a bean", "handler.retry.max_attempts");
  }
  set(count.value_or(input.origin()), "handler.retry", std::nullopt);
  if (count) {
    // The Cloud Stream of Boot 4 hands this number to Spring as that of the retries.
    const std::int64_t uncounted = reader_.boot_version == 4 ? 1 : 0;
    set(*count, "handler.retry.max_attempts", std::to_string(std::min(attempts + uncounted, largest_java_int)));
  }
  for (const auto& [key, own] : {std::pair{"back-off-initial-interval", "handler.retry.initial_interval"},
                                 {"back-off-max-interval", "handler.retry.max_interval"}}) {
    if (const auto wait = input.common(key)) {
      set(*wait, own, time_text(integer_of(*wait, 1, largest_java_int) * millisecond));
    }
  }
  if (const auto multiplier = input.common("back-off-multiplier")) {
    set(*multiplier, "handler.retry.multiplier", fmt::format("{}", std::max(number_of(*multiplier), 1.0)));
  }
  return true;
}

void Translation::read_last_failure(const StreamBinding& input, bool retries) {
  const std::string survives = "{unless: {handler.takes_down: [worker, channel, process]}}";
  const std::string container_settles =
      "{when: {ack: [after_handler, '']}, unless: {handler.takes_down: [worker, channel, process]}}";
  if (const auto handler = input.general("error-handler-definition")) {
    if (!is_written("handler.retry.recoverer")) {
      require(*handler, "leaves a failed message to the code, which acknowledges it by returning",
              "handler.on_failure");
    }
    return;
  }
  const auto given = input.rabbit("republish-to-dlq");
  const auto requeues = input.rabbit("requeue-rejected");
  const bool republishes = given ? flag_of(*given) : reader_.boot_version > 1;
  if (requeues && flag_of(*requeues) && (republishes || retries)) {
    environment_.note(*requeues, "has no effect without max-attempts: 1 and republish-to-dlq: false");
  }
  const Property origin = given.value_or(input.rabbit("auto-bind-dlq").value_or(input.origin()));
  if (!republishes) {
    const bool is_requeued = !retries && requeues && flag_of(*requeues);
    set(is_requeued ? *requeues : origin, "handler.on_failure", is_requeued ? "nack_requeue" : "nack",
        container_settles);
    return;
  }
  const std::string exchange = input.dead_letter_exchange();
  const std::vector<std::string> exchanges =
      reader_.topology.exchange_names(vhost_of(environment_, reader_.client, reader_.topology));
  if (input.rabbit_flag("auto-bind-dlq") ||
      std::find(exchanges.begin(), exchanges.end(), exchange) != exchanges.end()) {
    set(origin, "handler.on_failure", "republish", survives);
    read_republishing(input, origin);
    return;
  }
  set(origin, "handler.on_failure", "ack", container_settles);
  if (!is_written("handler.on_failure") && !is_written("handler.retry.recoverer")) {
    environment_.add_note(fmt::format(
        "The binding {} drops a message after its last failed call, without rejecting it: republish-to-dlq is on, and "
        "there is no exchange '{}'. Set auto-bind-dlq: true, or republish-to-dlq: false.",
        input.name(), exchange));
  }
}

void Translation::read_republishing(const StreamBinding& input, const Property& origin) {
  const std::string applies = "{when: {handler.on_failure: republish}, unless_written: [handler.republish]}";
  const std::vector<StreamBinding::Queue> queues = input.queues_for(reader_.client);
  if (queues.size() != 1 && !input.rabbit("dead-letter-routing-key") && !is_written("handler.on_failure")) {
    require(origin, "republishes with the name of whichever queue a message came from", "handler.republish");
  }
  const std::string queue = queues.empty() ? "" : queues.front().name();
  set(origin, "handler.republish.exchange", input.dead_letter_exchange(), applies);
  set(origin, "handler.republish.routing_key", input.rabbit_text("dead-letter-routing-key", queue), applies);
  // The binder spells this key so.
  const auto mode = input.rabbit("republish-delivey-mode");
  const bool is_persistent = !mode || word_of(*mode, {"persistent", "nonpersistent"}) == "persistent";
  set(mode.value_or(origin), "handler.republish.persistent", is_persistent ? "true" : "false", applies);
  if (const auto confirms = confirm_type()) {
    set(*confirms, "handler.republish.confirm", "true", applies);
    set(*confirms, "handler.republish.timeout", "10s", applies);
    dismiss("publisher-confirm", "");
  }
}

}  // namespace brokersim::spring
