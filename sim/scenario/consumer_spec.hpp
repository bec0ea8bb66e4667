#pragma once

#include <vector>

#include "sim/scenario/client_spec.hpp"
#include "sim/scenario/handler_function.hpp"
#include "sim/scenario/shovel_spec.hpp"

namespace brokersim {

enum class AckMode : std::uint8_t { no_ack, before_handler, after_handler, manual, never };
/// How a delivery is settled. `hold` leaves it unsettled, and `republish` publishes a copy and then acknowledges.
enum class SettleAction : std::uint8_t { reject, reject_requeue, nack, nack_requeue, ack, hold, republish };
enum class FailureScope : std::uint8_t { call, worker, channel, process };
enum class Recoverer : std::uint8_t { reject, none, republish, republish_with_confirms, requeue };
enum class Deduplication : std::uint8_t { none, memory, durable };
enum class OnCancel : std::uint8_t { resubscribe, resubscribe_when_idle, reconnect, ignore, crash };
enum class OnStop : std::uint8_t { exit, close, finish_call, finish_buffer };
enum class GlobalPrefetch : std::uint8_t { off, on, classic_before_4 };

/// A publish by a handler. Fields that are not given keep the values with which the message was first published.
struct OnwardSpec {
  std::optional<std::string> exchange;
  std::optional<std::string> routing_key;
  std::optional<bool> persistent;
  std::optional<std::int64_t> priority;
  std::optional<Time> ttl;
  core::Table headers;
  bool mandatory = false;
  bool confirms = false;
  std::optional<Time> timeout;
  /// If set, the shovel decides the address and the properties, from those of each delivery.
  std::shared_ptr<const ShovelSpec> shovel;
};

struct HandlerRetry : RetrySpec {
  std::optional<Recoverer> recoverer;
};

struct GiveUpSpec {
  std::uint32_t after = 0;
  SettleAction settle{};
  std::optional<OnwardSpec> publish;
};

struct HandlerSpec {
  std::string class_name;
  Distribution delay;
  Distribution time;
  bool blocks_heartbeats = false;
  std::string downstream;
  double failure_rate = 0;
  std::uint32_t fail_first = 0;
  bool fails_after_effect = false;
  std::optional<HandlerRetry> retry;
  std::optional<SettleAction> on_failure;
  FailureScope takes_down{};
  bool holds_on_success = false;
  bool settles_twice = false;
  std::optional<OnwardSpec> publish;
  std::optional<OnwardSpec> republish;
  std::optional<GiveUpSpec> give_up;
  std::shared_ptr<const HandlerFunction> function;

  [[nodiscard]] bool can_fail() const { return failure_rate > 0 || fail_first > 0 || !downstream.empty() || function; }
};

/// What becomes of a delivery whose last handler call has failed.
struct Ending {
  /// The action is never `republish`, which becomes `ack` with a `publish`.
  SettleAction action{};
  std::optional<OnwardSpec> publish;
};

struct BatchSpec {
  std::uint32_t size = 1;
  std::optional<Time> timeout;
  Distribution time;
};

/// How a consumer goes on when it cannot subscribe, because a queue does not exist or its node is down.
struct MissingQueueSpec {
  std::uint32_t attempts = 0;
  Time interval = 0;
  bool is_fatal = false;
  Time recheck_every = 0;
};

struct ConsumerSpec : ClientSpec {
  /// There is at least one, and none comes twice.
  std::vector<std::string> queues;
  /// This many at the end of `queues`, and of the instances, are not in use until a planned change says so.
  std::size_t later_queues = 0;
  std::uint32_t later_instances = 0;
  bool polls = false;
  Distribution poll_interval;
  std::uint16_t prefetch = 0;
  GlobalPrefetch global_prefetch{};
  bool prefetch_grows = false;
  std::int64_t priority = 0;
  AckMode ack{};
  bool settles_multiple = false;
  std::uint32_t concurrency = 1;
  std::uint32_t max_concurrency = 0;
  bool shares_channel = false;
  bool publishes_on_consuming_channel = false;
  BatchSpec batch;
  bool has_unbounded_buffer = false;
  std::uint32_t read_ahead = 0;
  bool handles_buffer_after_close = false;
  bool sends_stale_tags = false;
  Deduplication deduplicate{};
  bool redeclares = true;
  OnCancel on_cancel{};
  std::optional<MissingQueueSpec> missing_queue;
  OnStop on_stop{};
  std::optional<Time> stop_timeout;
  Time grace_period = 0;
  HandlerSpec handler;
  std::vector<HandlerSpec> class_handlers;
  /// Null unless the consumer does the work of a shovel. Such consumers come after those that the scenario lists.
  std::shared_ptr<const ShovelSpec> shovel;

  [[nodiscard]] bool consumes(const std::string& queue) const;
  /// The most unacknowledged deliveries that one channel can have, for all its queues; 0 for no limit.
  [[nodiscard]] std::uint32_t window() const;
  [[nodiscard]] const HandlerSpec& handler_for(const std::string& class_name) const;
  [[nodiscard]] bool settles_after_handler() const { return ack == AckMode::after_handler || ack == AckMode::manual; }
  /// Everything that the consumer's handlers may publish.
  [[nodiscard]] std::vector<OnwardSpec> onward_publishes() const;
  [[nodiscard]] bool confirms_on_consuming_channel() const;
  /// Combines `on_failure`, the recoverer and the acknowledgement mode into one ending.
  [[nodiscard]] Ending ending_of(const HandlerSpec& of) const;
};

/// A service that handlers call.
struct DownstreamSpec {
  std::string name;
  Distribution time;
  std::optional<std::uint32_t> capacity;
  bool refuses_when_full = false;
  std::optional<Time> timeout;
  bool hangs_when_down = false;
};

const std::string& name_of(SettleAction action);

Keys keys_of(ConsumerSpec& consumer);
Keys keys_of(DownstreamSpec& downstream);

}  // namespace brokersim
