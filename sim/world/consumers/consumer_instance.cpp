#include "sim/world/consumers/consumer_instance.hpp"

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

ConsumerInstance::ConsumerInstance(Consumer& consumer, Process& process) : consumer_(consumer), process_(process) {
  process.add(*this);
  const ConsumerSpec& spec = consumer.spec();
  for (const OnwardSpec& onward : spec.onward_publishes()) {
    if (std::optional<OnwardChannel>& channel = onward_channels_.at(onward.confirms ? 1 : 0); !channel) {
      channel.emplace(consumer, process, onward.confirms);
    }
  }
  const bool shares = spec.shares_channel || spec.concurrency == formats::largest_int;
  for (std::uint32_t index = 0; index < (shares ? 1 : spec.concurrency); ++index) {
    subscriptions_.emplace_back(*this, shares ? spec.concurrency : 1);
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
  const auto* branches = finished().find(ticket, process_.cluster().ledger()[ticket]);
  return branches != nullptr && std::find(branches->begin(), branches->end(), leg.branch) != branches->end();
}

void ConsumerInstance::mark_finished(Ticket ticket, Leg leg) {
  if (!has_finished(ticket, leg)) {
    const Record& record = process_.cluster().ledger()[ticket];
    const auto* known = finished().find(ticket, record);
    auto branches = known != nullptr ? *known : std::vector<std::uint16_t>{};
    branches.push_back(leg.branch);
    finished().set(ticket, record, std::move(branches));
  }
}

void ConsumerInstance::blame_all(const std::shared_ptr<const std::string>& trigger) const {
  for (const Subscription& subscription : subscriptions_) {
    subscription.blame_all(trigger);
  }
}

void ConsumerInstance::on_crash() {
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
  traffic.queued +=
      process_.cluster().ledger().totals().queues[consumer_.account()].copies / consumer_.spec().instances;
}

void ConsumerInstance::add_exposure(Exposure& exposure, bool /*is_crash*/) const {
  for (const Subscription& subscription : subscriptions_) {
    exposure.deliveries += subscription.in_flight();
  }
}

}  // namespace brokersim
