// The part of the world that finds every message that is left at the end.

#include "sim/world/world.hpp"

namespace brokersim {

/// Gives the pending state of each queue's ready messages.
std::vector<PendingState> World::states_by_account() {
  const bool is_over = outcome_ == Outcome::stalled || outcome_ == Outcome::livelock;
  std::vector<PendingState> states(cluster().accounts().names().size(), PendingState::parked);
  for (const Feed& feed : feeds()) {
    PendingState& state = states[feed.account()];
    if (feed.is_attended() && state != PendingState::moving) {
      state = is_over || feed.is_jammed() ? PendingState::stuck : PendingState::moving;
    }
  }
  for (const Program& program : programs()) {
    for (const Account account : program.queues) {
      if (program.is_present && states[account] != PendingState::moving) {
        states[account] = is_over ? PendingState::stuck : PendingState::moving;
      }
    }
  }
  // Standby consumers cannot help when the single active consumer is jammed.
  for (const Feed& feed : feeds()) {
    feed.consumer().for_each_subscription([&](const Subscription& subscription) {
      if (feed.queue().settings().single_active_consumer && subscription.is_subscribed(feed) &&
          subscription.is_jammed(feed)) {
        states[feed.account()] = PendingState::stuck;
      }
    });
  }
  return states;
}

bool World::still_loops(Ticket ticket, const std::vector<PendingState>& states) {
  Record& record = cluster().ledger()[ticket];
  for (const Debt& debt : record.debts) {
    if (debt.is_looping && states[debt.account] == PendingState::parked) {
      record.debts[debt.leg()].is_looping = false;
    }
  }
  return record.is_looping();
}

// Each queue's counts must agree with the copies that it has, and all copies with the bookkeeper's count.
bool World::queues_add_up() {
  bool add_up = true;
  cluster().broker().for_each_queue([&](const core::Queue& queue) {
    std::map<core::Place, std::uint64_t> copies;
    queue.for_each_copy([&](const core::Entry& /*entry*/, core::Place place) { ++copies[place]; });
    add_up &= queue.storage() == core::Queue::Storage::none ||
              (copies[core::Place::ready] == queue.ready() && copies[core::Place::unacked] == queue.unacked());
  });
  std::int64_t copies = 0;
  cluster().broker().for_each_copy([&](const core::Queue& /*queue*/, const core::Entry& entry, core::Place /*place*/) {
    ++copies;
    add_up &= cluster().ledger()[entry.message.ticket].holds > 0;
  });
  return add_up && copies == cluster().bookkeeper().queued_messages();
}

bool World::take_census() {
  Ledger& ledger = cluster().ledger();
  const PendingState unless_stalled = outcome_ == Outcome::stalled ? PendingState::stuck : PendingState::moving;
  const std::vector<PendingState> states = states_by_account();
  bool has_loops = false;
  const auto unless_looping = [&](Ticket ticket, Whereabouts whereabouts) {
    if (still_loops(ticket, states)) {
      has_loops = true;
      ledger.count_loop(ticket);
      whereabouts.state = PendingState::stuck;
    }
    return whereabouts;
  };
  const auto count = [&](const core::Message& copy, Account account, Whereabouts whereabouts, bool is_unprocessed) {
    ledger.count_copy(copy.ticket, ledger.leg_of(copy, account), unless_looping(copy.ticket, whereabouts),
                      is_unprocessed);
  };
  const auto count_resend = [&](Ticket ticket, Whereabouts whereabouts) {
    ledger.count_resend(ticket, unless_looping(ticket, whereabouts));
  };

  for (const Process& process : deployment_.processes.all()) {
    if (process.socket() != nullptr) {
      process.socket()->drop_strays();
    }
  }
  for (const Publisher& publisher : publishers()) {
    for (const PublisherInstance& instance : publisher.instances()) {
      const Whereabouts whereabouts{instance.has_left() ? PendingState::stuck : unless_stalled, Site::publisher};
      instance.for_each_in_hand([&](Ticket ticket) { count_resend(ticket, whereabouts); });
    }
  }
  for (const Socket* socket : cluster().open_sockets()) {
    socket->for_each_publish([&](const Request& request) {
      const Ticket ticket = request.message.ticket;
      if (const Leg source = ledger.paths().source_of(*request.message.content); source.account == unrouted) {
        count_resend(ticket, {unless_stalled, Site::network});
      } else {
        ledger.count_copy(ticket, source, unless_looping(ticket, {unless_stalled, Site::consumer}), false);
      }
    });
  }
  for (const Consumer& consumer : consumers()) {
    consumer.for_each_subscription([&](const Subscription& subscription) {
      subscription.for_each_unfinished([&](const Delivery& delivery, bool is_handled) {
        count(delivery.message, delivery.feed->account(), {unless_stalled, Site::consumer}, !is_handled);
      });
      for (const Delivery& delivery : subscription.held()) {
        count(delivery.message, delivery.feed->account(), {PendingState::stuck, Site::consumer}, false);
      }
    });
  }

  cluster().broker().for_each_copy([&](const core::Queue& queue, const core::Entry& entry, core::Place place) {
    const Account account = cluster().accounts().of(queue);
    switch (place) {
      case core::Place::arriving_guarded: break;
      case core::Place::arriving: count(entry.message, account, {unless_stalled, Site::queue}, true); break;
      case core::Place::ready:
        expiring_ += entry.expiry != never ? 1 : 0;
        count(entry.message, account, {states[account], Site::queue}, true);
        break;
      case core::Place::unacked: count(entry.message, account, {unless_stalled, Site::consumer}, false); break;
      case core::Place::forwarding:
      case core::Place::undeliverable:
        count(entry.message, account,
              {place == core::Place::forwarding ? unless_stalled : PendingState::stuck, Site::queue}, false);
        break;
    }
  });
  return has_loops;
}

}  // namespace brokersim
