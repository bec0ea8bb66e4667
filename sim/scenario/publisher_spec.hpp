#pragma once

#include <set>
#include <vector>

#include "sim/scenario/arrivals.hpp"
#include "sim/scenario/client_spec.hpp"

namespace brokersim {

enum class Strategy : std::uint8_t { none, single, batch, async, transaction };
/// What a publisher does about an attempt that went wrong.
enum class Reaction : std::uint8_t { retry, give_up, ignore };

/// When a publisher declares what it needs.
enum class DeclareOn : std::uint8_t { connection, channel, publish };

const std::vector<std::string>& strategy_names();
const std::string& name_of(Strategy strategy);

struct MessageClass {
  std::string name;
  std::optional<double> share;
  std::optional<std::uint64_t> count;
  std::string exchange;
  std::string routing_key;
  Distribution size;
  bool persistent = false;
  bool mandatory = false;
  std::optional<std::int64_t> priority;
  std::optional<Distribution> ttl;
  core::Table headers;
  std::vector<std::string> declared_queues;
  std::vector<std::string> must_reach;
  /// The keys that the class gives itself, which a change to the publisher would not reach.
  std::set<std::string> own_keys;
};

struct ConfirmSpec {
  Strategy strategy{};
  std::uint32_t window = 0;
  std::optional<Distribution> timeout;
  Time commit_after = 0;
  bool skips_commit_when_closed = false;
};

struct OutboxSpec {
  bool is_durable = false;
  bool marks_on_confirm = false;
  Time resend_every = 0;
  std::optional<std::uint32_t> max_resends;
};

struct PublisherSpec : ClientSpec {
  /// A number of consecutive messages of one class.
  struct Run {
    std::uint32_t message_class;
    std::uint64_t count;
  };

  std::optional<std::uint64_t> count;
  std::optional<Distribution> until;
  std::optional<Arrivals> rate;
  std::uint32_t callers = 1;
  std::optional<std::uint32_t> channel_pool;
  bool declares = true;
  DeclareOn declare_on{};
  ConfirmSpec confirm;
  std::optional<RetrySpec> retry;
  Reaction on_nack{};
  Reaction on_return{};
  Reaction on_timeout{};
  Reaction on_disconnect{};
  bool fails_while_disconnected = false;
  std::optional<Time> give_up_after;
  std::optional<OutboxSpec> outbox;
  /// There is at least one class, and each has a share.
  std::vector<MessageClass> classes;
  /// The order of classes, which repeats. It is empty if the shares decide.
  std::vector<Run> order;
  /// If set, this is no client, but the messages that this queue holds at the start. Such entries come last.
  std::optional<std::string> backlog_of;
};

Keys keys_of(PublisherSpec& publisher);

}  // namespace brokersim
