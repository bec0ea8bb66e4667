#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "sim/ledger/accounts.hpp"
#include "sim/ledger/ledger.hpp"

namespace brokersim {

/// Enters what the broker reports into the ledger.
class Bookkeeper {
 public:
  Bookkeeper(Ledger& ledger, Accounts& accounts) : ledger_(ledger), accounts_(accounts) {}

  /// Records where this kind of message goes while the topology is whole, and which queues it must reach.
  void plan(std::uint32_t kind, core::VirtualHost& vhost, const core::Content& content,
            const std::vector<std::string>& must_reach);
  /// The same for what handlers publish onward. `first` stands for all contents with its address.
  void plan_onward(core::VirtualHost& vhost, const core::Content& first);
  void plan_like(const core::Content& content, const core::Content& first);
  /// Opens the debts that a message has from the start.
  void produced(Ticket ticket, std::uint32_t kind) {
    for (const Promise& promise : plans_[kind].promises) {
      ledger_.owe(ticket, promise.account, Cause::never_routed, promise.is_indirect);
    }
  }

  void observe(const core::Observation& observation);
  /// The publish that the broker is about to read. `origin` is the queue whose handler made it, or `unrouted`.
  void announce(Ticket ticket, Account origin) {
    announced_ = ticket;
    origin_ = origin;
  }
  void announce_end() {
    announced_.reset();
    origin_ = unrouted;
  }
  /// The error of a channel, with the name of the announced message if there is one.
  [[nodiscard, gnu::noinline]] std::shared_ptr<const std::string> trigger_for(const std::string& error) const;
  /// A publish will never reach the broker. This releases its hold.
  [[gnu::noinline]] void drop_attempt(Ticket ticket, Account origin, Cause cause);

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

  struct Plan {
    std::uint64_t topology_version = 0;
    bool caught_by_alternate = false;
    std::vector<const core::Queue*> queues;
    std::vector<Promise> promises;
  };

  void published(Ticket ticket, const core::Route& route);
  [[gnu::noinline]] void published_onward(const core::Message& message, const core::Route& route);
  void count_queued(const core::Message& message, std::int64_t copies) {
    queued_messages_ += copies;
    queued_bytes_ += copies * message.size;
    if (copies > 0 && queued_messages_ > checked_up_to_) [[unlikely]] {
      check_backlog();
    }
  }
  [[gnu::noinline]] void check_backlog();
  static Plan plan_of(const core::Route& route);
  [[gnu::noinline]] void owe_missing_routes(Ticket ticket, const Plan& plan, const core::Route& route);
  void left(const core::Observation& observation, Account account);
  [[nodiscard, gnu::noinline]] Cause cause_of(const core::Observation& observation) const;

  Ledger& ledger_;
  Accounts& accounts_;
  std::vector<Plan> plans_;
  std::unordered_map<const core::Content*, Plan> onward_plans_;
  Circumstance circumstance_;
  std::optional<Ticket> announced_;
  Account origin_ = unrouted;
  std::int64_t queued_messages_ = 0;
  std::int64_t queued_bytes_ = 0;
  std::int64_t checked_up_to_ = copies_between_checks;
};

}  // namespace brokersim
