// The half of the world that finds every message that is left at the end.

#include "sim/world/world.hpp"

namespace brokersim {

/// How the ready messages of each queue stand.
std::vector<Motion> World::motion_by_account() {
  const bool is_over = outcome_ == Outcome::stalled || outcome_ == Outcome::livelock;
  std::vector<Motion> motions(node_.accounts().names().size(), Motion::parked);
  for (const auto& consumer : consumers_) {
    Motion& motion = motions[consumer->account()];
    if (consumer->has_started() && motion != Motion::moving) {
      motion = is_over || consumer->is_jammed() ? Motion::stuck : Motion::moving;
    }
  }
  // Consumers that stand by cannot help one that is active and jammed.
  for (const auto& consumer : consumers_) {
    if (consumer->is_jammed() && consumer->queue().settings().single_active_consumer) {
      motions[consumer->account()] = Motion::stuck;
    }
  }
  return motions;
}

bool World::take_census() {
  Ledger& ledger = node_.ledger();
  const Motion unless_stalled = outcome_ == Outcome::stalled ? Motion::stuck : Motion::moving;
  for (const auto& publisher : publishers_) {
    publisher->for_each_in_hand([&](Ticket ticket) { ledger.count_resend(ticket, {unless_stalled, Site::publisher}); });
  }
  for (const Socket* socket : node_.open_sockets()) {
    socket->for_each_publish([&](Ticket ticket) { ledger.count_resend(ticket, {unless_stalled, Site::network}); });
  }

  bool has_loops = false;
  const auto count = [&](Ticket ticket, Account account, Whereabouts whereabouts, bool is_unprocessed) {
    if (ledger[ticket].is_looping()) {
      has_loops = true;
      whereabouts.motion = Motion::stuck;
    }
    ledger.count_copy(ticket, account, whereabouts, is_unprocessed);
  };
  for (const auto& consumer : consumers_) {
    consumer->for_each_unhandled([&](Ticket ticket) {
      count(ticket, consumer->account(), {Motion::moving, Site::consumer}, true);
    });
    for (const Ticket ticket : consumer->held()) {
      count(ticket, consumer->account(), {Motion::stuck, Site::consumer}, false);
    }
  }

  const std::vector<Motion> motions = motion_by_account();
  node_.broker().for_each_queue([&](const core::Queue& queue) {
    const Account account = node_.accounts().of(queue);
    queue.for_each_copy([&](const core::Entry& entry, core::Place place) {
      const Ticket ticket = entry.message.ticket;
      switch (place) {
        case core::Place::arriving_guarded: break;
        case core::Place::arriving: count(ticket, account, {Motion::moving, Site::queue}, true); break;
        case core::Place::ready:
          expiring_ += entry.expiry != never ? 1 : 0;
          count(ticket, account, {motions[account], Site::queue}, true);
          break;
        case core::Place::unacked: count(ticket, account, {unless_stalled, Site::consumer}, false); break;
        case core::Place::forwarding:
        case core::Place::undeliverable:
          count(ticket, account, {place == core::Place::forwarding ? Motion::moving : Motion::stuck, Site::queue},
                false);
          // Its targets will get it again, should they have lost it.
          ledger.count_resend(ticket, {Motion::moving, Site::queue});
          break;
      }
    });
  });
  return has_loops;
}

}  // namespace brokersim
