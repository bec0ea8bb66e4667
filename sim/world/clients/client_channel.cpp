#include "sim/world/clients/client_channel.hpp"

#include <utility>

namespace brokersim {

ClientChannel::ClientChannel(Process& process, const ClientSpec& spec, Dice dice)
    : process_(process),
      cluster_(process.cluster()),
      engine_(cluster_.engine()),
      ledger_(cluster_.ledger()),
      spec_(spec),
      dice_(dice),
      open_timer_(engine_, Callback::to<&ClientChannel::on_open_due>(this)) {
  process.add(*this);
}

void ClientChannel::on_open_due() {
  const bool is_first = !std::exchange(has_started_, true);
  process_.start();
  open(is_first);
}

void ClientChannel::open(bool at_once) {
  if (has_started_ && socket_ == nullptr && !open_timer_.is_set() && process_.socket() != nullptr) {
    socket_ = process_.socket();
    socket_->open_channel(*this, label_, at_once);
  }
}

void ClientChannel::on_opened() {
  is_open_ = true;
  on_ready();
}

void ClientChannel::detach() {
  socket_ = nullptr;
  was_open_ = std::exchange(is_open_, false);
}

void ClientChannel::report_loss(bool is_reset) {
  if (std::exchange(was_open_, false)) {
    on_lost(is_reset);
  }
}

void ClientChannel::revive() {
  if (has_started_) {
    open_timer_.set(never);
  }
}

void ClientChannel::close(Time downtime) {
  open_timer_.set(downtime == never ? never : now() + downtime);
  if (socket_ != nullptr) {
    socket_->close_channel(label_);
    was_open_ = std::exchange(is_open_, false);
    report_loss(false);
    socket_ = nullptr;
  }
}

// Only a channel that has lasted gets the short first wait, so that one which fails at once cannot spin.
void ClientChannel::reopen_soon() {
  if (open_timer_.is_set()) {
    return;
  }
  const Dice dice = dice_.with("reopen").with(errors_);
  const Time interval = spec_.reconnect_interval.draw(dice);
  const bool is_first = spec_.first_reconnect_after && now() >= next_first_try_at_;
  next_first_try_at_ = now() + 2 * interval;
  open_timer_.set(now() +
                  std::max<Time>(1, is_first ? spec_.first_reconnect_after->draw(dice.with("first")) : interval));
}

void ClientChannel::replace() {
  close(never);
  reopen_soon();
}

void ClientChannel::reopen() {
  close(never);
  if (awaits_queue()) {
    cluster_.await_queues(Callback::to<&ClientChannel::reopen_soon>(this));
  } else {
    reopen_soon();
  }
}

void ClientChannel::on_dismissed(const std::string& error) {
  ++errors_;
  last_error_ = error;
  on_error(error);
  react_to_error();
}

void ClientChannel::react_to_error() {
  switch (spec_.on_channel_error) {
    case OnChannelError::reopen: reopen(); break;
    case OnChannelError::stop: close(forever); break;
    case OnChannelError::crash: process_.crash(now() + process_.take_restart(spec_)); break;
  }
}

std::string ClientChannel::obstacle() const {
  if (std::string of_process = process_.obstacle(); !of_process.empty()) {
    return of_process;
  }
  if (std::string hindrance = socket_ != nullptr ? socket_->hindrance_of(label_) : ""; !hindrance.empty() || is_open_) {
    return hindrance;
  }
  return "its channel is closed" + (last_error_.empty() ? "" : ": " + last_error_);
}

}  // namespace brokersim
