#pragma once

#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "sim/world/ledger/accounts.hpp"
#include "sim/world/ledger/intact_topology.hpp"
#include "sim/world/ledger/ledger.hpp"

namespace brokersim {

/// Enters what the broker reports into the ledger.
class Bookkeeper {
 public:
  /// The broker must have its topology, and must not have run.
  Bookkeeper(Ledger& ledger, Accounts& accounts, const Scenario& scenario, core::Broker& broker);

  /// Records the vhost of this kind of message, and which queues it must reach.
  void plan(std::uint32_t kind, core::VirtualHost& vhost, const core::Content& content,
            const std::vector<std::string>& must_reach);
  /// Opens the debts that a message has from the start.
  void produced(Ticket ticket, std::uint32_t kind) {
    for (const Promise& promise : plans_[kind].promises) {
      ledger_.promise(ticket, promise.account, promise.is_indirect);
    }
  }

  /// Records that a message which has just been produced was accepted by this queue, and no other, before the run.
  void found_in(const core::Queue& queue, const core::Message& message);

  /// Says that a shovel publishes this content, which must have its label, in this vhost.
  void send_to(const core::Content& content, const core::VirtualHost& vhost) {
    shovelled_to_.resize(std::max<std::size_t>(shovelled_to_.size(), content.label() + 1));
    shovelled_to_[content.label()] = &vhost;
  }
  [[nodiscard]] bool is_consumed(Account account) const { return consumed_.contains(account); }

  void observe(const core::Observation& observation);
  /// Messages of one kind from a real program can differ in their headers, and so in their routes.
  void forget_route(std::uint32_t kind) { plans_[kind].passage.topology_version = 0; }
  void add_consumed(Account account) { consumed_.insert(account); }
  /// Names the publish that the broker is about to handle. The caller clears it afterwards.
  void announce(std::optional<Ticket> ticket) { announced_ = ticket; }
  /// Gives a channel's error, prefixed with the name of the announced message if there is one.
  [[nodiscard, gnu::noinline]] std::shared_ptr<const std::string> trigger_for(const std::string& error) const;
  /// Records that a publish will never reach a queue, and releases its hold.
  [[gnu::noinline]] void drop_attempt(const core::Message& message, Cause cause);
  /// Records that the queue's node fails. Mirrors are not simulated, so a mirrored queue is unmodelled until `until`.
  void on_node_failure(const core::Queue& queue, Time until);
  [[nodiscard]] bool is_mirrored(const core::Queue& queue) const {
    return limits_.has_mirroring && is_cluster_ && !queue.deleted() && queue.type() == core::QueueType::classic &&
           queue.policy().contains("ha-mode");
  }
  /// What the queue holds now, and what it loses before `until`, counts as unmodelled.
  void lose_sight_of(const core::Queue& queue, Time until);

  /// From `time` on, a message that expires in a queue without a consumer counts as parked there.
  void spare_parked_from(Time time) { spares_parked_from_ = time; }

  IntactTopology& intact_topology() { return intact_; }

  /// The totals over all queues.
  [[nodiscard]] std::int64_t queued_messages() const { return queued_messages_; }
  [[nodiscard]] std::int64_t queued_bytes() const { return queued_bytes_; }

  /// What is happening to the broker or a connection, to name the cause of what the broker reports meanwhile.
  struct Circumstance {
    Cause abandoned = Cause::bystander;
    bool power_failed = false;
  };

  void set_circumstance(Circumstance circumstance) { circumstance_ = circumstance; }

 private:
  static constexpr std::int64_t copies_between_checks = 1 << 18;

  struct Promise {
    Account account;
    bool is_indirect;
  };

  /// What follows from one content's route, under one version of the topology.
  struct Passage {
    std::uint64_t topology_version = 0;
    /// The queues that the content would have reached in the intact topology, each with the reason why it does not.
    std::vector<std::pair<Account, Cause>> missed;
    /// An alternate exchange takes the message in place of the missed queues.
    bool is_caught = false;
    /// The content reaches no queue here, but a federation link may carry it.
    bool may_be_federated = false;
    // The source and the hop are not set for a publisher's own publish.
    Leg source;
    std::optional<HopId> hop;
  };

  struct Plan {
    const core::VirtualHost* vhost = nullptr;
    std::vector<Promise> promises;
    Passage passage;
  };

  /// Fills in `passage`, and gives the exchanges and queues that the content is meant for. `from` is the queue that
  /// dead-letters or releases the content, if any.
  Paths::Spread retrace(Passage& passage, const core::Content& content, const core::Route& route,
                        const core::VirtualHost& vhost, const core::Queue* from);
  void published(const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void retrace_publish(Plan& plan, const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void owe_missed_routes(Ticket ticket, const Plan& plan, const core::Route& route);
  [[gnu::noinline]] void published_onward(const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void rerouted(const core::Observation& observation, Leg source);
  /// Records the hop of a labelled content. Returns whether the debt has moved on, if only to queues that were missed.
  bool take_hop(const core::Message& letter, const core::Route& route, const core::Queue* from);
  [[gnu::noinline]] void count_holds(const core::Observation& observation);
  void count_queued(const core::Message& message, std::int64_t copies) {
    queued_messages_ += copies;
    queued_bytes_ += copies * message.size;
    assert(queued_messages_ >= 0 && queued_bytes_ >= 0);
    if (copies > 0 && queued_messages_ > checked_up_to_) [[unlikely]] {
      check_backlog();
    }
  }
  [[gnu::noinline]] void check_backlog();
  void left(const core::Observation& observation, Leg leg);
  [[gnu::noinline]] void destroyed(const core::Observation& observation, Leg leg);
  [[nodiscard, gnu::noinline]] Cause cause_of(const core::Observation& observation) const;

  Ledger& ledger_;
  Accounts& accounts_;
  std::vector<Plan> plans_;
  /// By the label of the content.
  std::vector<Passage> passages_;
  /// By the label of the content; null unless a shovel publishes it.
  std::vector<const core::VirtualHost*> shovelled_to_;
  IntactTopology intact_;
  /// The queues that the scenario has a consumer for.
  std::set<Account> consumed_;
  const core::BrokerConfig& limits_;
  bool is_cluster_;
  /// What `take_hop` returned for the latest dead letter or delayed message.
  bool has_gone_on_ = false;
  Circumstance circumstance_;
  Time spares_parked_from_ = never;
  std::optional<Ticket> announced_;
  std::int64_t queued_messages_ = 0;
  std::int64_t queued_bytes_ = 0;
  std::int64_t checked_up_to_ = copies_between_checks;
};

}  // namespace brokersim
