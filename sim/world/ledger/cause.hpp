#pragma once

#include <cstdint>
#include <string_view>

namespace brokersim {

/// What took the last copy of a message.
enum class Cause : std::uint8_t {
  none,
  connection_reset,
  broker_down,
  black_hole,
  heartbeat_timeout,
  idle_timeout,
  blocked_by_alarm,
  not_connected,
  not_sent,
  publisher_crash,
  channel_error,
  bystander,
  uncommitted,
  unroutable,
  route_removed,
  never_routed,
  queue_full,
  queue_down,
  died_with_channel,
  not_persistent,
  queue_not_durable,
  not_written,
  not_synced,
  expired,
  overflow,
  rejected,
  delivery_limit,
  queue_deleted,
  dead_letter_exchange_missing,
  dead_letter_unroutable,
  dead_letter_cycle,
  dead_letter_refused,
  dead_letter_not_written,
  unroutable_after_delay,
  delay_not_written,
  auto_ack,
  early_ack,
  acked_by_another,
  republish_lost,
  republish_unroutable,
  deduplicated,
  failure_acked,
  never_published,
};

inline constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::never_published) + 1;

struct CauseText {
  std::string_view name;
  std::string_view meaning;
  /// Whether another message can bring this cause about, and is then named as the trigger.
  bool can_strike_bystanders = false;
};

const CauseText& text_of(Cause cause);

}  // namespace brokersim
