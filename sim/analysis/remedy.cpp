#include "sim/analysis/remedy.hpp"

#include <fmt/format.h>

namespace brokersim {
namespace {

/// The cause's own advice, less what the publisher does already.
std::string remedy_template(const PublisherSpec& publisher, const MessageClass& message, Fate fate, Cause cause) {
  const std::string general(text_of(cause).remedy);
  const std::string retry = publisher.retry ? "a higher {publisher}.retry.max_attempts" : "{publisher}.retry";
  if (cause == Cause::queue_full) {
    return general + "; or, if the queue drains, " +
           (fate == Fate::failed ? retry : "{publisher}.confirm.strategy: async, with {publisher}.retry");
  }
  if (cause == Cause::unroutable) {
    return (message.exchange.empty() ? "a {message}.routing_key that names a queue{nearest}" : general) +
           (message.mandatory ? "" : "; {message}.mandatory: true at least tells the publisher");
  }
  return fate == Fate::failed && text_of(cause).retry_helps ? retry : general;
}

std::string blamed_consumer(const World& world, Cause cause, Account account) {
  AckMode mode = AckMode::after_handler;
  if (cause != Cause::failure_acked) {
    mode = cause == Cause::auto_ack ? AckMode::no_ack : AckMode::before_handler;
  }
  for (const auto& consumer : world.consumers()) {
    if (consumer->account() == account && consumer->spec().ack == mode) {
      return to_string(Path{"consumers", consumer->name()});
    }
  }
  return "consumers.*";
}

}  // namespace

std::string remedy_for(const World& world, const Ledger& ledger, Fate fate, Cause cause,
                       const Totals::Casualties& example) {
  const Ledger::Kind& kind = ledger.kind(example.kind);
  const PublisherSpec& publisher = world.scenario().publishers[kind.publisher];
  const std::string& class_name = ledger.names().classes[static_cast<std::size_t>(kind.class_name)];
  const MessageClass& message =
      *std::find_if(publisher.classes.begin(), publisher.classes.end(),
                    [&](const MessageClass& candidate) { return candidate.name == class_name; });
  const Path own{"publishers", publisher.name};
  const std::string meant = likely_meant(message.routing_key, world.scenario().topology.queue_names(publisher.vhost));
  return fmt::format(
      fmt::runtime(remedy_template(publisher, message, fate, cause)), fmt::arg("publisher", to_string(own)),
      fmt::arg("message",
               to_string(message.overrides ? Path{"publishers", publisher.name, "classes", class_name} : own)),
      fmt::arg("queue", "queue '" + ledger.names().queues[example.account] + "'"),
      fmt::arg("consumer", blamed_consumer(world, cause, example.account)),
      fmt::arg("nearest", meant.empty() ? "" : ", such as '" + meant + "'"));
}

}  // namespace brokersim
