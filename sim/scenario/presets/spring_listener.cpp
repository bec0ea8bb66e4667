// The part of the translation that reads `spring.rabbitmq.listener`.

#include <fmt/format.h>

#include "sim/formats/input/scalars.hpp"
#include "sim/scenario/presets/spring_translation.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {

void Translation::read_listener() {
  if (const auto type = take("listener.type")) {
    defaults_.container = word_of(*type, {"simple", "direct", "stream"});
    if (defaults_.container == "stream") {
      throw InputError(type->where, shown_name(*type) + ": stream listeners are not modelled");
    }
  }
  const std::string section = "listener." + defaults_.container + ".";
  const std::string mode = read_ack_mode(take(section + "acknowledge-mode"));
  const bool retries = read_retry(section + "retry.", "handler.retry");
  if (const auto stateless = take(section + "retry.stateless"); stateless && !flag_of(*stateless)) {
    throw not_modelled(*stateless, "has the broker deliver each attempt, and a run retries only in the worker");
  }
  if (const auto requeues = take(section + "default-requeue-rejected")) {
    if (mode != "auto") {
      environment_.note(*requeues, "has no effect with acknowledge-mode " + mode + ": the container settles nothing");
    } else if (retries) {
      environment_.note(*requeues, "has no effect with retry: the recoverer decides after the last attempt");
    }
    set(*requeues, "handler.on_failure", flag_of(*requeues) ? "nack_requeue" : "nack",
        "{when: {ack: [after_handler, '']}, unless: {handler.retry: given, handler.takes_down: [worker, channel, "
        "process]}}");
  }
  read_capacity(section, mode);
  if (const auto declares = take("dynamic")) {
    set(*declares, "redeclare", flag_of(*declares) ? "true" : "false");
  }
  if (const auto starts = take(section + "auto-startup"); starts && !flag_of(*starts)) {
    require(*starts, "leaves it to the code when the listener starts", "start");
  }
  // The direct container asks this only when it starts, and then all queues are there.
  if (const auto is_fatal = defaults_.container == "simple" ? take(section + "missing-queues-fatal") : std::nullopt) {
    set(*is_fatal, "missing_queue.fatal", flag_of(*is_fatal) ? "true" : "false");
  }
  if (const auto forces = take(section + "force-stop")) {
    set(*forces, "on_stop", flag_of(*forces) ? "finish_call" : "finish_buffer");
  }
  dismiss(section, no_bearing);
  dismiss("listener.", "has no effect: listener.type is " + defaults_.container);
}

std::string Translation::read_ack_mode(const std::optional<Property>& given) {
  if (!given) {
    return "auto";
  }
  std::string mode = word_of(*given, {"none", "manual", "auto"});
  set(*given, "ack", mode == "auto" ? "after_handler" : mode == "none" ? "no_ack" : "manual");
  return mode;
}

void Translation::read_capacity(const std::string& section, const std::string& mode) {
  const bool is_simple = defaults_.container == "simple";
  read_workers(take(section + (is_simple ? "concurrency" : "consumers-per-queue")), take(section + "max-concurrency"));

  const auto old_batch = take(section + "transaction-size");
  const auto new_batch = take(section + "batch-size");
  read_window({.prefetch = take(section + "prefetch"),
               .batch_size = new_batch ? new_batch : old_batch,
               .batches = take(section + "consumer-batch-enabled"),
               .default_prefetch = reader_.boot_version == 1 ? 1 : 250},
              mode);
}

void Translation::read_workers(const std::optional<Property>& least, const std::optional<Property>& most) {
  const std::int64_t workers = least ? integer_of(*least, 1, 100'000) : 1;
  if (least) {
    set(*least, "concurrency", std::to_string(workers));
  }
  const std::int64_t most_workers = most ? integer_of(*most, 1, 100'000) : 1;
  if (most && most_workers > workers && !is_written("concurrency")) {
    set(*most, "max_concurrency", std::to_string(most_workers));
  }
  check_channels(written_count("concurrency", std::max(workers, most_workers)));
}

void Translation::read_window(const Window& given, const std::string& mode) {
  const bool is_simple = defaults_.container == "simple";
  const auto& [prefetch, batch, batches, timeout, default_prefetch] = given;
  const std::int64_t batch_size = batch ? integer_of(*batch, 1, 0xFFFF) : is_simple ? 1 : 0;
  if (batches && flag_of(*batches) && batch) {
    set(*batch, "batch.size", std::to_string(batch_size));
    const std::string wait = time_text(timeout ? duration_of(*timeout) : second);
    set(timeout ? *timeout : *batches, "batch.timeout", wait);
    environment_.note(*batches, fmt::format("is approximated: a batch that is not full starts {0} after its first "
                                            "message, and in Spring {0} after its last",
                                            wait));
  } else if (batches && flag_of(*batches)) {
    environment_.note(*batches, "has no effect without batch-size: each batch is one message");
  } else if (batch_size > 1) {
    environment_.note(*batch, "is modelled only in that it raises prefetch: Spring also settles that many at once");
  }

  const std::int64_t window = prefetch ? integer_of(*prefetch, 0, 0xFFFF) : default_prefetch;
  if (prefetch && mode == "none") {
    environment_.note(*prefetch, "has no effect with acknowledge-mode none: the broker sends without a limit");
  } else if (prefetch && window < batch_size) {
    environment_.note(*prefetch, fmt::format("has no effect below batch-size, which is {}", batch_size));
  }
  if (prefetch || window < batch_size) {
    set(batch && window < batch_size ? *batch : *prefetch, "prefetch", std::to_string(std::max(window, batch_size)),
        "{unless: {ack: no_ack}}");
  }
}

/// Spring's context stops waiting for its containers after this time, if that is less than their own 5 s.
void Translation::read_shutdown_timeout() {
  if (const auto timeout = environment_.resolved("spring.lifecycle.timeout-per-shutdown-phase");
      timeout && duration_of(*timeout) < 5 * second) {
    set(*timeout, "stop_timeout", time_text(duration_of(*timeout)));
  }
}

/// A larger message makes the library close its connection, again and again.
void Translation::check_body_size() {
  const auto limit = take("max-inbound-message-body-size");
  const DocumentNode* publishers = reader_.scenario.find("publishers");
  if (!limit || publishers == nullptr) {
    return;
  }
  const std::int64_t bytes = size_of(*limit);
  const auto check = [&](const DocumentNode& sender) {
    constexpr std::int64_t default_size = 1024;
    constexpr std::int64_t springs_default = 64 << 20;
    const DocumentNode* size = sender.find("size");
    if ((size == nullptr ? default_size : size->items.empty() ? read_size(*size) : springs_default - 1) >= bytes) {
      throw not_modelled(*limit, "may be too small for the messages of '" + sender.text_of("name") + "'");
    }
  };
  for (const DocumentNode& publisher : publishers->items) {
    check(publisher);
    if (const DocumentNode* classes = publisher.find("classes")) {
      std::for_each(classes->items.begin(), classes->items.end(), check);
    }
  }
}

}  // namespace brokersim::spring
