#pragma once

#include <list>

#include "sim/jobs/guest/guest.hpp"
#include "sim/jobs/serve/entrance.hpp"

namespace brokersim::guest {

/// The TCP connections between guests and the broker, in virtual time. What a guest writes is with the broker before
/// the guest goes on, so a fault can strike right after any write. What the broker writes takes a moment, as does a
/// reset, so a program learns of neither in the call that caused it.
class Loopback : Pinned {
 public:
  explicit Loopback(Cluster& cluster);

  /// Takes `connect`, `send` or `close` from a guest, which must outlive this object.
  void take(Guest& guest, const serve::Entrance& entrance, Act act, std::uint32_t socket, std::string_view bytes);
  /// Moves bytes both ways, and does all that is due now.
  void attend();
  /// When there will be something to attend to, unless a guest or the broker acts before.
  [[nodiscard]] Time due() const;
  /// Whether a guest waits at the entrance.
  [[nodiscard]] bool has_caller(const serve::Entrance& entrance) const;

 private:
  struct Link {
    Guest& guest;
    const serve::Entrance& entrance;
    std::uint32_t socket;
    std::unique_ptr<wire::Endpoint> endpoint{};
    /// What the guest has written, and the broker has not read.
    std::string unread{};
    bool is_answered = false;
    bool is_full = false;
    bool is_closed_by_guest = false;
    bool is_over = false;
  };

  struct Packet {
    Time due;
    Guest* guest;
    News kind;
    std::uint32_t socket;
    std::string bytes;
  };

  void send(const Link& link, News kind, std::string_view bytes = {});
  void admit(Link& link);
  void carry(Link& link);

  Cluster& cluster_;
  wire::Frontage frontage_;
  std::list<Link> links_;
  std::deque<Packet> packets_;
  Time last_tick_ = 0;
  bool has_news_ = false;
};

}  // namespace brokersim::guest
