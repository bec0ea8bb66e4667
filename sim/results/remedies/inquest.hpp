#pragma once

#include "sim/results/remedies/topology.hpp"
#include "sim/world/world.hpp"

namespace brokersim::remedies {

/// The messages of one kind that one cause took, in one queue or on the way to it.
struct Loss {
  Fate fate;
  Cause cause;
  std::uint32_t kind;
  Account account;
  const Totals::Victims& victims;
};

/// A finished run, the questions that remedies ask of it, and the remedy that is being drafted for it.
class Inquest {
 public:
  explicit Inquest(const World& world)
      : world(world),
        scenario(world.scenario()),
        ledger(world.cluster().ledger()),
        draft(scenario.topology, world.cluster().broker().limits(), scenario.changes) {}

  /// If a planned change has replaced the queue by then, this is the new one.
  [[nodiscard]] const core::Queue& queue(Account account, Time time = never) const;
  [[nodiscard]] const core::VirtualHost& vhost_of(const Loss& loss) const;
  [[nodiscard]] const MessageClass& message_of(const Loss& loss) const { return *ledger.kind(loss.kind).message; }
  /// Null for a real program or a backlog.
  [[nodiscard]] const Publisher* publisher_of(const Loss& loss) const;
  [[nodiscard]] std::vector<const Consumer*> consumers_of(Account account) const;
  /// The shovel whose own, exclusive queue this is, or null.
  [[nodiscard]] const ShovelSpec* owner_of(Account account) const;

  using FaultFilter = std::function<bool(const FaultSpec&)>;
  [[nodiscard]] bool has_struck(const FaultFilter& filter) const;
  [[nodiscard]] bool has_struck(FaultKind kind, const std::string& target) const;
  /// Whether such a fault has struck by `time`, and never ends.
  [[nodiscard]] bool strikes_for_good(const FaultFilter& filter, Time time = never) const;
  /// The longest time that such faults, and planned restarts, were in force without a break.
  [[nodiscard]] Time longest_outage(const FaultFilter& filter) const;
  [[nodiscard]] bool has_restarted() const;

  /// Sets a key that all clients on one connection must agree on.
  void set_for_connection(const ClientSpec& client, const std::string& key, const Json& value);
  /// Adds a retry section, or raises its attempts, so that it makes so many attempts and waits so long in all.
  void retry_for(const Path& section, const RetrySpec* retry, std::uint32_t attempts, Time span);

  const World& world;
  const Scenario& scenario;
  const Ledger& ledger;
  Draft draft;
};

/// The next of 1, 2, 5, 10, 20 and so on.
std::int64_t round_up(double number);
/// A heartbeat timeout that keeps a connection from being idle for this long.
std::string heartbeat_within(Time idle_timeout);
/// Rounds up likewise, to whole seconds or, below one, milliseconds.
std::string round_up_time(Time time);
/// A value that a draw hardly ever exceeds.
std::int64_t high_draw(const Distribution& distribution);
/// The sum of the waits between all attempts.
Time span_of(const RetrySpec& retry);

// In publishers.cpp.
/// Has the publisher learn of each failed attempt, and send the message again for long enough.
void resend(Inquest& inquest, const Loss& loss);
/// The same for a message that the broker could return.
void resend_returns(Inquest& inquest, const Loss& loss);
/// The path of a key of a message, which its class may have for itself.
Path path_of_message_key(const Inquest& inquest, const Loss& loss, const std::string& key);
void mend_publisher(Inquest& inquest, const Loss& loss);

// In consumers.cpp.
/// Calls `visit` with each publish of a consumer's handler for this class, and the path of its section.
void for_each_onward(const ConsumerSpec& consumer, const std::string& class_name,
                     const std::function<void(const OnwardSpec&, const Path&)>& visit);
/// Has the consumers of a queue acknowledge only once what they publish onward is confirmed.
void confirm_onward(Inquest& inquest, Account account, const std::string& class_name, bool mandatory = false);
void mend_consumers(Inquest& inquest, const Loss& loss);
void end_loop(Inquest& inquest, const Consumer& consumer, const std::string& class_name, Account account);

// In queues.cpp.
/// Has whoever sent the messages to their queue keep them until it has them.
void confirm_senders(Inquest& inquest, const Loss& loss);
/// Has a queue keep its dead letters until their new queue has them.
void hold_dead_letters(Inquest& inquest, const Loss& loss, Account source);
/// A quorum queue refuses a consumer with a global prefetch.
void suit_consumers_to_quorum(Inquest& inquest, Account account);
/// Has the queue still hold the messages after the restarts of this run.
void keep_through_faults(Inquest& inquest, const Loss& loss);
void mend_queue(Inquest& inquest, const Loss& loss);

// In routes.cpp.
/// Keeps an exchange that a message needs from going away by itself.
void keep_if_fleeting(Inquest& inquest, const Topology::Exchange& exchange);
void mend_route(Inquest& inquest, const Loss& loss);

}  // namespace brokersim::remedies
