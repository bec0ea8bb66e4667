// The part of a socket that handles faults. Heartbeats are worked out from when a silence began, and are not sent.

#include "sim/world/network/socket.hpp"

namespace brokersim {
namespace {

/// Linux gives up on a peer that acknowledges nothing after this long, with tcp_retries2 at its default.
constexpr Time tcp_timeout = 925 * second;

/// TCP doubles its wait after each loss, so a path is used again only some time after it is back.
Time first_retransmission_after(Time outage) {
  Time elapsed = 0;
  for (Time wait = 200 * millisecond; elapsed < std::min(outage, tcp_timeout); wait = std::min(2 * wait, 2 * minute)) {
    elapsed += wait;
  }
  return std::max(elapsed, outage);
}

}  // namespace

void Socket::reset() {
  close_client_end();
  close_broker_end(Cause::connection_reset);
  owner_.on_closed(true);
}

void Socket::orphan(Time noticed_at, bool is_clean) {
  close_broker_end(Cause::broker_down);
  if (!is_clean) {
    down_timer_.cancel();
    down_.recall_after(engine_.now(), [this](const Reply& reply) { lose(reply); });
  }
  silence_cause_ = Cause::broker_down;
  watch_broker(noticed_at, true);
  push_reply(noticed_at, {.method = core::Frame::Method::connection_close});
}

void Socket::black_hole(Direction direction, Time until) {
  const Time now = engine_.now();
  const Time resumes_at = now + first_retransmission_after(until - now);
  silence_cause_ = Cause::black_hole;
  if (direction != Direction::to_client) {
    watch_client(now, resumes_at, true);
    up_.hold(now, resumes_at);
  }
  if (direction != Direction::to_broker) {
    watch_broker(resumes_at, true);
    down_.hold(now, resumes_at);
  }
}

void Socket::slow_down(Time until, const Distribution& extra_rtt) {
  up_.slow_down(until, extra_rtt);
  down_.slow_down(until, extra_rtt);
}

void Socket::freeze_broker(Time until) {
  silence_cause_ = Cause::broker_down;
  watch_broker(until, false);
  // What has arrived and is unread waits too.
  up_.hold(0, until);
  down_.hold(engine_.now(), until);
}

void Socket::freeze_client(Time since, Time until) {
  client_reads_from_ = std::max(client_reads_from_, until);
  watch_client(since, until, false);
}

void Socket::count_traffic(Time until, Exposure& caught) {
  std::erase_if(witnesses_, [&](const auto& witness) { return witness.first == &caught; });
  witnesses_.emplace_back(&caught, until);
}

// A fault keeps counting after its end for as long as the client writes into a dead or blocked connection.
void Socket::tell_witnesses(std::uint64_t Exposure::*count) {
  std::erase_if(witnesses_, [&](const auto& witness) { return witness.second <= engine_.now() && is_sound(); });
  for (const auto& [caught, until] : witnesses_) {
    ++(caught->*count);
  }
}

// Each end sends a heartbeat every half timeout.
void Socket::extend(Silence& silence, Time last_traffic, Time since, Time until) const {
  if (silence.until <= engine_.now()) {
    const Time beat = heartbeat_ / 2;
    since = std::max(since, opened_at_);
    silence.last_heard =
        beat > 0 ? std::max(std::min(last_traffic, since), since - (since - opened_at_) % beat) : since;
  }
  silence.until = std::max(silence.until, until);
}

// The broker checks once per heartbeat timeout, and closes the connection after two checks in a row find no traffic.
void Socket::watch_client(Time since, Time until, bool is_unreachable) {
  extend(up_silence_, up_.last_arrival(), since, until);
  const Time last_heard = up_silence_.last_heard;
  Time verdict_at = is_unreachable ? last_heard + tcp_timeout : never;
  if (heartbeat_ > 0) {
    verdict_at = std::min(verdict_at, last_heard - (last_heard - opened_at_) % heartbeat_ + 3 * heartbeat_);
  }
  if (verdict_at < up_silence_.until && broker_end_is_open_ && !broker_watchdog_.is_set()) {
    broker_watchdog_.set(verdict_at);
  }
}

void Socket::watch_broker(Time until, bool is_unreachable) {
  extend(down_silence_, down_.last_arrival(), engine_.now(), until);
  const Time patience = std::min(heartbeat_ > 0 ? owner_.patience() : forever, is_unreachable ? tcp_timeout : forever);
  const Time verdict_at = down_silence_.last_heard + patience;
  if (verdict_at < down_silence_.until && client_end_is_open_ && !client_watchdog_.is_set()) {
    client_watchdog_.set(verdict_at);
  }
}

void Socket::give_client_up() {
  // The broker does not check heartbeats while it blocks the connection.
  if (is_blocked_) {
    const Time later = engine_.now() + std::max(heartbeat_, second);
    broker_watchdog_.set(later < up_silence_.until ? later : never, true);
    return;
  }
  const bool is_cut = up_.is_held(engine_.now()) && silence_cause_ == Cause::black_hole;
  close_broker_end(is_cut ? Cause::black_hole : Cause::heartbeat_timeout);
  down_.lose_held(engine_.now(), [this](const Reply& reply) { lose(reply); });
  push_reply(engine_.now(), {.method = core::Frame::Method::connection_close});
}

void Socket::give_broker_up() {
  up_.lose_held(engine_.now(), [this](const Request& request) { lose(request, silence_cause_); });
  is_taking_in_ = is_taking_in_ && !up_.empty();
  read_ahead_ = std::min(read_ahead_, up_.in_flight().size());
  hang_up();
  owner_.on_closed(false);
}

}  // namespace brokersim
