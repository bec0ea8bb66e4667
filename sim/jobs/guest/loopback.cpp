#include "sim/jobs/guest/loopback.hpp"

namespace brokersim::guest {
namespace {

constexpr Time way_to_guest = 100 * microsecond;
/// Heartbeats and the timeouts of a handshake are looked at this often.
constexpr Time tick = 100 * millisecond;
constexpr std::size_t send_buffer_bytes = std::size_t{2} << 20U;

}  // namespace

Loopback::Loopback(Cluster& cluster) : cluster_(cluster), frontage_(cluster) {
  // `_brokersim/clock.py` starts at the same time.
  frontage_.started_at = 1'800'000'000;
}

void Loopback::take(Guest& guest, const serve::Entrance& entrance, Act act, std::uint32_t socket,
                    std::string_view bytes) {
  if (act == Act::connect) {
    links_.push_back({guest, entrance, socket});
  }
  for (Link& link : links_) {
    if (&link.guest == &guest && link.socket == socket && !link.is_over) {
      link.unread += bytes;
      link.is_closed_by_guest |= act == Act::close;
    }
  }
}

void Loopback::send(const Link& link, News kind, std::string_view bytes) {
  packets_.push_back({cluster_.engine().now() + way_to_guest, &link.guest, kind, link.socket, std::string(bytes)});
}

void Loopback::admit(Link& link) {
  const serve::Entrance& entrance = link.entrance;
  const serve::Welcome welcome = entrance.welcome(cluster_);
  link.is_over = welcome == serve::Welcome::refused || link.is_closed_by_guest;
  if (link.is_over) {
    send(link, link.is_answered ? News::reset : News::refused);
    return;
  }
  if (!std::exchange(link.is_answered, true)) {
    send(link, News::connected);
  }
  if (welcome == serve::Welcome::accepted) {
    link.endpoint = std::make_unique<wire::Endpoint>(frontage_, entrance.program, entrance.node,
                                                     entrance.make_witness(), [this] { has_news_ = true; });
    has_news_ = true;
  }
}

void Loopback::carry(Link& link) {
  using Ending = wire::Endpoint::Ending;
  wire::Endpoint& endpoint = *link.endpoint;
  // The ledger is to hear of the publishes that an ending takes with it.
  if (!link.unread.empty() && (endpoint.wants_input() || endpoint.ending() != Ending::none)) {
    endpoint.receive(std::exchange(link.unread, {}));
    has_news_ = true;
  }
  if (const std::string_view output = endpoint.output(); !output.empty()) {
    send(link, News::data, output);
    endpoint.mark_written(output.size());
    has_news_ = true;
  }
  if (link.is_full != (link.unread.size() >= send_buffer_bytes)) {
    link.is_full = !link.is_full;
    link.guest.tell(link.is_full ? News::full : News::room, link.socket);
  }
  if (link.unread.empty() && (endpoint.ending() != Ending::none || link.is_closed_by_guest)) {
    send(link, endpoint.ending() == Ending::reset ? News::reset : News::ended);
    endpoint.hang_up();
    link.is_over = has_news_ = true;
  }
}

void Loopback::attend() {
  const Time now = cluster_.engine().now();
  if (now - last_tick_ >= tick) {
    for (Link& link : links_) {
      if (link.endpoint) {
        link.endpoint->pass_real_time(tick);
      }
    }
    last_tick_ = now - now % tick;
  }
  do {
    has_news_ = false;
    frontage_.settle();
    for (Link& link : links_) {
      link.is_closed_by_guest |= link.guest.exit_status().has_value();
      if (!link.is_over) {
        link.endpoint ? carry(link) : admit(link);
      }
    }
  } while (has_news_);
  links_.remove_if([](const Link& link) { return link.is_over && (!link.endpoint || link.endpoint->is_finished()); });
  cluster_.forget_closed();
  for (; !packets_.empty() && packets_.front().due <= now; packets_.pop_front()) {
    const Packet& packet = packets_.front();
    packet.guest->tell(packet.kind, packet.socket, 0, packet.bytes);
  }
}

Time Loopback::due() const { return std::min(last_tick_ + tick, packets_.empty() ? never : packets_.front().due); }

bool Loopback::has_caller(const serve::Entrance& entrance) const {
  return std::any_of(links_.begin(), links_.end(),
                     [&](const Link& link) { return &link.entrance == &entrance && !link.endpoint; });
}

}  // namespace brokersim::guest
