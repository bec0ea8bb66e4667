#include "sim/world/consumers/consumer_instance.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

ConsumerInstance::ConsumerInstance(Consumer& consumer, Process& process)
    : consumer_(consumer),
      process_(process),
      shutdown_(consumer.shared().shutdowns.try_emplace(&process, process).first->second) {
  process.add(*this);
  shutdown_.add(*this);
  const ConsumerSpec& spec = consumer.spec();
  if (spec.shovel) {
    shovel_ = std::make_unique<Shovel>(*this);
  }
  for (const OnwardSpec& onward : spec.onward_publishes()) {
    if (std::optional<OnwardChannel>& channel = onward_channels_.at(onward.confirms ? 1 : 0);
        !channel && !spec.publishes_on_consuming_channel) {
      channel.emplace(*this, shovel_ ? shovel_->destination() : process, onward.confirms);
    }
  }
  const bool shares = spec.shares_channel || spec.concurrency == formats::largest_int;
  for (std::uint32_t index = 0; index < (shares ? 1 : spec.concurrency); ++index) {
    subscriptions_.emplace_back(*this, shares ? spec.concurrency : 1);
  }
  if (!shares && spec.max_concurrency > spec.concurrency) {
    scaling_ = std::make_unique<WorkerScaling>(*this);
  }
}

const Subscription& ConsumerInstance::add_subscription() {
  if (spare_subscriptions_ == 0) {
    subscriptions_.emplace_back(*this, 1);
  } else {
    --spare_subscriptions_;
  }
  Subscription& added = *(subscriptions_.end() - spare_subscriptions_ - 1);
  added.start_at(process_.cluster().engine().now());
  return added;
}

void ConsumerInstance::remove_subscription() { (subscriptions_.end() - ++spare_subscriptions_)->retire(); }

void ConsumerInstance::on_restart() {
  if (scaling_) {
    scaling_->on_restart();
  }
}

void ConsumerInstance::start_at(Time time) {
  for (std::optional<OnwardChannel>& channel : onward_channels_) {
    if (channel) {
      channel->start_at(time);
    }
  }
  for (Subscription& subscription : subscriptions_) {
    subscription.start_at(time);
  }
}

FinishedMarks& ConsumerInstance::finished() {
  return consumer_.spec().deduplicate == Deduplication::durable ? consumer_.finished() : finished_;
}

bool ConsumerInstance::has_finished(Ticket ticket, Leg leg) {
  const auto* legs = finished().find(ticket, process_.cluster().ledger()[ticket]);
  return legs != nullptr && std::find(legs->begin(), legs->end(), leg) != legs->end();
}

void ConsumerInstance::mark_finished(Ticket ticket, Leg leg) {
  if (!has_finished(ticket, leg)) {
    const Record& record = process_.cluster().ledger()[ticket];
    const auto* known = finished().find(ticket, record);
    auto legs = known != nullptr ? *known : std::vector<Leg>{};
    legs.push_back(leg);
    finished().set(ticket, record, std::move(legs));
  }
}

void ConsumerInstance::blame_all(const std::shared_ptr<const std::string>& trigger) const {
  for (const Subscription& subscription : subscriptions_) {
    subscription.blame_all(trigger);
  }
}

void ConsumerInstance::stop_consuming(const Departure& why) {
  for (Subscription& subscription : subscriptions_) {
    subscription.depart(why);
  }
}

void ConsumerInstance::wind_down() {
  for (std::optional<OnwardChannel>& channel : onward_channels_) {
    if (channel && channel->is_open() && consumer_.spec().on_stop == OnStop::close) {
      channel->close(never);
    }
  }
  for (Subscription& subscription : subscriptions_) {
    subscription.work();
  }
}

bool ConsumerInstance::has_wound_down() const {
  return std::all_of(subscriptions_.begin(), subscriptions_.end(), std::mem_fn(&Subscription::is_at_rest));
}

void ConsumerInstance::count_interrupted_calls() {
  for (const Subscription& subscription : subscriptions_) {
    consumer_.statistics().interrupted_calls += subscription.running_calls();
  }
}

void ConsumerInstance::on_crash() {
  shutdown_.on_crash();
  finished_.clear();
  for (std::optional<OnwardChannel>& channel : onward_channels_) {
    if (channel) {
      channel->forget_all();
    }
  }
  for (Subscription& subscription : subscriptions_) {
    subscription.on_crash();
  }
}

void ConsumerInstance::on_pause(Time span) {
  for (Subscription& subscription : subscriptions_) {
    subscription.pause(span);
  }
}

void ConsumerInstance::on_resume() {
  for (Subscription& subscription : subscriptions_) {
    subscription.work();
  }
}

void ConsumerInstance::add_traffic(Exposure& traffic) const {
  for (const Feed* feed : consumer_.feeds()) {
    traffic.queued += process_.cluster().ledger().totals().queues[feed->account()].copies / consumer_.spec().instances;
  }
}

void ConsumerInstance::add_exposure(Exposure& exposure, bool /*is_crash*/) const {
  for (const Subscription& subscription : subscriptions_) {
    exposure.deliveries += subscription.in_flight();
  }
}

}  // namespace brokersim
