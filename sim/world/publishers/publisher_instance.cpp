#include "sim/world/publishers/publisher_instance.hpp"

#include "sim/world/publishers/batch_channel.hpp"
#include "sim/world/publishers/publisher.hpp"
#include "sim/world/publishers/window_channel.hpp"

namespace brokersim {

PublisherInstance::PublisherInstance(Publisher& publisher, Process& process)
    : publisher_(publisher),
      spec_(publisher.spec()),
      process_(process),
      engine_(process.cluster().engine()),
      ledger_(process.cluster().ledger()),

      awaits_confirms_(spec_.outbox && spec_.outbox->marks_on_confirm && spec_.confirm.strategy != Strategy::none),
      sweep_timer_(engine_, Callback::to<&PublisherInstance::sweep>(this)),
      age_timer_(engine_, Callback::to<&PublisherInstance::give_up_old>(this)) {
  constexpr std::uint32_t channel_max = 2047;
  process.add(*this);
  const Strategy strategy = spec_.confirm.strategy;
  const bool has_batches = strategy == Strategy::batch || strategy == Strategy::transaction;
  const std::uint32_t count = std::min(spec_.callers, spec_.channel_pool.value_or(has_batches ? channel_max : 1));
  const std::uint64_t window =
      std::uint64_t{strategy == Strategy::single ? 1 : spec_.confirm.window} * (spec_.channel_pool ? 1 : spec_.callers);
  for (std::uint32_t index = 0; index < count; ++index) {
    if (has_batches) {
      channels_.push_back(std::make_unique<BatchChannel>(*this));
    } else {
      channels_.push_back(std::make_unique<WindowChannel>(*this, window));
    }
  }
}

void PublisherInstance::start() {
  start_ = publisher_.start_time();
  for (const auto& channel : channels_) {
    channel->start_at(start_);
  }
}

void PublisherInstance::accept(Ticket ticket) {
  process_.wake();
  ++accepted_;
  ++in_hand_;
  waiting_.push(ticket);
  feed_channels();
}

void PublisherInstance::feed_channels() {
  while (!waiting_.empty() && !hungry_.empty()) {
    PublishingChannel& channel = *hungry_.pop();
    channel.is_hungry = false;
    channel.pump();
  }
  if (spec_.fails_while_disconnected && !waiting_.empty()) [[unlikely]] {
    pump_all();
  }
  if (spec_.give_up_after && !waiting_.empty()) [[unlikely]] {
    age_timer_.set(ledger_[waiting_.front()].produced_at + *spec_.give_up_after);
  }
}

void PublisherInstance::pump_all() {
  for (const auto& channel : channels_) {
    channel->pump();
  }
}

std::optional<Ticket> PublisherInstance::take(PublishingChannel& channel) {
  if (!waiting_.empty()) {
    return waiting_.pop();
  }
  if (channel.is_open() && !spec_.rate && !publisher_.is_exhausted()) {
    ++in_hand_;
    return publisher_.workload().produce();
  }
  age_timer_.set(never);
  if (!std::exchange(channel.is_hungry, true)) {
    hungry_.push(&channel);
  }
  return std::nullopt;
}

bool PublisherInstance::has_nothing_more() const { return publisher_.is_exhausted() && waiting_.empty(); }

void PublisherInstance::take_back(Ticket ticket) {
  ledger_.hold(ticket);
  ++in_hand_;
}

void PublisherInstance::finish(Ticket ticket) {
  if (!resends_.empty()) [[unlikely]] {
    resends_.erase(ticket);
  }
  --in_hand_;
  ledger_.release(ticket);
}

bool PublisherInstance::is_too_old(Ticket ticket, Time at) const {
  return spec_.give_up_after && at - ledger_[ticket].produced_at >= *spec_.give_up_after;
}

bool PublisherInstance::is_unmarked(Ticket ticket) const {
  return awaits_confirms_ || (spec_.outbox && !ledger_[ticket].was_sent);
}

void PublisherInstance::let_go(Ticket ticket, bool knows_it_failed) {
  const auto resent = resends_.find(ticket);
  const std::uint32_t resends = resent != resends_.end() ? resent->second : 0;
  if (is_unmarked(ticket) && resends < spec_.outbox->max_resends.value_or(resends + 1) &&
      !is_too_old(ticket, engine_.now())) {
    Record& record = ledger_[ticket];
    record.is_bouncing = resends >= 2 && record.unrouted_cause == Cause::unroutable && !record.was_enqueued &&
                         !spec_.outbox->max_resends && !spec_.give_up_after;
    keep(ticket);
  } else if (knows_it_failed || is_unmarked(ticket)) {
    give_up(ticket);
  } else {
    finish(ticket);
  }
}

void PublisherInstance::give_up(Ticket ticket) {
  if (const Record& record = ledger_[ticket]; !record.was_sent && record.unrouted_cause == Cause::none) {
    ledger_.forget(ticket, Cause::not_sent);
  }
  ++publisher_.statistics().gave_up;
  ledger_.give_up(ticket);
  finish(ticket);
}

void PublisherInstance::give_up_old() {
  while (!waiting_.empty() && is_too_old(waiting_.front(), engine_.now())) {
    give_up(waiting_.pop());
  }
  feed_channels();
  pump_all();
}

Time PublisherInstance::sweep_after(Time time) const {
  const Time period = spec_.outbox->resend_every;
  return start_ + ((time - start_) / period + 1) * period;
}

void PublisherInstance::keep(Ticket ticket) {
  ledger_.note(Event::kept_in_outbox, ticket);
  kept_.push_back(ticket);
  plan_sweep();
}

// Resending for ever without a connection is background work, so that the run can see that it has stalled.
void PublisherInstance::plan_sweep() {
  if (!kept_.empty()) {
    sweep_timer_.set(sweep_timer_.is_set() ? sweep_timer_.due() : sweep_after(engine_.now()),
                     has_left() && !spec_.outbox->max_resends && !spec_.give_up_after);
  }
}

bool PublisherInstance::has_left() const {
  return process_.is_lost() ||
         std::all_of(channels_.begin(), channels_.end(), [](const auto& channel) { return channel->is_stopped(); });
}

void PublisherInstance::sweep() {
  if (!process_.is_alive()) {
    return;
  }
  std::sort(kept_.begin(), kept_.end(),
            [&](Ticket left, Ticket right) { return ledger_[left].number < ledger_[right].number; });
  for (const Ticket ticket : std::exchange(kept_, {})) {
    if (std::exchange(ledger_[ticket].attempts, 0) > 0) {
      ++resends_[ticket];
      ++publisher_.statistics().outbox_resends;
    }
    waiting_.push(ticket);
  }
  feed_channels();
}

void PublisherInstance::on_crash() {
  std::vector<Ticket> tickets = std::exchange(kept_, {});
  while (!waiting_.empty()) {
    tickets.push_back(waiting_.pop());
  }
  for (const auto& channel : channels_) {
    channel->surrender(tickets);
  }
  for (const Ticket ticket : tickets) {
    if (is_unmarked(ticket) && spec_.outbox->is_durable) {
      keep(ticket);
      continue;
    }
    if (!ledger_[ticket].was_sent || spec_.retry || is_unmarked(ticket)) {
      ledger_.forget(ticket, Cause::publisher_crash);
    }
    finish(ticket);
  }
  sweep_timer_.set(never);
  age_timer_.set(never);
}

void PublisherInstance::add_exposure(Exposure& exposure, bool is_crash) const {
  std::uint64_t in_flight = 0;
  for (const auto& channel : channels_) {
    in_flight += channel->in_flight();
  }
  exposure.publishes += std::max(in_flight, is_crash ? in_hand_ : 0);
}

void PublisherInstance::for_each_in_hand(const std::function<void(Ticket)>& visit) const {
  waiting_.for_each(visit);
  std::for_each(kept_.begin(), kept_.end(), visit);
  for (const auto& channel : channels_) {
    channel->for_each_in_hand(visit);
  }
}

}  // namespace brokersim
