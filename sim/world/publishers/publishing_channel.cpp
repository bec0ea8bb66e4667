#include "sim/world/publishers/publishing_channel.hpp"

#include "sim/world/publishers/publisher.hpp"

namespace brokersim {

using Method = core::Frame::Method;

PublishingChannel::PublishingChannel(PublisherInstance& instance)
    : ClientChannel(instance.process(), instance.publisher().spec(), instance.publisher().dice()),
      spec_(instance.publisher().spec()),
      timeout_(engine_, Callback::to<&PublishingChannel::ring_timeout>(this)),
      instance_(instance),
      publisher_(instance.publisher()),
      backoff_timer_(engine_, Callback::to<&PublishingChannel::on_backoff_over>(this)) {}

void PublishingChannel::set_up(Socket& socket, core::Label channel) {
  if (spec_.declare_on == DeclareOn::channel ||
      (spec_.declare_on == DeclareOn::connection && instance_.is_first_on(socket))) {
    publisher_.declarations().make_all(socket, channel);
  }
  if (spec_.confirm.strategy == Strategy::transaction) {
    socket.set_up(channel, core::method::TxSelect{});
  } else if (spec_.confirm.strategy != Strategy::none) {
    socket.set_up(channel, core::method::ConfirmSelect{});
  }
}

void PublishingChannel::carry_out(Socket& socket, const Request& request) {
  publisher_.declarations().make(socket, request.channel, request.tag);
}

std::vector<Errand> PublishingChannel::errands(const Request& request) const {
  if (request.kind == Request::Kind::declare) {
    return publisher_.declarations().errands(request.tag, request.tag + 1);
  }
  const bool declares_now = request.kind == Request::Kind::open_channel &&
                            (spec_.declare_on == DeclareOn::channel ||
                             (spec_.declare_on == DeclareOn::connection && !instance_.has_been_on(socket_)));
  return declares_now ? publisher_.declarations().errands() : std::vector<Errand>{};
}

void PublishingChannel::on_ready() {
  sequence_ = 0;
  declared_ = 0;
  is_declaring_ = false;
  instance_.on_channel_ready();
  pump();
}

void PublishingChannel::pump() {
  if (!process_.is_running() || !(is_open() || (spec_.fails_while_disconnected && has_started()))) {
    return;
  }
  while ((!is_open() || socket_->has_room()) && may_send(!resend_.empty())) {
    const std::optional<Ticket> ticket = spec_.declare_on == DeclareOn::publish && is_open() ? take_declared()
                                         : resend_.empty()                                   ? instance_.take(*this)
                                                                                             : resend_.pop();
    if (!ticket) {
      break;
    }
    attempt(*ticket);
  }
  on_idle();
}

std::optional<Ticket> PublishingChannel::take_declared() {
  if (const std::optional<Ticket> ticket = resend_.empty() ? instance_.take(*this) : std::nullopt) {
    resend_.push(*ticket);
  }
  if (resend_.empty() || is_declaring_) {
    return std::nullopt;
  }
  const std::vector<std::size_t>& steps =
      publisher_.declarations().steps_for(publisher_.workload().class_index(resend_.front()));
  if (declared_ < steps.size()) {
    is_declaring_ = true;
    send({.kind = Request::Kind::declare, .tag = steps[declared_]});
    return std::nullopt;
  }
  declared_ = 0;
  return resend_.pop();
}

void PublishingChannel::attempt(Ticket ticket) {
  if (instance_.is_too_old(ticket, now())) [[unlikely]] {
    instance_.let_go(ticket, true);
    return;
  }
  Publisher::Statistics& statistics = publisher_.statistics();
  ++statistics.attempts;
  if (!is_open()) [[unlikely]] {
    ++ledger_[ticket].attempts;
    ledger_.hold(ticket);
    ledger_.drop_attempt(ticket, Cause::not_connected);
    // Even a refusal takes a moment, so that no setting can make time stand still.
    react(Reaction::retry, ticket, std::max(backoff_for(ticket), millisecond));
    return;
  }
  if (const Record& record = ledger_[ticket]; !record.was_sent) {
    statistics.wait.add(now() - record.produced_at);
  }
  statistics.first_sent_at = std::min(statistics.first_sent_at, now());
  statistics.last_sent_at = now();
  ++sequence_;
  ledger_.send(ticket);
  send(publisher_.workload().request_for(ticket));
  on_sent(ticket);
}

void PublishingChannel::on_reply(const Reply& reply) {
  if (reply.method == Method::basic_return) {
    on_return(reply);
  } else if (reply.method == Method::tx_commit_ok) {
    on_commit();
  } else if (reply.method == Method::queue_declare_ok) {
    is_declaring_ = false;
    ++declared_;
  } else {
    on_confirm(reply);
  }
  pump();
}

void PublishingChannel::on_return(const Reply& reply) {
  const Ticket ticket = reply.message.ticket;
  socket_->mark_read(reply.bytes());
  ++publisher_.statistics().returned;
  ledger_.note(Event::returned, ticket);
  if (Attempt* attempt = outstanding_.find(reply.tag)) {
    attempt->was_returned = spec_.on_return != Reaction::ignore;
  } else if (spec_.confirm.strategy == Strategy::none) {
    instance_.take_back(ticket);
    react(spec_.on_return, ticket, backoff_for(ticket));
  }
  ledger_.release(ticket);
}

// An answer that comes after its timeout finds nothing outstanding, and changes nothing.
void PublishingChannel::on_confirm(const Reply& reply) {
  const auto answer = [&](const Attempt& attempt) {
    if (reply.method == Method::nack) {
      ++publisher_.statistics().nacked;
      ledger_.note(Event::nacked, attempt.ticket);
    }
    on_answer(attempt, reply.method == Method::ack);
  };
  if (!reply.multiple) {
    if (const auto attempt = outstanding_.take(reply.tag)) {
      answer(*attempt);
    }
  }
  while (reply.multiple && !outstanding_.empty() && outstanding_.first_key() <= reply.tag) {
    const Attempt attempt = outstanding_.take_first();
    if (!outstanding_.empty()) {
      ledger_.prefetch(outstanding_.first().ticket);
    }
    answer(attempt);
  }
}

bool PublishingChannel::accept(const Attempt& attempt) {
  if (attempt.was_returned) {
    return false;
  }
  Publisher::Statistics& statistics = publisher_.statistics();
  if (const Record& record = ledger_[attempt.ticket]; !record.is_confirmed) {
    ++statistics.confirmed;
    statistics.publish_latency.add(now() - record.produced_at);
  }
  statistics.longest_confirm_gap = std::max(statistics.longest_confirm_gap, now() - statistics.last_confirmed_at);
  statistics.last_confirmed_at = now();
  statistics.confirm_latency.add(now() - attempt.sent_at);
  ledger_.confirm(attempt.ticket);
  return true;
}

void PublishingChannel::finish(Ticket ticket) { instance_.finish(ticket); }

bool PublishingChannel::has_sent_all() const { return instance_.has_nothing_more() && retrying() == 0; }

Time PublishingChannel::backoff_for(Ticket ticket) {
  const Record& record = ledger_[ticket];
  return spec_.retry ? spec_.retry->wait_after(
                           record.attempts, publisher_.dice().with("backoff").with(record.number).with(record.attempts))
                     : 0;
}

void PublishingChannel::react(Reaction reaction, Ticket ticket, Time wait) {
  const std::uint32_t attempts = ledger_[ticket].attempts;
  if (reaction == Reaction::retry && spec_.retry && attempts < spec_.retry->max_attempts &&
      !instance_.is_too_old(ticket, now() + wait)) {
    publisher_.statistics().retries.add(attempts, wait);
    backing_off_.emplace_hint(backing_off_.end(), now() + wait, ticket);
    backoff_timer_.set(backing_off_.begin()->first);
  } else {
    instance_.let_go(ticket, reaction != Reaction::ignore);
  }
}

void PublishingChannel::on_backoff_over() {
  while (!backing_off_.empty() && backing_off_.begin()->first <= now()) {
    resend_.push(backing_off_.extract(backing_off_.begin()).mapped());
  }
  backoff_timer_.set(backing_off_.empty() ? never : backing_off_.begin()->first);
  pump();
}

Time PublishingChannel::timeout_after(Time start, std::uint64_t sequence) const {
  const auto& timeout = spec_.confirm.timeout;
  return std::min(
      instance_.resend_due(start),
      timeout ? start + timeout->draw_with([&] { return publisher_.dice().with("timeout").with(sequence); }) : never);
}

void PublishingChannel::ring_timeout() {
  on_timeout();
  pump();
}

void PublishingChannel::note_timeout(Ticket ticket) {
  ++publisher_.statistics().timed_out;
  ledger_.note(Event::timed_out, ticket);
}

void PublishingChannel::surrender(std::vector<Ticket>& tickets) {
  while (!resend_.empty()) {
    tickets.push_back(resend_.pop());
  }
  for (const auto& [due, ticket] : std::exchange(backing_off_, {})) {
    tickets.push_back(ticket);
  }
  while (!outstanding_.empty()) {
    tickets.push_back(outstanding_.take_first().ticket);
  }
  backoff_timer_.set(never);
  timeout_.set(never);
}

std::size_t PublishingChannel::in_flight() const {
  std::size_t unrouted_count = 0;
  if (socket_ != nullptr) {
    socket_->for_each_publish([&](const Request& request) { unrouted_count += request.channel == label_ ? 1 : 0; });
  }
  return std::max(unrouted_count, outstanding_.size());
}

void PublishingChannel::for_each_in_hand(const std::function<void(Ticket)>& visit) const {
  resend_.for_each(visit);
  for (const auto& [due, ticket] : backing_off_) {
    visit(ticket);
  }
  outstanding_.for_each([&](std::uint64_t /*sequence*/, const Attempt& attempt) { visit(attempt.ticket); });
  if (socket_ != nullptr && spec_.confirm.strategy == Strategy::none) {
    socket_->for_each_reply([&](const Reply& reply) {
      if (reply.has_message() && reply.channel == label_) {
        visit(reply.message.ticket);
      }
    });
  }
}

}  // namespace brokersim
