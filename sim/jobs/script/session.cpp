#include "sim/jobs/script/session.hpp"

#include <utility>

#include "sim/jobs/script/frames.hpp"

namespace brokersim {
namespace {

using Method = core::Frame::Method;

/// Each step takes some time, so that deadlines set by different steps fall in the order of those steps.
constexpr Time step_time = millisecond;
constexpr Time restart_time = 5 * second;
constexpr Time end_of_time = 20 * longest_span;
constexpr std::uint64_t most_timers = 1'000'000;

const char* name_of(core::Place place) {
  if (place == core::Place::ready) {
    return "ready";
  }
  return place == core::Place::unacked ? "unacked" : "dead_lettering";
}

}  // namespace

Session::Session(const core::BrokerConfig& limits)
    : broker_(*this, limits), vhost_(broker_.vhost("/")), timers_(engine_, broker_) {}

core::List Session::perform(const Step& step) {
  if (is_midway_) {
    throw InputError(step.where, "an earlier step was given up midway, so this broker cannot go on");
  }
  check(step);
  is_midway_ = true;
  std::visit([&](const auto& action) { act(step, action); }, step.action);
  advance(step, step_time);
  is_midway_ = false;
  return std::exchange(frames_, {});
}

void Session::check(const Step& step) const {
  if (std::holds_alternative<Step::Sleep>(step.action) && now() > end_of_time) {
    throw InputError(step.where, "the sleeps add up to more than 200 years");
  }
  if (const auto* policy = std::get_if<Step::ClearPolicy>(&step.action);
      policy != nullptr && !policy_names_.contains(policy->name)) {
    throw InputError(step.where, "there is no policy '" + policy->name + "' to clear");
  }
}

Session::ClientConnection& Session::connection_of(const Step& step) {
  ClientConnection*& current = current_connections_[step.connection];
  if (current == nullptr || !current->connection->is_open) {
    core::Connection& connection = broker_.connect(vhost_, static_cast<core::Label>(connections_.size()));
    current = &connections_.emplace_back(ClientConnection{step.connection, &connection});
  }
  return *current;
}

Session::ClientChannel& Session::channel_of(const Step& step) {
  ClientConnection& client = connection_of(step);
  ClientChannel*& current = client.channels[step.channel];
  if (current == nullptr || !current->channel->is_open()) {
    core::Channel& channel =
        broker_.open_channel(now(), *client.connection, static_cast<core::Label>(channels_.size()));
    current = &channels_.emplace_back(ClientChannel{step.channel, &channel});
  }
  return *current;
}

template <typename AmqpMethod>
void Session::act(const Step& step, const AmqpMethod& method) {
  ClientChannel& client = channel_of(step);
  client.is_confirming |= std::is_same_v<AmqpMethod, core::method::ConfirmSelect>;
  broker_.handle(now(), *client.channel, method);
}

void Session::act(const Step& step, const Step::Publish& publish) {
  if (ClientChannel& client = channel_of(step); client.is_confirming) {
    client.unconfirmed.insert(++client.published);
  }
  const core::Content& content =
      contents_.emplace_back(publish.exchange, publish.routing_key, publish.properties, publish.body);
  act(step, core::method::Publish{
                {&content, static_cast<std::uint32_t>(publish.body.size()), 0}, publish.mandatory, publish.immediate});
}

void Session::act(const Step& step, const Step::Disconnect& disconnect) {
  core::Connection& connection = *connection_of(step).connection;
  if (disconnect.with_handshake) {
    send(connection.label, 0, {.method = Method::connection_close_ok});
  }
  broker_.disconnect(now(), connection);
}

void Session::act(const Step& step, const Step::Sleep& sleep) { advance(step, sleep.milliseconds * millisecond); }

void Session::act(const Step& step, const Step::Restart& restart) {
  if (restart.is_crash) {
    broker_.crash(now(), [&](const core::Queue& queue) { return written_[&queue]; });
  } else {
    broker_.shut_down(now());
  }
  writes_.clear();
  advance(step, restart_time);
  broker_.start(now());
}

void Session::act(const Step& /*step*/, const core::Policy& policy) {
  policy_names_.insert(policy.name);
  broker_.administer(now(), [&] { vhost_.set_policy(policy); });
}

void Session::act(const Step& /*step*/, const Step::ClearPolicy& policy) {
  policy_names_.erase(policy.name);
  broker_.administer(now(), [&] { vhost_.clear_policy(policy.name); });
}

void Session::finish_writes() {
  for (; !writes_.empty(); writes_.pop_front()) {
    const auto [queue, position] = writes_.front();
    written_[queue] = position;
    broker_.written(now(), *queue, position);
    core::Broker::secured(*queue, position);
  }
}

void Session::advance(const Step& step, Time span) {
  const Time end = now() + span;
  finish_writes();
  for (std::uint64_t timers = 0; engine_.step(end); ++timers) {
    if (timers == most_timers) {
      throw InputError(step.where, "more than 1,000,000 of the broker's timers fire in this step; sleep less");
    }
    finish_writes();
  }
}

void Session::send(core::Label connection, core::Label channel, const core::Frame& frame) {
  core::Table fields = table_of(frame);
  const auto address = [&](const char* key, const std::string& name) {
    if (name != "main") {
      fields[key] = {name};
    }
  };
  address("connection", connections_[connection].name);
  if (frame.method != Method::connection_close && frame.method != Method::connection_close_ok) {
    address("channel", channels_[channel].name);
  }
  if (frame.method != Method::ack && frame.method != Method::nack) {
    frames_.emplace_back().data = std::move(fields);
    return;
  }
  std::set<std::uint64_t>& unconfirmed = channels_[channel].unconfirmed;
  auto next = frame.multiple ? unconfirmed.begin() : unconfirmed.find(frame.tag);
  for (; next != unconfirmed.end() && *next <= frame.tag; next = unconfirmed.erase(next)) {
    fields["delivery_tag"] = {static_cast<std::int64_t>(*next)};
    frames_.emplace_back().data = fields;
  }
}

core::Table Session::inspect(const std::string& queue) {
  const core::Queue* found = vhost_.find_queue(queue);
  if (found == nullptr) {
    throw InputError("there is no queue '" + queue + "'");
  }
  core::List messages;
  found->for_each_copy([&](const core::Entry& entry, core::Place place) {
    const core::Content& content = *entry.message.content;
    messages.emplace_back().data = core::Table{
        {"state", {name_of(place)}},
        {"body", {content.body()}},
        {"exchange", {content.exchange()}},
        {"routing_key", {content.routing_keys().front()}},
        {"properties", {content.delivered_properties(0)}},
        {"returns", {std::int64_t{entry.returns}}},
        {"expires_in", entry.expiry == never ? core::Value{} : core::Value{to_seconds(entry.expiry - now())}},
    };
  });
  return {{"name", {queue}},
          {"type", {core::name_of(found->type())}},
          {"ready", {static_cast<std::int64_t>(found->ready())}},
          {"unacked", {static_cast<std::int64_t>(found->unacked())}},
          {"consumers", {std::int64_t{found->consumer_count()}}},
          {"arguments", {found->declaration().arguments}},
          {"policy", {found->policy()}},
          {"messages", {messages}}};
}

}  // namespace brokersim
