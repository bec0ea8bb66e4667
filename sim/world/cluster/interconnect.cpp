#include "sim/world/cluster/interconnect.hpp"

#include <cmath>

#include "sim/world/network/tcp.hpp"

namespace brokersim {

void Interconnect::update(Time now) {
  for (const Machine& one : machines_) {
    for (core::NodeId other = 0; other < one.id; ++other) {
      update(now, one, machines_[other]);
    }
  }
}

void Interconnect::update(Time now, const Machine& one, const Machine& other) {
  Outage& outage = outages_.at(one.id, other.id);
  const bool is_silent = !one.hears(other, now);
  if (is_silent && outage.since == never) {
    // A node looks four times in each net_ticktime, and gives up at the fourth look in a row that finds nothing new.
    const double phase = dice_.with(one.id).with(other.id).with(static_cast<std::uint64_t>(now)).unit();
    const bool was_connected = (one.is_up || one.stopped_at == now) && (other.is_up || other.stopped_at == now);
    outage.since = now;
    outage.gives_up_at =
        was_connected ? now + net_ticktime_ + std::llrint(phase * static_cast<double>(net_ticktime_) / 4) : now;
  }
  if (is_silent) {
    outage.ends_at = never;
    outage.drops_packets |= one.side_at(now) != other.side_at(now);
    outage.has_lost_an_end |= !one.is_up || !other.is_up;
  } else if (outage.since != never && outage.ends_at == never) {
    plan_end(outage, now);
  }
  if (outage.ends_at <= now) {
    outage = {};
  }
  partition_.cuts.at(one.id, other.id) = {outage.since != never,
                                          outage.gives_up_at <= now ? outage.gives_up_at : never};
}

// A frozen node's kernel still takes packets, so its connections do not back off.
void Interconnect::plan_end(Outage& outage, Time now) {
  if (outage.has_lost_an_end) {
    outage.gives_up_at = std::min(outage.gives_up_at, now);
  }
  if (!outage.drops_packets) {
    // A node that goes on reads its clients' sockets before it has found its old connections dead and made new ones.
    constexpr Time reconnecting = 100 * millisecond;
    outage.ends_at = now + (outage.gives_up_at <= now && !outage.has_lost_an_end ? reconnecting : 0);
  } else if (outage.gives_up_at > now) {
    outage.ends_at = std::min(outage.since + stall_after(now - outage.since), outage.gives_up_at);
  } else {
    // A try to connect repeats its first packet about once a second.
    outage.ends_at = now + (second - (now - outage.gives_up_at) % second) % second;
  }
  // A connection that is given up must be seen to be, even if a new one follows at once.
  outage.ends_at += outage.ends_at == outage.gives_up_at ? 1 : 0;
}

Time Interconnect::next_change(Time now) const {
  Time next = never;
  for (const Machine& one : machines_) {
    for (core::NodeId other = 0; other < one.id; ++other) {
      const Outage& outage = outages_.at(one.id, other);
      next = std::min({next, outage.gives_up_at > now ? outage.gives_up_at : never, outage.ends_at});
    }
  }
  return next;
}

}  // namespace brokersim
