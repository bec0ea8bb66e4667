#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/broker.hpp"
#include "sim/world/ledger/ledger.hpp"

namespace brokersim {

/// Gives each queue its account in the ledger. A queue that is declared again keeps its account.
class Accounts {
 public:
  explicit Accounts(Ledger& ledger) : ledger_(ledger) {}

  /// Opens an account for each queue that has none, in the order in which they were declared.
  void open(const core::Broker& broker);

  [[nodiscard]] const std::vector<std::string>& names() const { return ledger_.names().queues; }
  const std::string& name_of(const core::Queue& queue) {
    const Account account = of(queue);
    return names()[account];
  }
  /// The queue that the account was opened for, which may be deleted.
  [[nodiscard]] const core::Queue& first_of(Account account) const { return *firsts_[account]; }

  /// The queue must have had its account opened. Like `first_of`, but gives the live queue if there is one.
  [[nodiscard]] const core::Queue& called(const core::VirtualHost& vhost, const std::string& name) const {
    const core::Queue* live = vhost.find_queue(name);
    return live != nullptr ? *live : first_of(by_name_.at({vhost.name(), name}));
  }

  /// Opens the queue's account if need be.
  Account of(const core::Queue& queue) {
    return queue.id() < by_id_.size() && by_id_[queue.id()] != unrouted ? by_id_[queue.id()] : of_unknown(queue);
  }
  /// Finds the account by name, for a queue of another broker with the same topology, whose id means nothing here.
  [[nodiscard]] Account of_namesake(const core::Queue& queue) const {
    return by_name_.at({queue.vhost().name(), queue.name()});
  }

 private:
  [[gnu::noinline]] Account of_unknown(const core::Queue& queue);

  Ledger& ledger_;
  /// The keys are the names of the vhost and the queue, which the first queue of each account keeps alive.
  std::map<std::pair<std::string_view, std::string_view>, Account> by_name_;
  std::vector<const core::Queue*> firsts_{nullptr};
  std::vector<Account> by_id_;
};

}  // namespace brokersim
