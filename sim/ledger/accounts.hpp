#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/broker.hpp"
#include "sim/ledger/record.hpp"

namespace brokersim {

/// Gives each queue its account. A queue that is declared again keeps the one that it had.
class Accounts {
 public:
  /// Call it once the topology is installed, and before any `of`.
  void open(const core::Broker& broker);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  const std::string& name_of(const core::Queue& queue) { return names_[of(queue)]; }

  /// The queue that the account was opened for, which may be deleted.
  [[nodiscard]] const core::Queue& first_of(Account account) const { return *firsts_[account]; }
  Account of(const core::Queue& queue) {
    return queue.id() < by_id_.size() ? by_id_[queue.id()] : of_redeclared(queue);
  }

 private:
  [[gnu::noinline]] Account of_redeclared(const core::Queue& queue);

  std::vector<std::string> names_{"(unrouted)"};
  std::map<std::pair<const core::VirtualHost*, std::string>, Account> by_name_;
  std::vector<const core::Queue*> firsts_{nullptr};
  std::vector<Account> by_id_;
  std::map<const core::Queue*, Account> redeclared_;
};

}  // namespace brokersim
