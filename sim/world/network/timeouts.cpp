// The part of a socket that ends it without any fault: when it is idle for too long, or is not read.

#include "sim/world/network/socket.hpp"
#include "sim/world/network/tcp.hpp"

namespace brokersim {

void Socket::close_by_broker(Cause cause, std::string reason) {
  end_reason_ = std::move(reason);
  close_broker_end(cause);
  push_reply(engine_.now(), {.method = core::Frame::Method::connection_close});
}

void Socket::start_send_timeout() {
  connection_.is_writable = false;
  read_while_full_ = 0;
  send_timer_.set(engine_.now() + surroundings_.send_timeout);
}

// The broker's sockets do not linger, so what it could not send is lost.
void Socket::give_up_sending() {
  is_reset_by_broker_ = true;
  ending_timeout_ = surroundings_.send_timeout;
  close_by_broker(Cause::connection_reset, "the broker closed it, as the client read nothing for broker.send_timeout");
}

Time Socket::last_traffic() const { return std::max({opened_at_, up_.last_arrival(), down_.last_arrival()}); }

void Socket::watch_idleness() {
  if (heartbeat_ > 0 && owner_.may_doze()) {
    doze_timer_.set(heartbeat_verdict(opened_at_), true);
  }
  // Each end sends a heartbeat every half timeout.
  if (const auto& timeout = surroundings_.network.idle_timeout;
      timeout && (heartbeat_ == 0 || heartbeat_ / 2 >= *timeout)) {
    idle_timer_.set(opened_at_ + *timeout, true);
  }
}

void Socket::check_doze() {
  const Time now = engine_.now();
  const Time due = heartbeat_verdict(owner_.is_dozing() && may_read() ? last_traffic() : now);
  if (due > now) {
    doze_timer_.set(due, true);
  } else {
    close_by_broker(Cause::heartbeat_timeout,
                    "the broker closed it, as the client sent no heartbeats between its calls");
  }
}

void Socket::check_idleness() {
  const Time now = engine_.now();
  const NetworkSpec& network = surroundings_.network;
  if (const Time due = last_traffic() + network.idle_timeout.value_or(forever); due > now) {
    idle_timer_.set(due, true);
    return;
  }
  ending_timeout_ = network.idle_timeout.value_or(never);
  const char* reason = "the path dropped it after network.idle_timeout without traffic";
  if (network.after_idle_timeout == AfterIdleTimeout::close) {
    close_by_broker(Cause::idle_timeout, reason);
    return;
  }
  end_reason_ = reason;
  silence_cause_ = Cause::idle_timeout;
  is_forgotten_ = true;
  if (heartbeat_ > 0) {
    const Time last_heard = last_traffic();
    const Time next_beat = std::max(now, last_heard + heartbeat_ / 2);
    const bool is_answered = network.after_idle_timeout == AfterIdleTimeout::reset;
    broker_watchdog_.set(is_answered ? next_beat : heartbeat_verdict(last_heard), true);
    // A client that has hung up already has nothing to give up, and may have a new connection by then.
    if (client_end_is_open_) {
      client_watchdog_.set(is_answered ? next_beat : owner_.gives_up_at(opened_at_, last_heard), true);
    }
  }
  doze_timer_.set(never);
  up_.hold(now, now + forever);
  down_.hold(now, now + forever);
}

// An end learns that the path has forgotten the connection only by writing to it.
void Socket::write_into_the_void(Deadline& watchdog) {
  const NetworkSpec& network = surroundings_.network;
  const Time wait = network.after_idle_timeout == AfterIdleTimeout::reset ? network.rtt.center : tcp_timeout;
  watchdog.set(std::min(watchdog.due(), engine_.now() + wait));
}

}  // namespace brokersim
