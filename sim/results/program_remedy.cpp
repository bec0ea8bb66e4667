#include "sim/results/program_remedy.hpp"

#include <fmt/format.h>

namespace brokersim {
namespace {

std::string_view advice_to_consumer(Cause cause) {
  switch (cause) {
    case Cause::auto_ack: return "consume with acknowledgements, and send each when the work is done";
    case Cause::early_ack: return "acknowledge a message only when its work is done";
    case Cause::failure_acked:
      return "reject a message whose work has failed, and give its queue a dead-letter exchange";
    case Cause::republish_lost: return "wait for the confirm of what it publishes before it acknowledges the delivery";
    case Cause::republish_unroutable:
      return "publish with mandatory and confirms before it acknowledges, and bind a queue for that key";
    default: return "";
  }
}

std::string_view advice_to_publisher(Cause cause) {
  switch (cause) {
    case Cause::publisher_crash:
      return "store each message durably until its confirm has come, and send it again after a start";
    case Cause::never_published: return "publish every message, and wait for its confirm before it exits";
    case Cause::unroutable:
    case Cause::route_removed:
      return "declare and bind a durable queue before it publishes, or publish with mandatory and act on the return";
    case Cause::uncommitted: return "commit the transaction, and publish again if the commit fails";
    case Cause::not_persistent: return "publish with delivery_mode 2";
    case Cause::channel_error: return "mend what the broker refused, and use confirms so that it learns of a refusal";
    default: return text_of(cause).retry_helps ? "use confirms, and publish again whatever is not confirmed" : "";
  }
}

}  // namespace

std::string remedy_in_program(const World& world, const Ledger& ledger, Cause cause,
                              const Totals::Casualties& example) {
  if (const std::string_view advice = advice_to_consumer(cause); !advice.empty()) {
    std::vector<std::string> names;
    for (const Program& program : world.programs()) {
      if (program.queues.contains(example.account)) {
        names.push_back(program.spec.name);
      }
    }
    return names.empty() ? "" : fmt::format("in the code of '{}': {}", fmt::join(names, "' or '"), advice);
  }
  const std::uint32_t publisher = ledger.kind(example.kind).publisher;
  const std::string_view advice = advice_to_publisher(cause);
  return advice.empty() || publisher < world.publishers().size()
             ? ""
             : fmt::format("in the code of '{}': {}", ledger.names().publishers[publisher], advice);
}

}  // namespace brokersim
