#include "sim/scenario/schema.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "sim/scenario/expectations.hpp"

namespace brokersim {

using namespace formats;

namespace {

constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t largest_int = std::numeric_limits<std::int32_t>::max();

const std::vector<std::string>& fault_names() {
  static const std::vector<std::string> names{"broker_restart", "broker_kill", "power_loss", "connection_reset",
                                              "consumer_crash"};
  return names;
}

Rate read_arrivals(const Node& node) {
  Rate rate{.is_poisson = node.kind == Node::Kind::map};
  if (rate.is_poisson) {
    read_keys(node, {key("poisson", rate.per_second, Format<double>{"rate", read_rate}, required)});
  } else {
    rate.per_second = read_rate(node);
  }
  return rate;
}

std::vector<std::string> read_names(const Node& node) {
  if (node.kind == Node::Kind::scalar) {
    return {node.text};
  }
  std::vector<std::string> names;
  for (const Node& item : items_of(node)) {
    names.push_back(read_text(item));
  }
  return names;
}

std::int64_t read_node_count(const Node& node) {
  if (read_integer(node, 1, largest) != 1) {
    throw node.error("nodes: clusters are not modelled; only 1 is supported");
  }
  return 1;
}

std::string read_version(const Node& node) {
  if (read_text(node) != "4.2" && !node.text.starts_with("4.2.")) {
    throw expected(node, "4.2, the only version that is modelled");
  }
  return node.text;
}

}  // namespace

// These are found by argument-dependent lookup, so they cannot be in the unnamed namespace.

static Keys keys_of(BrokerSpec& broker) {
  return {
      key("nodes", broker.nodes, Format<std::int64_t>{"integer", read_node_count}, "1", "Only one node is modelled."),
      key("version", broker.version, Format<std::string>{"text", read_version}, "4.2",
          "Only RabbitMQ 4.2 is modelled."),
      key("fsync", broker.fsync, random_time(), "0",
          "What one fsync takes on top of the timing profile. Only quorum queues wait for it.")};
}

static Keys keys_of(NetworkSpec& network) {
  return {key("rtt", network.rtt, random_time(), "1ms", "The round trip between a client and the broker."),
          key("bandwidth", network.bandwidth, Format<double>{"bandwidth", read_bandwidth}, unset,
              "Of each connection, each way, such as `100MB/s` or `1Gbit/s`. Default: no limit."),
          key("socket_buffer", network.socket_buffer, random_size(), "3.5MiB",
              "What a connection holds, each way, before its sender must wait.")};
}

static Keys keys_of(ConfirmSpec& confirm) {
  return {key("strategy", confirm.strategy, choice<Strategy>(strategy_names()), "none",
              "How it learns that the broker has a message."),
          key("window", confirm.window, integer(1, largest_int), "100",
              "The size of a batch, the most unconfirmed messages, or the messages in a commit."),
          key("timeout", confirm.timeout, positive_random_time(), unset,
              "How long it waits for a confirm or a commit. Default: for ever.")};
}

static Keys keys_of(RetrySpec& retry) {
  return {key("max_attempts", retry.max_attempts, integer(1, largest_int), "3",
              "Counts the first. Waiting to reconnect uses none."),
          key("initial_interval", retry.initial_interval, random_time(), "100ms", "The wait after the first failure."),
          key("multiplier", retry.multiplier, number(1, 1000), "2", "By which each further wait grows."),
          key("max_interval", retry.max_interval, random_time(), "1d", "The longest wait.")};
}

static Keys keys_of(HandlerSpec& handler) {
  return {key("time", handler.time, random_time(), "0", "What one call takes."),
          key("failure_rate", handler.failure_rate, fraction(), "0", "The chance that a call fails."),
          key("on_failure", handler.on_failure,
              choice<OnFailure>({"reject", "reject_requeue", "nack", "nack_requeue", "ack", "hold"}), "nack_requeue",
              "How a failed delivery is settled under `ack: after_handler`. `hold` leaves it unacknowledged."),
          key("fails", handler.fails_after_effect, choice<bool>({"before_effect", "after_effect"}), "before_effect",
              "Whether a failed call has already done its work, so that the next one repeats it.")};
}

namespace {

Keys message_keys(MessageClass& message) {
  return {key("exchange", message.exchange, short_text(), unset, "Default: the default exchange."),
          key("routing_key", message.routing_key, short_text(), unset, "Default: empty."),
          key("size", message.size, random_size(), "1KiB", "Of the body."),
          key("persistent", message.persistent, flag(), "false", "Delivery mode 2."),
          key("mandatory", message.mandatory, flag(), "false",
              "The broker returns it if no queue takes it, which counts as a failed attempt."),
          key("priority", message.priority, integer(0, 255), unset, "The priority property."),
          key("ttl", message.ttl, random_time(), unset, "The expiration property, in whole milliseconds."),
          key("headers", message.headers, table(), unset, "For headers exchanges, `CC`, `BCC` and `x-delay`."),
          key("must_reach", message.must_reach, Format<std::vector<std::string>>{"list of queues", read_names}, unset,
              "It is owed to these, even if nothing routes it there.")};
}

Keys client_keys(ClientSpec& client) {
  return {key("name", client.name, text(), required, "Unique among publishers and consumers."),
          key("vhost", client.vhost, text(), unset, "Default: the only vhost of the definitions, or `/`."),
          key("start", client.start, random_time(), "0", "When it begins, already connected."),
          key("reconnect_interval", client.reconnect_interval, positive_random_time(), "100ms",
              "The wait before each try to reconnect. The handshake then takes six round trips.")};
}

Keys class_keys(MessageClass& message) {
  return {key("name", message.name, text(), required, "Consumers refer to it by this."),
          key("share", message.share, fraction(), unset,
              "Its part of the messages. Classes without one divide what is left.")};
}

/// Reads one item of `classes`, whose other keys override what `target` already holds.
void read_class(const Node& item, const Keys& own, const Keys& overridable) {
  Keys keys = overridable;
  for (Key& inherited : keys) {
    inherited.fallback = unset;
  }
  read_keys(item, joined(own, keys));
}

void complete_shares(const Node& list, std::vector<MessageClass>& classes) {
  double sum = 0;
  double open = 0;
  for (const MessageClass& message : classes) {
    sum += message.share.value_or(0);
    open += message.share ? 0 : 1;
  }
  constexpr double rounding = 0.0015;
  if (sum > 1 + rounding || (open == 0 && sum < 1 - rounding)) {
    throw list.error(fmt::format("classes: the shares add up to {:g}, not to 1", sum));
  }
  for (MessageClass& message : classes) {
    message.share = message.share ? *message.share / (open == 0 ? sum : 1) : std::max(0.0, 1 - sum) / open;
  }
}

Keys publisher_keys(PublisherSpec& publisher) {
  publisher.classes = {{.name = "default", .share = 1}};
  const auto read_classes = [&publisher](const Node& list) {
    std::vector<MessageClass> classes;
    for (const Node& item : items_of(list)) {
      MessageClass& message = classes.emplace_back(publisher.classes.front());
      message.share.reset();
      message.overrides = item.find("persistent") != nullptr || item.find("mandatory") != nullptr ||
                          item.find("routing_key") != nullptr;
      read_class(item, class_keys(message), message_keys(message));
    }
    if (!classes.empty()) {
      complete_shares(list, classes);
      publisher.classes = std::move(classes);
    }
  };
  const auto read_retry = [&publisher](const Node& node) { read_keys(node, keys_of(publisher.retry.emplace())); };
  RetrySpec retry_example;
  Key retry = section(
      "retry", retry_example,
      "Publishes again after a nack, a return, a timeout or a lost connection. Default: nothing is published twice.");
  retry.fallback = unset;
  retry.read = read_retry;
  return joined(
      joined(client_keys(publisher), message_keys(publisher.classes.front())),
      {key("count", publisher.count, integer(0, largest), unset, "How many messages. Default: until `duration`."),
       key("until", publisher.until, random_time(), unset,
           "It publishes until then, even if `count` is reached sooner."),
       key("rate", publisher.rate, Format<Rate>{"rate", read_arrivals}, unset,
           "`2000/s` evenly spaced, or `{poisson: 2000/s}`. Default: as fast as it can."),
       section("confirm", publisher.confirm, "The confirm strategy."),
       retry,
       {"classes", "list", unset, "Kinds of message. Each may also override the keys from `exchange` to `must_reach`.",
        read_classes, [] {
          MessageClass example;
          return class_keys(example);
        }}});
}

Keys consumer_keys(ConsumerSpec& consumer) {
  const auto read_classes = [&consumer](const Node& list) {
    for (const Node& item : items_of(list)) {
      HandlerSpec& handler = consumer.class_handlers.emplace_back(consumer.handler);
      read_class(item, {key("name", handler.class_name, text(), required)}, keys_of(handler));
    }
  };
  return joined(
      client_keys(consumer),
      {key("queue", consumer.queue, short_text(), required,
           "It declares this queue and its bindings again if they are gone when it connects."),
       key("prefetch", consumer.prefetch, integer(0, 0xFFFF), "0",
           "The most unacknowledged deliveries; 0 for no limit."),
       key("priority", consumer.priority, integer(-largest_int, largest_int), "0",
           "The consumer priority, `x-priority`."),
       key("ack", consumer.ack, choice<AckMode>({"no_ack", "before_handler", "after_handler", "never"}),
           "after_handler", "When it acknowledges."),
       key("buffer", consumer.has_unbounded_buffer, choice<bool>({"socket", "unbounded"}), "socket",
           "Whether deliveries wait in the socket, or the library reads them all into memory."),
       section("handler", consumer.handler, "What it does with a delivery, one at a time."),
       {"classes", "list", unset,
        "What the handler does differently for a class: its `name`, and any keys of `handler`.", read_classes}});
}

Keys fault_keys(FaultSpec& fault) {
  const auto read_kind = [&fault](const Node& node) {
    fault.kind = static_cast<FaultKind>(read_choice(node, fault_names()));
    fault.downtime.center = fault.kind == FaultKind::connection_reset ? 0 : 5 * second;
  };
  return {{"kind", describe_choices(fault_names()), required, "What happens.", read_kind},
          key("name", fault.name, text(), unset, "For paths and results."),
          key("target", fault.target, text(), unset,
              "A client, or the node, `node1`. Default: all that this kind can strike."),
          key("at", fault.at, random_time(), unset, "When it strikes, or first strikes."),
          key("every", fault.every, positive_random_time(), unset,
              "The time from one strike to the next, and to the first unless `at` is given."),
          key("count", fault.count, integer(0, largest), unset, "The most strikes of a recurring fault."),
          key("until", fault.until, random_time(), unset, "A recurring fault strikes no later than this."),
          key("for", fault.downtime, random_time(), unset,
              "How long the target stays down. Default: 5s, and 0 for `connection_reset`.")};
}

template <typename Item>
Key list(std::string_view name, std::vector<Item>& items, Keys (*item_keys)(Item&), std::string_view help) {
  const auto read = [&items, item_keys](const Node& node) {
    for (const Node& item : items_of(node)) {
      read_keys(item, item_keys(items.emplace_back()));
    }
  };
  return {name, "list", unset, help, read, [item_keys] {
            Item example;
            return item_keys(example);
          }};
}

}  // namespace

const std::vector<std::string>& strategy_names() {
  static const std::vector<std::string> names{"none", "single", "batch", "async", "transaction"};
  return names;
}

const std::string& name_of(Strategy strategy) { return strategy_names().at(static_cast<std::size_t>(strategy)); }
const std::string& name_of(FaultKind kind) { return fault_names().at(static_cast<std::size_t>(kind)); }

Keys keys_of(Scenario& scenario) {
  const Format<Time> duration_format{"time", [&scenario](const Node& node) {
                                       return positive_random_time().parse(node).draw(scenario.dice().with("duration"));
                                     }};
  const Keys settings{
      key("name", scenario.name, text(), unset, "Default: the name of the file."),
      key("description", scenario.description, text(), unset, "For people."),
      key("seed", scenario.seed, integer(0, largest), "1", "Decides every random draw."),
      key("duration", scenario.duration, duration_format, unset,
          "The most virtual time. Default: 60s if a publisher would never stop, otherwise 1h."),
      {"definitions", "file", unset,
       "A RabbitMQ export, relative to this file. The lists below add to it or override it.", read_text},
      section("broker", scenario.broker, "The broker."),
      section("network", scenario.network, "The network.")};
  const Keys actors{list("publishers", scenario.publishers, publisher_keys, "Each has its own connection and channel."),
                    list("consumers", scenario.consumers, consumer_keys, "Each has its own connection and channel."),
                    list("faults", scenario.faults, fault_keys, "What goes wrong. Each needs `at` or `every`."),
                    key("expect", scenario.expectations, Format<std::vector<Expectation>>{"mapping", read_expectations},
                        unset, "Paths in the result, each with a value, `min` or `max`. It sets the exit status.")};
  return joined(joined(settings, topology_keys()), actors);
}

}  // namespace brokersim
