#include "sim/results/remedies/causes.hpp"

#include <fmt/format.h>

#include "sim/results/changes.hpp"
#include "sim/results/remedies/inquest.hpp"

namespace brokersim::remedies {
namespace {

using Mending = void (*)(Inquest&, const Loss&);

/// Who can prevent a cause, and what the code of a real program must do about it.
struct Treatment {
  Mending mend = nullptr;
  std::string_view in_publishing_code{};
  std::string_view in_consuming_code{};
};

void advise_on_delay(Inquest& inquest, const Loss& /*loss*/) {
  inquest.draft.advise(
      "it takes a quorum queue with x-message-ttl and an x-dead-letter-exchange in place of the delayed-message "
      "exchange");
}

Treatment treatment_of(Cause cause) {
  constexpr std::string_view confirm = "use confirms, and publish again whatever is not confirmed";
  constexpr std::string_view bind =
      "declare and bind a durable queue before it publishes, or publish with mandatory and act on the return";
  using enum Cause;
  switch (cause) {
    case none: break;
    case connection_reset:
    case broker_down:
    case black_hole:
    case heartbeat_timeout:
    case idle_timeout:
    case blocked_by_alarm:
    case not_connected:
    case not_sent:
    case bystander: return {mend_publisher, confirm};
    case publisher_crash:
      return {mend_publisher, "store each message durably until its confirm has come, and send it again after a start"};
    case channel_error:
      return {mend_publisher, "mend what the broker refused, and use confirms so that it learns of a refusal"};
    case uncommitted: return {mend_publisher, "commit the transaction, and publish again if the commit fails"};
    case never_published: return {mend_publisher, "publish every message, and wait for its confirm before it exits"};
    case unroutable:
    case route_removed: return {mend_route, bind};
    case never_routed:
    case queue_deleted:
    case dead_letter_exchange_missing:
    case dead_letter_unroutable:
    case unroutable_after_delay: return {mend_route};
    case queue_full:
    case queue_down:
    case died_with_channel:
    case not_written: return {mend_queue, confirm};
    case not_persistent: return {mend_queue, "publish with delivery_mode 2"};
    case queue_not_durable:
    case not_synced:
    case expired:
    case overflow:
    case dead_letter_cycle:
    case dead_letter_refused:
    case dead_letter_not_written: return {mend_queue};
    case delay_not_written: return {advise_on_delay};
    case rejected:
    case delivery_limit:
    case acked_by_another:
    case deduplicated: return {mend_consumers};
    case auto_ack: return {mend_consumers, "", "consume with acknowledgements, and send each when the work is done"};
    case early_ack: return {mend_consumers, "", "acknowledge a message only when its work is done"};
    case failure_acked:
      return {mend_consumers, "", "reject a message whose work has failed, and give its queue a dead-letter exchange"};
    case republish_lost:
      return {mend_consumers, "", "wait for the confirm of what it publishes before it acknowledges the delivery"};
    case republish_unroutable:
      return {mend_consumers, "",
              "publish with mandatory and confirms before it acknowledges, and bind a queue for that key"};
  }
  return {};
}

/// Returns whether a real program is to blame, whose code no scenario can change.
bool blames_program(Inquest& inquest, const Loss& loss, const Treatment& treatment) {
  std::vector<std::string> names;
  for (const Program& program : inquest.world.programs()) {
    if (!treatment.in_consuming_code.empty() && program.queues.contains(loss.account)) {
      names.push_back(program.spec.name);
    }
  }
  if (const std::uint32_t publisher = inquest.ledger.kind(loss.kind).publisher;
      !treatment.in_publishing_code.empty() && publisher >= inquest.world.publishers().size()) {
    names.push_back(inquest.ledger.names().publishers[publisher]);
  }
  if (!names.empty()) {
    inquest.draft.advise(fmt::format("in the code of '{}': {}{}", fmt::join(names, "' or '"),
                                     treatment.in_publishing_code, treatment.in_consuming_code));
  }
  return !names.empty();
}

/// Returns whether the order of the planned changes is to blame, which no setting mends.
bool blames_plan(Inquest& inquest, const Loss& loss) {
  const Change* step = step_behind(inquest.world, loss.cause, loss.account, loss.victims.earliest.time);
  if (step == nullptr || step->spec().kind == ChangeSpec::Kind::set_policy) {
    return false;
  }
  const std::string title = fmt::format("{} ({})", step->path(), step->spec().text());
  inquest.draft.advise(
      step->spec().kind == ChangeSpec::Kind::clear_policy
          ? fmt::format("the policy that applies after {} needs a dead-letter-exchange", title)
      : loss.cause == Cause::queue_deleted
          ? fmt::format(
                "it takes a shovel step that empties the queue once nothing more is sent to it, with {} `after` it",
                title)
          : fmt::format("it takes another route for it before {}", title));
  return true;
}

/// Returns whether any setting helps.
bool treat(Inquest& inquest, const Loss& loss) {
  const Treatment treatment = treatment_of(loss.cause);
  const std::size_t before = inquest.draft.size();
  if (blames_program(inquest, loss, treatment) || blames_plan(inquest, loss)) {
    return false;
  }
  if (loss.account == unrouted && loss.cause != Cause::unroutable) {
    mend_publisher(inquest, loss);
  } else if (const ShovelSpec* owner = inquest.owner_of(loss.account);
             owner != nullptr && treatment.mend == mend_queue) {
    // The exclusive queue of a shovel has no settings of its own.
    keep_shovel_source(inquest.draft, *owner);
    confirm_senders(inquest, loss);
  } else if (treatment.mend != nullptr) {
    treatment.mend(inquest, loss);
  }
  return inquest.draft.size() > before;
}

Remedy remedy_of(Inquest& inquest) {
  if (inquest.draft.size() == 0) {
    inquest.draft.advise("all that could prevent it is set already");
  }
  return inquest.draft.remedy();
}

}  // namespace

Prevention prevention_of(const World& world, Fate fate, Cause cause) {
  Inquest inquest(world);
  std::vector<Loss> losses;
  for (const auto& [place, victims] : inquest.ledger.totals().victims.at({fate, cause})) {
    losses.push_back({fate, cause, place.second, place.first, victims});
  }
  // The words begin with what the example needs.
  const auto order = [](const Loss* loss) {
    const Totals::Casualties& earliest = loss->victims.earliest;
    return std::tuple(earliest.count == 0, earliest.time, earliest.number);
  };
  std::vector<const Loss*> sorted;
  std::ranges::transform(losses, std::back_inserter(sorted), [](const Loss& loss) { return &loss; });
  std::ranges::stable_sort(sorted, {}, order);
  Prevention prevention;
  for (const Loss* loss : sorted) {
    const bool is_example = loss->victims.earliest.count > 0;
    // A debt that a worse one overshadows does not make a patch for messages that it cannot save.
    if ((is_example || prevention.example != nullptr) && treat(inquest, *loss) && prevention.example == nullptr) {
      prevention.example = &loss->victims.earliest;
    }
  }
  prevention.remedy = remedy_of(inquest);
  return prevention;
}

Remedy remedy_for(const World& world, Fate fate, Cause cause, std::uint32_t kind, Account account) {
  Inquest inquest(world);
  const auto& victims = inquest.ledger.totals().victims;
  if (const auto harm = victims.find({fate, cause}); harm != victims.end() && harm->second.contains({account, kind})) {
    const bool helps = treat(inquest, {fate, cause, kind, account, harm->second.at({account, kind})});
    const Prevention whole = helps ? prevention_of(world, fate, cause) : Prevention{};
    return whole.example != nullptr ? whole.remedy : remedy_of(inquest);
  }
  return {};
}

Remedy remedy_for_loop(const World& world, std::uint32_t kind, Account account) {
  Inquest inquest(world);
  for (const Consumer* consumer : inquest.consumers_of(account)) {
    end_loop(inquest, *consumer, inquest.ledger.class_of(kind), account);
  }
  if (inquest.draft.size() == 0) {
    inquest.draft.advise(fmt::format("it takes a reject from queue '{}' into one that does not lead back",
                                     inquest.ledger.names().queues[account]));
  }
  return inquest.draft.remedy();
}

Remedy remedy_for(const World& world, const Consumer& consumer, const Departure& departure) {
  Inquest inquest(world);
  if (const std::size_t colon = departure.remedy.find(": "); colon != std::string::npos) {
    const std::string value = departure.remedy.substr(colon + 2);
    inquest.draft.set(Path{"consumers", consumer.name()} + parse_path(departure.remedy.substr(0, colon), {}),
                      value == "false" ? Json(false) : Json(value));
  }
  return inquest.draft.remedy();
}

}  // namespace brokersim::remedies
