#include "sim/world/ledger/cause.hpp"

#include <array>

namespace brokersim {
namespace {

constexpr CauseText describe(Cause cause) {
  constexpr std::string_view confirm = "{publisher}.confirm.strategy: async, with {publisher}.retry";
  constexpr std::string_view dead_letter = "an x-dead-letter-exchange on {queue}, with a queue bound to it";
  constexpr std::string_view at_least_once =
      "a quorum source queue with x-dead-letter-strategy: at-least-once and x-overflow: reject-publish";
  constexpr bool retry_helps = true;
  constexpr bool no_retry_helps = false;
  constexpr bool strikes_bystanders = true;
  switch (cause) {
    case Cause::none: return {"", "", ""};
    case Cause::connection_reset:
      return {"connection_reset", "on its way to the broker when the connection was reset", confirm, retry_helps};
    case Cause::broker_down: return {"broker_down", "on its way to a broker that had stopped", confirm, retry_helps};
    case Cause::black_hole:
      return {"black_hole", "written into a connection that had gone silent and was later given up", confirm,
              retry_helps};
    case Cause::heartbeat_timeout:
      return {"heartbeat_timeout", "written into a connection that the broker had closed for missed heartbeats",
              confirm, retry_helps};
    case Cause::idle_timeout:
      return {"idle_timeout", "written into a connection that the path had dropped for being idle",
              "a {publisher}.heartbeat shorter than network.idle_timeout", retry_helps};
    case Cause::blocked_by_alarm:
      return {"blocked_by_alarm", "unread in a connection that an alarm had blocked when it closed", confirm,
              retry_helps};
    case Cause::not_connected:
      return {"not_connected", "published while there was no channel", "{publisher}.retry, or a {publisher}.outbox",
              retry_helps};
    case Cause::not_sent:
      return {"not_sent", "it waited in the publisher for longer than it may", "a longer {publisher}.give_up_after"};
    case Cause::publisher_crash:
      return {"publisher_crash", "only in the publisher's memory when it crashed",
              "{publisher}.outbox.store: durable, with confirms"};
    case Cause::channel_error:
      return {"channel_error", "the broker refused it with an error, and closed its channel",
              "a size within broker.max_message_size, and an exchange that exists"};
    case Cause::bystander:
      return {"bystander", "on a channel that the broker had closed for an error of another message", confirm,
              retry_helps, strikes_bystanders};
    case Cause::uncommitted:
      return {"uncommitted", "in a transaction that was given up before its commit",
              "a longer {publisher}.confirm.timeout, or {publisher}.retry", retry_helps};
    case Cause::unroutable:
      return {"unroutable", "no binding matched it", "a binding for its key, or an alternate-exchange"};
    case Cause::route_removed:
      return {"route_removed", "the queue or binding that it was meant for was gone after a fault, or not yet there",
              "an alternate-exchange, or {message}.mandatory with confirms and retry; and a durable {queue} without "
              "auto_delete or x-expires"};
    case Cause::never_routed:
      return {"never_routed", "nothing routes it to a queue that it must reach", "a binding that leads to {queue}"};
    case Cause::queue_full:
      return {"queue_full", "a full queue refused it", "a higher x-max-length on {queue}", retry_helps};
    case Cause::queue_down:
      return {"queue_down", "its queue's node was down or out of reach", "x-queue-type: quorum on {queue}",
              retry_helps};
    case Cause::died_with_channel:
      return {"died_with_channel", "still waiting for its queue, in a channel that closed", confirm, retry_helps};
    case Cause::not_persistent:
      return {"not_persistent", "a transient message in a classic queue when the broker stopped",
              "{message}.persistent: true"};
    case Cause::queue_not_durable:
      return {"queue_not_durable", "its queue did not survive the broker's stop", "durable: true on {queue}"};
    case Cause::not_written: return {"not_written", "still in the broker's memory when it died", confirm, retry_helps};
    case Cause::not_synced:
      return {"not_synced", "in a classic queue, which does not fsync, when the power failed",
              "x-queue-type: quorum on {queue}, with confirms"};
    case Cause::expired: return {"expired", "its TTL ran out in a queue without a dead-letter exchange", dead_letter};
    case Cause::overflow:
      return {"overflow", "dropped from the head of a full queue",
              "x-overflow: reject-publish on {queue} with confirms and retry, or an x-dead-letter-exchange"};
    case Cause::rejected:
      return {"rejected", "a consumer rejected it, and the queue has no dead-letter exchange", dead_letter,
              no_retry_helps, strikes_bystanders};
    case Cause::delivery_limit:
      return {"delivery_limit", "it came back more often than the quorum queue's delivery limit, 20 by default",
              dead_letter, no_retry_helps, strikes_bystanders};
    case Cause::queue_deleted:
      return {"queue_deleted", "its queue was deleted, by auto_delete, x-expires or a fault",
              "auto_delete: false and no x-expires on {queue}, and no permission to delete it"};
    case Cause::dead_letter_exchange_missing:
      return {"dead_letter_exchange_missing", "the queue's dead-letter exchange does not exist",
              "declare the dead-letter exchange of {queue}"};
    case Cause::dead_letter_unroutable:
      return {"dead_letter_unroutable", "no binding of the dead-letter exchange matched it",
              "a binding on the dead-letter exchange of {queue}, or an x-dead-letter-routing-key that has one"};
    case Cause::dead_letter_cycle:
      return {"dead_letter_cycle", "dropped as it would re-enter a queue that it had died in, with no rejection since",
              "a dead-letter exchange on {queue} that does not lead back, or a loop entered by rejecting"};
    case Cause::dead_letter_refused:
      return {"dead_letter_refused", "its dead-letter queue was full or not running", at_least_once};
    case Cause::dead_letter_not_written:
      return {"dead_letter_not_written",
              "dead-lettered without a confirm, and not yet stored in its new queue when the broker died",
              at_least_once};
    case Cause::unroutable_after_delay:
      return {"unroutable_after_delay", "no binding matched it when its delay was over",
              "a binding on the delayed-message exchange"};
    case Cause::delay_not_written:
      return {
          "delay_not_written", "in a delayed-message exchange, which confirms before it writes, when its node died",
          "a quorum queue with x-message-ttl and an x-dead-letter-exchange in place of the delayed-message exchange"};
    case Cause::auto_ack:
      return {"auto_ack", "delivered without acknowledgements, and its handler never finished it",
              "{consumer}.ack: after_handler", no_retry_helps, strikes_bystanders};
    case Cause::early_ack:
      return {"early_ack", "acknowledged before its handler, which never finished it", "{consumer}.ack: after_handler",
              no_retry_helps, strikes_bystanders};
    case Cause::acked_by_another:
      return {"acked_by_another",
              "an acknowledgement for another delivery covered it, and its handler never finished it",
              "{consumer}.scope: single and {consumer}.stale_tags: skip", no_retry_helps, strikes_bystanders};
    case Cause::republish_lost:
      return {"republish_lost", "a handler or a shovel published it onward, and the broker never took the copy",
              "confirm: true for what {consumer}.handler publishes, with {consumer}.ack: after_handler"};
    case Cause::republish_unroutable:
      return {"republish_unroutable", "a handler or a shovel published it onward, and no binding matched it",
              "a binding for what {consumer}.handler publishes, or mandatory and confirm there"};
    case Cause::deduplicated:
      return {"deduplicated", "it came back to a consumer that had passed it on before, and was skipped as a duplicate",
              "{consumer}.deduplicate: none"};
    case Cause::never_published:
      return {"never_published", "its program marked it as produced, and it never reached the broker", confirm,
              retry_helps};
    case Cause::failure_acked:
      return {"failure_acked", "its handler failed, and it was acknowledged all the same",
              "{consumer}.handler.on_failure: reject, with an x-dead-letter-exchange on {queue}", no_retry_helps,
              strikes_bystanders};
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
