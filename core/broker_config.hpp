#pragma once

#include <cstdint>

#include "core/support/time.hpp"

namespace brokersim::core {

enum class QuorumPriorities : std::uint8_t {
  ignored,
  /// A priority above 4 is high, and two high messages are delivered for each normal one.
  two_levels,
  /// Priorities go from 0 to 31, and a message without one has 4.
  strict,
};

/// The settings of rabbitmq.conf, and the rules on which versions differ. The defaults are those of 4.2, and
/// version.cpp has the other versions.
struct BrokerConfig {
  Time consumer_timeout = 30 * minute;
  Time channel_tick_interval = minute;
  Time dead_letter_retry_interval = 3 * minute;
  /// How long a quorum queue keeps messages for a consumer whose node it cannot reach; 0 if the version does not.
  Time consumer_disconnected_timeout = 0;
  std::uint32_t max_message_size = 16U << 20U;
  /// The limit of quorum queues that set none. A negative value means no limit.
  std::int64_t default_delivery_limit = 20;
  /// Transient queues are those that are neither durable nor exclusive.
  bool permits_transient_queues = true;
  /// If false, a global prefetch is taken as a prefetch for each consumer.
  bool permits_global_prefetch = true;
  bool permits_master_locator = true;

  QuorumPriorities quorum_priorities = QuorumPriorities::two_levels;
  /// If false, a negative delivery limit acts as a limit of 0.
  bool negative_delivery_limit_is_none = true;
  /// Only a reject or a lost consumer counts towards the delivery limit, and a nack does not.
  bool counts_only_failed_deliveries = false;
  /// Classic queues count failed deliveries too, and flag a dead letter that had any as redelivered.
  bool classic_queues_count_failures = false;
  /// Without a delivery limit, a requeued message goes to the back.
  bool unlimited_requeues_go_to_back = true;
  /// Properties count towards a quorum queue's max-length-bytes.
  bool weighs_properties = false;
  /// The order applies to the messages that a quorum queue drops in one go.
  bool dead_letters_newest_overflow_first = false;
  bool dead_letters_keep_their_failures = true;
  /// Only quorum queues have a consumer timeout. It is exact, and takes messages back without closing the channel.
  bool times_out_each_delivery = false;
  bool has_delayed_retry = false;
  bool purge_takes_dead_letters = false;
  /// A single active consumer of a quorum queue gives way to one of higher priority.
  bool single_consumer_yields = true;
  /// A yielding consumer whose channel closes stays on standby, and can become active again without a client.
  bool yielding_consumer_outlives_channel = false;
  /// If false, a quorum queue orders its consumers by tag.
  bool orders_consumers_by_age = true;
  /// On a quorum queue the policy's `expires` wins even when the argument is lower.
  bool expires_policy_wins = false;

  /// Classic queue mirroring is not modelled, and only causes a note.
  bool has_mirroring = false;
  /// Classic queues are of version 1 unless they ask for 2. Version 1 syncs its journal before it confirms.
  bool has_classic_journal = false;
  /// Version 1 of classic queues is refused, and the arguments of newer features are checked against the queue's type.
  bool has_strict_arguments = false;
  /// If false, classic queues refuse x-queue-leader-locator, and skip a policy that sets a leader locator.
  bool classic_queues_take_leader_locator = true;
  /// The metadata store is Khepri, and not Mnesia. With Mnesia, transient exchanges and their bindings are deleted when
  /// the last node stops.
  bool has_khepri = true;
  /// The broker continues the x-death header that a client publishes.
  bool continues_published_deaths = false;
};

}  // namespace brokersim::core
