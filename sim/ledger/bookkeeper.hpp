#pragma once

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
  /// Opens the debts that a message has from the start.
  void produced(Ticket ticket, std::uint32_t kind) {
    for (const Promise& promise : plans_[kind].promises) {
      ledger_.owe(ticket, promise.account, Cause::never_routed, promise.is_indirect);
    }
  }

  void observe(const core::Observation& observation);

  /// What is happening to the broker or a connection, to name the cause of what the broker reports meanwhile.
  struct Circumstance {
    Cause abandoned = Cause::channel_error;
    bool power_failed = false;
  };

  void set_circumstance(Circumstance circumstance) { circumstance_ = circumstance; }

 private:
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
  void owe_missing_routes(Ticket ticket, const Plan& plan, const core::Route& route);
  void left(const core::Observation& observation, Account account);
  [[nodiscard]] Cause cause_of(const core::Observation& observation) const;

  Ledger& ledger_;
  Accounts& accounts_;
  std::vector<Plan> plans_;
  Circumstance circumstance_;
};

}  // namespace brokersim
