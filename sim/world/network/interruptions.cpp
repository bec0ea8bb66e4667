// The part of a socket that handles faults. Heartbeats are worked out from when a silence began, and are not sent.

#include "sim/world/network/socket.hpp"
#include "sim/world/network/tcp.hpp"

namespace brokersim {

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
  const Time resumes_at = now + stall_after(until - now);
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
Time Socket::heartbeat_verdict(Time last_heard) const {
  return last_heard - (last_heard - opened_at_) % heartbeat_ + 3 * heartbeat_;
}

void Socket::watch_client(Time since, Time until, bool is_unreachable) {
  extend(up_silence_, up_.last_arrival(), since, until);
  const Time last_heard = up_silence_.last_heard;
  Time verdict_at = is_unreachable ? last_heard + tcp_timeout : never;
  if (heartbeat_ > 0) {
    verdict_at = std::min(verdict_at, heartbeat_verdict(last_heard));
  }
  if (verdict_at < up_silence_.until && broker_end_is_open_ && !broker_watchdog_.is_set()) {
    broker_watchdog_.set(verdict_at);
  }
}

void Socket::watch_broker(Time until, bool is_unreachable) {
  extend(down_silence_, down_.last_arrival(), engine_.now(), until);
  const Time last_heard = down_silence_.last_heard;
  const Time verdict_at = std::min(heartbeat_ > 0 ? owner_.gives_up_at(opened_at_, last_heard) : never,
                                   is_unreachable ? last_heard + tcp_timeout : never);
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
  if (!client_end_is_open_ && !up_.is_held(engine_.now())) {
    close_broker_end(Cause::died_with_channel);
    return;
  }
  const bool is_cut = is_forgotten_ || (up_.is_held(engine_.now()) && silence_cause_ == Cause::black_hole);
  if (!is_cut) {
    end_reason_ = "the broker closed it for missed heartbeats";
  }
  close_broker_end(is_cut ? silence_cause_ : Cause::heartbeat_timeout);
  down_.lose_held(engine_.now(), [this](const Reply& reply) { lose(reply); });
  push_reply(engine_.now(), {.method = core::Frame::Method::connection_close});
}

void Socket::give_broker_up() {
  // A frozen node's kernel has taken what the client sent, and the node reads it when it goes on.
  if (!broker_end_is_open_ || silence_cause_ != Cause::broker_down) {
    up_.lose_held(engine_.now(), [this](const Request& request) { lose(request, silence_cause_); });
    is_taking_in_ = is_taking_in_ && !up_.empty();
    read_ahead_ = std::min(read_ahead_, up_.in_flight().size());
  }
  hang_up();
  owner_.on_closed(false);
}

}  // namespace brokersim
