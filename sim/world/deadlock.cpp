// The part of the world that tells a stall or a livelock from a run that is merely over.

#include <fmt/format.h>

#include "sim/world/world.hpp"

namespace brokersim {
namespace {

bool has_work(const Feed& feed) {
  bool has_deliveries = false;
  feed.consumer().for_each_subscription([&](const Subscription& subscription) {
    subscription.for_each_unfinished(
        [&](const Delivery& delivery, bool /*is_handled*/) { has_deliveries |= delivery.feed == &feed; });
    has_deliveries |= std::any_of(subscription.held().begin(), subscription.held().end(),
                                  [&](const Delivery& delivery) { return delivery.feed == &feed; });
  });
  return feed.is_attended() && (has_deliveries || feed.queue().ready() + feed.queue().unacked() > 0);
}

std::string complaint_of(Cluster& cluster, const PublisherInstance& instance) {
  std::size_t unconfirmed = 0;
  for (const auto& channel : instance.channels()) {
    if (std::string obstacle = channel->obstacle(); !obstacle.empty()) {
      return obstacle;
    }
    unconfirmed += channel->unconfirmed();
  }
  std::string text = unconfirmed > 0 ? fmt::format("it waits for {} confirms", unconfirmed) : "its socket is full";
  cluster.broker().for_each_queue([&](const core::Queue& queue) {
    const std::string ailment = queue.deleted() ? "" : cluster.ailment_of(queue, instance.process().socket()->node());
    text += ailment.empty() || text.find(';') != std::string::npos ? "" : "; " + ailment;
  });
  return text;
}

}  // namespace

bool World::has_uncommitted_publishes() {
  bool has_any = cluster().broker().holds_publishes();
  cluster().broker().for_each_queue([&](const core::Queue& queue) { has_any |= queue.arriving() > 0; });
  return has_any;
}

bool World::is_stalled() {
  bool is_unrouted = false;
  for (const Socket* socket : cluster().open_sockets()) {
    socket->for_each_publish([&](const Request& /*request*/) { is_unrouted = true; });
  }
  cluster().broker().for_each_copy([&](const core::Queue& /*queue*/, const core::Entry& /*entry*/, core::Place place) {
    is_unrouted |= place == core::Place::forwarding;
  });
  const auto is_done = [](const Publisher& publisher) { return publisher.is_done(); };
  return is_unrouted || has_uncommitted_publishes() || std::any_of(feeds().begin(), feeds().end(), has_work) ||
         !std::all_of(publishers().begin(), publishers().end(), is_done);
}

// Messages that keep falling due at a publisher that will never get them through are no progress.
bool World::has_stalled_under_load() {
  bool is_held_up = has_uncommitted_publishes();
  for (Publisher& publisher : deployment_.publishers) {
    publisher.hold_back();
    for (const PublisherInstance& instance : publisher.instances()) {
      const Socket* socket = instance.process().socket();
      is_held_up |= instance.has_backlog() || (instance.has_left() && instance.in_hand() > 0) ||
                    (socket != nullptr && !socket->is_sound() && socket->requests_in_flight() > 0);
    }
  }
  return is_held_up && !engine_.has_work() && cluster().alarms().next_change() == never;
}

void World::list_waits() {
  const auto add = [&](const std::string& who, const std::string& what) {
    if (!what.empty() && (waits_.empty() || waits_.back().who != who)) {
      waits_.push_back({who, what});
    }
  };
  for (const Publisher& publisher : publishers()) {
    for (const PublisherInstance& instance : publisher.instances()) {
      const Socket* socket = instance.process().socket();
      const bool is_cut_off = socket == nullptr || instance.has_left();
      if (instance.in_hand() > 0 || (is_cut_off ? !publisher.is_done() : socket->requests_in_flight() > 0)) {
        add(publisher.name(), complaint_of(cluster(), instance));
      }
    }
  }
  for (const Feed& feed : feeds()) {
    if (has_work(feed)) {
      feed.consumer().for_each_subscription(
          [&](const Subscription& subscription) { add(feed.consumer().name(), subscription.complaint(feed)); });
    }
  }
  cluster().broker().for_each_queue([&](const core::Queue& queue) {
    bool is_forwarding = false;
    queue.for_each_copy(
        [&](const core::Entry& /*entry*/, core::Place place) { is_forwarding |= place == core::Place::forwarding; });
    if (is_forwarding || queue.arriving() > 0) {
      add(queue.name(), cluster().ailment_of(queue, queue.node()));
    }
  });
}

bool World::fault_may_end_loop() const {
  return operator_.has_step_coming() || operator_.next_fruitful_look() != never ||
         std::any_of(faults_.begin(), faults_.end(), [&](const Fault& fault) {
           return (fault.is_pending() && (!fault.spec().every || traits_of(fault.spec().kind).may_end_loops)) ||
                  (fault.over_at() > now() && fault.over_at() < forever);
         });
}

bool World::only_loops_are_left() {
  const auto is_done = [](const Publisher& publisher) { return publisher.is_done(); };
  if (fault_may_end_loop() || !std::all_of(publishers().begin(), publishers().end(), is_done)) {
    return false;
  }
  Ledger& ledger = cluster().ledger();
  const std::vector<PendingState> states = states_by_account();
  const auto loops_in = [&](const core::Message& copy, Account account) -> bool {
    return ledger.debt(copy.ticket, ledger.leg_of(copy, account)).is_looping;
  };
  bool all_loop = true;
  for (const Socket* socket : cluster().open_sockets()) {
    socket->for_each_publish([&](const Request& request) { all_loop &= still_loops(request.message.ticket, states); });
  }
  for (const Consumer& consumer : consumers()) {
    consumer.for_each_subscription([&](const Subscription& subscription) {
      all_loop &= subscription.has_started();
      subscription.for_each_unfinished([&](const Delivery& delivery, bool /*is_handled*/) {
        all_loop &= loops_in(delivery.message, delivery.feed->account());
      });
    });
  }
  cluster().broker().for_each_copy([&](const core::Queue& queue, const core::Entry& entry, core::Place place) {
    const Account account = cluster().accounts().of(queue);
    const bool is_at_rest = place == core::Place::undeliverable ||
                            (states[account] != PendingState::moving && place != core::Place::forwarding &&
                             entry.expiry >= scenario().duration);
    const bool goes_round = states[account] == PendingState::parked || place == core::Place::forwarding
                                ? still_loops(entry.message.ticket, states)
                                : place == core::Place::arriving_guarded || loops_in(entry.message, account);
    all_loop &= is_at_rest || goes_round;
  });
  return all_loop;
}

}  // namespace brokersim
