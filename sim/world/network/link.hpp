#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "core/support/ring.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {

/// One direction of a TCP connection: packets arrive in order, after the latency and at the pace of the bandwidth.
/// Their bytes fill its buffer from when they are sent until the receiver has read them.
template <typename Packet>
class Link {
 public:
  struct InFlight {
    Time departure;
    Time arrival;
    Packet packet;
  };

  Link(const NetworkSpec& network, Dice dice)
      : capacity_(std::max<std::int64_t>(1, network.socket_buffer.draw(dice.with("buffer")))),
        nanoseconds_per_byte_(network.bandwidth ? second / *network.bandwidth : 0),
        rtt_(network.rtt),
        dice_(dice) {}

  [[nodiscard]] bool empty() const { return in_flight_.empty(); }
  [[nodiscard]] const InFlight& front() const { return in_flight_.front(); }
  [[nodiscard]] const Ring<InFlight>& in_flight() const { return in_flight_; }

  [[nodiscard]] bool is_full() const { return buffered_ >= capacity_; }
  /// Whether the buffer has enough room to be worth waking a waiting sender.
  [[nodiscard]] bool has_room_again() const {
    return buffered_ < capacity_ - std::min<std::int64_t>(capacity_ / 8, 65536);
  }
  void occupy(std::int64_t bytes) { buffered_ += bytes; }
  void read(std::int64_t bytes) { buffered_ -= bytes; }

  void push(Time departure, std::int64_t bytes, const Packet& packet) {
    Time sent = departure;
    if (nanoseconds_per_byte_ > 0) {
      sent = wire_free_at_ =
          std::max(departure, wire_free_at_) + std::llrint(static_cast<double>(bytes) * nanoseconds_per_byte_);
    }
    Time rtt = rtt_.draw_with([&] { return dice_.with(packets_++); });
    if (departure < slow_until_) [[unlikely]] {
      rtt += slowness_.draw(dice_.with("spike").with(packets_++));
    }
    last_arrival_ = std::max(last_arrival_, sent + rtt / 2);
    in_flight_.push({departure, last_arrival_, packet});
  }

  Packet pop() { return in_flight_.pop().packet; }

  /// Whether anything has arrived, or will.
  [[nodiscard]] bool is_flowing() const { return !empty() && front().arrival < forever; }
  [[nodiscard]] bool is_held(Time now) const { return now < held_until_; }
  [[nodiscard]] Time last_arrival() const { return last_arrival_; }

  void slow_down(Time until, const Distribution& extra_rtt) {
    slow_until_ = std::max(slow_until_, until);
    slowness_ = extra_rtt;
  }

  /// What has not arrived by `now` arrives no sooner than `until`.
  void hold(Time now, Time until) {
    for (std::size_t index = in_flight_.size(); index > 0 && in_flight_[index - 1].arrival > now; --index) {
      in_flight_[index - 1].arrival = std::max(in_flight_[index - 1].arrival, until);
    }
    held_until_ = std::max(held_until_, until);
    last_arrival_ = std::max(last_arrival_, until);
  }

  /// If the link is held, loses the packets that have not arrived, because their sender stops retransmitting.
  template <typename Lose>
  void lose_held(Time now, Lose lose) {
    in_flight_.erase_if([&](const InFlight& item) {
      const bool is_lost = is_held(now) && item.arrival > now;
      if (is_lost) {
        lose(item.packet);
      }
      return is_lost;
    });
  }

  /// Takes back the packets that would leave the sender after `time`, and calls `lose` for each.
  template <typename Lose>
  void recall_after(Time time, Lose lose) {
    bool is_cut = false;
    last_arrival_ = wire_free_at_ = std::min(time, last_arrival_);
    in_flight_.erase_if([&](const InFlight& item) {
      is_cut = is_cut || item.departure > time;
      if (is_cut) {
        lose(item.packet);
      } else {
        last_arrival_ = item.arrival;
      }
      return is_cut;
    });
    last_arrival_ = std::max(last_arrival_, held_until_);
  }

  template <typename Lose>
  void lose_all(Lose lose) {
    std::exchange(in_flight_, {}).for_each([&](const InFlight& item) { lose(item.packet); });
  }

 private:
  Ring<InFlight> in_flight_;
  std::int64_t capacity_;
  std::int64_t buffered_ = 0;
  Time last_arrival_ = 0;
  Time slow_until_ = 0;
  double nanoseconds_per_byte_;
  Distribution rtt_;
  Time wire_free_at_ = 0;
  Time held_until_ = 0;
  Distribution slowness_;
  Dice dice_;
  std::uint64_t packets_ = 0;
};

}  // namespace brokersim
