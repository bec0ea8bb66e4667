#include "sim/world/ledger/cause.hpp"

#include <array>

namespace brokersim {
namespace {

constexpr CauseText describe(Cause cause) {
  constexpr bool strikes_bystanders = true;
  switch (cause) {
    case Cause::none: return {"", ""};
    case Cause::connection_reset: return {"connection_reset", "on its way to the broker when the connection was reset"};
    case Cause::broker_down: return {"broker_down", "on its way to a broker that had stopped"};
    case Cause::black_hole:
      return {"black_hole", "written into a connection that had gone silent and was later given up"};
    case Cause::heartbeat_timeout:
      return {"heartbeat_timeout", "written into a connection that the broker had closed for missed heartbeats"};
    case Cause::idle_timeout:
      return {"idle_timeout", "written into a connection that a load balancer or firewall had dropped for being idle"};
    case Cause::blocked_by_alarm:
      return {"blocked_by_alarm", "unread in a connection that an alarm had blocked when it closed"};
    case Cause::not_connected: return {"not_connected", "published while there was no channel"};
    case Cause::not_sent: return {"not_sent", "it waited in the publisher for too long, and was given up unsent"};
    case Cause::publisher_crash: return {"publisher_crash", "only in the publisher's memory when it crashed"};
    case Cause::channel_error: return {"channel_error", "the broker refused it with an error, and closed its channel"};
    case Cause::bystander:
      return {"bystander", "on a channel that the broker had closed for an error of another message",
              strikes_bystanders};
    case Cause::uncommitted: return {"uncommitted", "in a transaction that was given up before its commit"};
    case Cause::unroutable: return {"unroutable", "no binding matched it"};
    case Cause::route_removed:
      return {"route_removed", "the queue or binding that it was meant for was gone after a fault, or not yet there"};
    case Cause::never_routed: return {"never_routed", "nothing routes it to a queue that it must reach"};
    case Cause::queue_full: return {"queue_full", "a full queue refused it"};
    case Cause::queue_down: return {"queue_down", "its queue's node was down or out of reach"};
    case Cause::died_with_channel:
      return {"died_with_channel",
              "its channel closed while it waited for its queue, such as a quorum queue without a leader"};
    case Cause::not_persistent:
      return {"not_persistent", "a transient message in a classic queue when the broker stopped"};
    case Cause::queue_not_durable: return {"queue_not_durable", "its queue did not survive the broker's stop"};
    case Cause::not_written: return {"not_written", "still in the broker's memory when it died"};
    case Cause::not_synced: return {"not_synced", "in a classic queue, which does not fsync, when the power failed"};
    case Cause::expired: return {"expired", "its TTL ran out in a queue without a dead-letter exchange"};
    case Cause::overflow: return {"overflow", "dropped from the head of a full queue"};
    case Cause::rejected:
      return {"rejected", "a consumer rejected it, and the queue has no dead-letter exchange", strikes_bystanders};
    case Cause::delivery_limit:
      return {"delivery_limit", "it came back more often than the quorum queue's delivery limit, 20 by default",
              strikes_bystanders};
    case Cause::queue_deleted:
      return {"queue_deleted", "its queue was deleted, by auto_delete, x-expires, a fault or a planned change"};
    case Cause::dead_letter_exchange_missing:
      return {"dead_letter_exchange_missing", "the queue's dead-letter exchange does not exist"};
    case Cause::dead_letter_unroutable:
      return {"dead_letter_unroutable", "no binding of the dead-letter exchange matched it"};
    case Cause::dead_letter_cycle:
      return {"dead_letter_cycle",
              "dropped as it would re-enter a queue that had dead-lettered it, with no rejection since"};
    case Cause::dead_letter_refused: return {"dead_letter_refused", "its dead-letter queue was full or not running"};
    case Cause::dead_letter_not_written:
      return {"dead_letter_not_written",
              "dead-lettered without a confirm, and not yet stored in its new queue when the broker died"};
    case Cause::unroutable_after_delay:
      return {"unroutable_after_delay", "no binding matched it when its delay was over"};
    case Cause::delay_not_written:
      return {"delay_not_written",
              "in a delayed-message exchange, which confirms before it writes, when its node died"};
    case Cause::auto_ack:
      return {"auto_ack", "delivered without acknowledgements, and its handler never finished it", strikes_bystanders};
    case Cause::early_ack:
      return {"early_ack", "acknowledged before its handler, which never finished it", strikes_bystanders};
    case Cause::acked_by_another:
      return {"acked_by_another",
              "an acknowledgement for another delivery covered it, and its handler never finished it",
              strikes_bystanders};
    case Cause::republish_lost:
      return {"republish_lost", "a handler or a shovel published it onward, and the broker never took the copy"};
    case Cause::republish_unroutable:
      return {"republish_unroutable", "a handler or a shovel published it onward, and no binding matched it"};
    case Cause::deduplicated:
      return {"deduplicated",
              "it came back to a consumer that had passed it on before, and was skipped as a duplicate"};
    case Cause::never_published:
      return {"never_published", "its program marked it as produced, and it never reached the broker"};
    case Cause::failure_acked:
      return {"failure_acked", "its handler failed, and it was acknowledged all the same", strikes_bystanders};
  }
  return {};
}

static_assert(describe(static_cast<Cause>(cause_count)).name.empty(), "cause_count must name the last cause");

constexpr std::array cause_texts = [] {
  std::array<CauseText, cause_count> all{};
  for (std::size_t index = 0; index < all.size(); ++index) {
    all.at(index) = describe(static_cast<Cause>(index));
  }
  return all;
}();

}  // namespace

const CauseText& text_of(Cause cause) { return cause_texts.at(static_cast<std::size_t>(cause)); }

}  // namespace brokersim
