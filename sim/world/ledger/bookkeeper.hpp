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
  /// The broker has its topology, and has not run.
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

  void observe(const core::Observation& observation);
  /// The publish that the broker is about to read, until it has.
  void announce(std::optional<Ticket> ticket) { announced_ = ticket; }
  /// The error of a channel, with the name of the announced message if there is one.
  [[nodiscard, gnu::noinline]] std::shared_ptr<const std::string> trigger_for(const std::string& error) const;
  /// A publish will never reach the broker. This releases its hold.
  [[gnu::noinline]] void drop_attempt(const core::Message& message, Cause cause);
  /// The queue's node fails. If it has mirrors, which are not simulated, the run cannot tell what it does meanwhile.
  void on_node_failure(const core::Queue& queue, Time until);

  /// From then on, a message whose time runs out in a queue without a consumer counts as parked there.
  void spare_parked_from(Time time) { spares_parked_from_ = time; }

  IntactTopology& intact_topology() { return intact_; }

  /// What all queues hold.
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
    /// The queues that it would have reached had nothing happened, each with the reason why it does not.
    std::vector<std::pair<Account, Cause>> missed;
    /// An alternate exchange stands in for those.
    bool is_caught = false;
    /// It reaches no queue here, but a federation link may carry it.
    bool may_be_federated = false;
    // Not for a publisher's own publish.
    Leg source;
    std::optional<HopId> hop;
  };

  struct Plan {
    const core::VirtualHost* vhost = nullptr;
    std::vector<Promise> promises;
    Passage passage;
  };

  /// `from` is the queue that dead-letters or releases the content, if one does. Gives all that it is meant for.
  Paths::Spread retrace(Passage& passage, const core::Content& content, const core::Route& route,
                        const core::VirtualHost& vhost, const core::Queue* from);
  void published(const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void retrace_publish(Plan& plan, const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void owe_missed_routes(Ticket ticket, const Plan& plan, const core::Route& route);
  [[gnu::noinline]] void published_onward(const core::Message& message, const core::Route& route);
  [[gnu::noinline]] void rerouted(const core::Observation& observation, Leg source);
  /// Enters the hop of a labelled content. Says whether the debt has gone on, if only to queues that it missed.
  bool take_hop(const core::Message& letter, const core::Route& route, const core::Queue* from);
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
  IntactTopology intact_;
  /// The queues that the scenario has a consumer for.
  std::set<Account> consumed_;
  bool has_mirrors_;
  /// Of the latest dead letter or delayed message.
  bool has_gone_on_ = false;
  Circumstance circumstance_;
  Time spares_parked_from_ = never;
  std::optional<Ticket> announced_;
  std::int64_t queued_messages_ = 0;
  std::int64_t queued_bytes_ = 0;
  std::int64_t checked_up_to_ = copies_between_checks;
};

}  // namespace brokersim
