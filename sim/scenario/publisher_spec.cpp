#include "sim/scenario/publisher_spec.hpp"

#include <fmt/format.h>

#include "sim/scenario/size_limits.hpp"

namespace brokersim {

using namespace formats;

// These overloads are found by argument-dependent lookup, so they cannot be in the unnamed namespace.

static Keys keys_of(ConfirmSpec& confirm) {
  return {key("strategy", confirm.strategy, choice<Strategy>(strategy_names()), "none",
              "How the publisher learns that the broker has a message."),
          key("window", confirm.window, integer(1, largest_int), "100",
              "For `batch`, the size of a batch. For `async`, how many messages may be unconfirmed. For `transaction`, "
              "the messages in one commit."),
          key("timeout", confirm.timeout, positive_random_time(), unset,
              {"How long it waits for a confirm or a commit.", "for ever"}),
          key("commit_after", confirm.commit_after, duration(), "0",
              "In a transaction, the time between the last publish and the commit."),
          key("when_closed", confirm.skips_commit_when_closed, choice<bool>({"fail", "skip_commit"}), "fail",
              "What happens if the channel closes before the commit is sent. With `skip_commit`, the application takes "
              "the transaction for a success.")};
}

static Keys keys_of(OutboxSpec& outbox) {
  return {key("store", outbox.is_durable, choice<bool>({"memory", "durable"}), required,
              "A `durable` outbox survives a crash of the publisher, and one in `memory` does not."),
          key("mark", outbox.marks_on_confirm, choice<bool>({"on_send", "on_confirm"}), "on_confirm",
              "When a message is marked as sent and leaves the outbox. Without confirms, that is always on sending."),
          key("resend_every", outbox.resend_every, period(), "10s",
              "How often the outbox resends the messages that have failed, or have waited this long for a confirm."),
          key("max_resends", outbox.max_resends, integer(0, largest_int), unset,
              {"The outbox gives a message up after this many resends.", "no limit"})};
}

namespace {

Keys message_keys(MessageClass& message) {
  return {key("exchange", message.exchange, short_text(), unset,
              {"The exchange that it publishes to.", "the default exchange"}),
          key("routing_key", message.routing_key, short_text(), unset, {"The routing key of its messages.", "empty"}),
          key("size", message.size, random_size(), "1KiB", "The size of the message body."),
          key("persistent", message.persistent, flag(), "false",
              "Whether messages are persistent, which is delivery mode 2."),
          key("mandatory", message.mandatory, flag(), "false",
              "Asks the broker to return a message that it routes to no queue."),
          key("priority", message.priority, integer(0, 255), unset, "The priority property."),
          key("ttl", message.ttl, random_time(), unset, "The expiration property, in whole milliseconds."),
          key("headers", message.headers, table(), unset, "For headers exchanges, `CC`, `BCC` and `x-delay`."),
          key("declare_queues", message.declared_queues, names("list of queues"), unset,
              "Queues that the publisher declares, with their bindings, as the topology defines them."),
          key("must_reach", message.must_reach, names("list of queues"), unset,
              "Queues that each message must reach. It counts as lost if nothing routes it to one of them.")};
}

Keys class_keys(MessageClass& message) {
  return {key("name", message.name, text(), required, "The name by which consumers refer to this class."),
          key("share", message.share, fraction(), unset,
              "The share of messages that are of this class, picked at random. Classes without a share divide what is "
              "left."),
          key("count", message.count, integer(1, largest_int), unset,
              {"In place of `share`, how many messages of this class come in a row. The classes then take turns.",
               "1 in such a list"})};
}

void complete_shares(const DocumentNode& list, std::vector<MessageClass>& classes) {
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

/// `has_shares` outlives the reading of `classes`, because `order` must not contradict them.
void read_classes(const DocumentNode& list, PublisherSpec& publisher, bool& has_shares) {
  std::vector<MessageClass> classes;
  bool has_counts = false;
  for (const DocumentNode& item : limited_items(list)) {
    MessageClass& message = classes.emplace_back(publisher.classes.front());
    message.share.reset();
    for (const DocumentNode& own : item.items) {
      message.own_keys.insert(own.key);
    }
    read_class(item, class_keys(message), message_keys(message));
    has_shares |= message.share.has_value();
    has_counts |= message.count.has_value();
    if (has_shares && has_counts) {
      throw item.error("classes: give each a `share` or each a `count`, not some of both");
    }
  }
  for (std::uint32_t index = 0; has_counts && index < classes.size(); ++index) {
    publisher.order.push_back({index, classes[index].count.value_or(1)});
  }
  if (!classes.empty()) {
    complete_shares(list, classes);
    publisher.classes = std::move(classes);
  }
}

void read_order(const DocumentNode& list, PublisherSpec& publisher, bool has_shares) {
  if (has_shares) {
    throw list.error("order: the classes come in this order or by their shares, not both");
  }
  std::vector<std::string> known;
  known.reserve(publisher.classes.size());
  for (const MessageClass& message : publisher.classes) {
    known.push_back(message.name);
  }
  publisher.order.clear();
  for (DocumentNode item : items_of(list)) {
    item.key = list.key;
    const std::size_t index = read_choice(item, known);
    publisher.order.push_back({static_cast<std::uint32_t>(index), publisher.classes[index].count.value_or(1)});
  }
}

}  // namespace

const std::vector<std::string>& strategy_names() {
  static const std::vector<std::string> names{"none", "single", "batch", "async", "transaction"};
  return names;
}

const std::string& name_of(Strategy strategy) { return strategy_names().at(static_cast<std::size_t>(strategy)); }

Keys keys_of(PublisherSpec& publisher) {
  constexpr std::int64_t most_channels = 2047;
  publisher.classes = {{.name = "default", .share = 1}};
  const auto has_shares = std::make_shared<bool>(false);
  const auto reaction = choice<Reaction>({"retry", "give_up", "ignore"});
  return joined(
      joined(keys_of(static_cast<ClientSpec&>(publisher)), message_keys(publisher.classes.front())),
      {key("count", publisher.count, integer(0, largest_count), unset,
           {"How many messages it publishes.", "until `duration`"}),
       key("until", publisher.until, random_time(), unset,
           "It publishes until then, even if `count` is reached sooner."),
       key("rate", publisher.rate, arrivals(), unset,
           {"How fast messages are produced: `2000/s`, `{poisson: 2000/s}`, `{burst: {size: 100, every: 1s}}`, `{ramp: "
            "{from: 0/s, to: 900/s, over: "
            "1min}}`, `{at: [0s, 3s]}` or `{file: times.csv}`.",
            "as fast as it can"}),
       key("callers", publisher.callers, integer(1, 1'000'000), "1",
           "How many threads of each instance publish at once. Each follows the confirm strategy by itself."),
       key("channel_pool", publisher.channel_pool, integer(1, most_channels), unset,
           {"The size of a pool of channels. A thread keeps one until the broker has answered it.",
            "all share one channel, but for batches and transactions each has its own"}),
       key("declare", publisher.declares, flag(), "true",
           "Whether the publisher declares its exchange. If false, it declares nothing, and the exchange may be "
           "missing."),
       key("declare_on", publisher.declare_on, choice<DeclareOn>({"connection", "channel", "publish"}), "channel",
           "It declares on each new connection, on each new channel, or before each publish."),
       section("confirm", publisher.confirm, "The confirm strategy."),
       section("retry", publisher.retry,
               {"Publishes again when an attempt fails. Waiting to reconnect uses no attempt.",
                "nothing is published twice"}),
       key("on_nack", publisher.on_nack, reaction, "retry",
           "What the publisher does after a nack. `retry` publishes again while attempts are left, `give_up` counts "
           "the message as failed, and `ignore` treats the nack as a success."),
       key("on_return", publisher.on_return, reaction, "retry",
           "Like `on_nack`, for a mandatory message that the broker returned."),
       key("on_timeout", publisher.on_timeout, reaction, "retry",
           "Like `on_nack`, for a confirm that did not come in time."),
       key("on_disconnect", publisher.on_disconnect, reaction, "retry",
           "Like `on_nack`, for the messages that were unconfirmed when the channel closed."),
       key("while_disconnected", publisher.fails_while_disconnected, choice<bool>({"wait", "fail"}), "wait",
           "What a publish does while there is no open channel. It waits for one, or counts as a failed attempt."),
       key("give_up_after", publisher.give_up_after, positive_duration(), unset,
           {"The publisher stops trying to send a message that is older than this.", "no limit"}),
       section("outbox", publisher.outbox,
               {"An outbox, which keeps each message and resends it until it is marked as sent.", "none"}),
       {"classes",
        "list",
        unset,
        "Kinds of message. Each may also override the keys from `exchange` to `must_reach`.",
        [&publisher, has_shares](const DocumentNode& list) { read_classes(list, publisher, *has_shares); },
        [] {
          MessageClass example;
          return class_keys(example);
        },
        {},
        [] {
          MessageClass example;
          return message_keys(example);
        }},
       {"order", "list of classes", unset, "The classes come in this order, again and again.",
        [&publisher, has_shares](const DocumentNode& list) { read_order(list, publisher, *has_shares); }}});
}

}  // namespace brokersim
