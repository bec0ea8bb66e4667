// The part of the world that finds every message that is left at the end.

#include "sim/world/world.hpp"

namespace brokersim {

/// How the ready messages of each queue stand.
std::vector<Motion> World::motion_by_account() {
  const bool is_over = outcome_ == Outcome::stalled || outcome_ == Outcome::livelock;
  std::vector<Motion> motions(cluster().accounts().names().size(), Motion::parked);
  for (const Consumer& consumer : consumers()) {
    Motion& motion = motions[consumer.account()];
    if (consumer.is_present() && motion != Motion::moving) {
      motion = is_over || consumer.is_jammed() ? Motion::stuck : Motion::moving;
    }
  }
  // Consumers that stand by cannot help one that is active and jammed.
  for (const Consumer& consumer : consumers()) {
    consumer.for_each_subscription([&](const Subscription& subscription) {
      if (consumer.queue().settings().single_active_consumer && subscription.is_open() && subscription.is_jammed()) {
        motions[consumer.account()] = Motion::stuck;
      }
    });
  }
  return motions;
}

bool World::still_loops(Ticket ticket, const std::vector<Motion>& motions) {
  Record& record = cluster().ledger()[ticket];
  for (const Debt& debt : record.debts) {
    if (debt.is_looping && motions[debt.account] == Motion::parked) {
      record.debts[debt.account].is_looping = false;
    }
  }
  return record.is_looping();
}

bool World::take_census() {
  Ledger& ledger = cluster().ledger();
  const Motion unless_stalled = outcome_ == Outcome::stalled ? Motion::stuck : Motion::moving;
  const std::vector<Motion> motions = motion_by_account();
  bool has_loops = false;
  const auto unless_looping = [&](Ticket ticket, Whereabouts whereabouts) {
    if (still_loops(ticket, motions)) {
      has_loops = true;
      ledger.count_loop(ticket);
      whereabouts.motion = Motion::stuck;
    }
    return whereabouts;
  };
  const auto count = [&](Ticket ticket, Account account, Whereabouts whereabouts, bool is_unprocessed) {
    ledger.count_copy(ticket, account, unless_looping(ticket, whereabouts), is_unprocessed);
  };
  const auto count_resend = [&](Ticket ticket, Site site) {
    ledger.count_resend(ticket, unless_looping(ticket, {unless_stalled, site}));
  };

  for (const Process& process : cast_.processes.all()) {
    if (process.socket() != nullptr) {
      process.socket()->drop_strays();
    }
  }
  for (const Publisher& publisher : publishers()) {
    for (const PublisherInstance& instance : publisher.instances()) {
      instance.for_each_in_hand([&](Ticket ticket) { count_resend(ticket, Site::publisher); });
    }
  }
  for (const Socket* socket : cluster().open_sockets()) {
    socket->for_each_publish([&](const Request& request) {
      if (request.origin() == unrouted) {
        count_resend(request.message.ticket, Site::network);
      } else {
        count(request.message.ticket, request.origin(), {unless_stalled, Site::consumer}, false);
      }
    });
  }
  for (const Consumer& consumer : consumers()) {
    consumer.for_each_subscription([&](const Subscription& subscription) {
      subscription.for_each_unfinished([&](Ticket ticket, bool is_handled) {
        count(ticket, consumer.account(), {unless_stalled, Site::consumer}, !is_handled);
      });
      for (const Delivery& delivery : subscription.held()) {
        count(delivery.message.ticket, consumer.account(), {Motion::stuck, Site::consumer}, false);
      }
    });
  }

  cluster().broker().for_each_copy([&](const core::Queue& queue, const core::Entry& entry, core::Place place) {
    const Account account = cluster().accounts().of(queue);
    const Ticket ticket = entry.message.ticket;
    switch (place) {
      case core::Place::arriving_guarded: break;
      case core::Place::arriving: count(ticket, account, {unless_stalled, Site::queue}, true); break;
      case core::Place::ready:
        expiring_ += entry.expiry != never ? 1 : 0;
        count(ticket, account, {motions[account], Site::queue}, true);
        break;
      case core::Place::unacked: count(ticket, account, {unless_stalled, Site::consumer}, false); break;
      case core::Place::forwarding:
      case core::Place::undeliverable:
        count(ticket, account, {place == core::Place::forwarding ? unless_stalled : Motion::stuck, Site::queue}, false);
        // Its targets will get it again, should they have lost it.
        ledger.count_resend(ticket, {Motion::moving, Site::queue});
        break;
    }
  });
  return has_loops;
}

}  // namespace brokersim
