#pragma once

#include <map>
#include <set>
#include <vector>

#include "sim/results/reach.hpp"

namespace brokersim::hunt {

/// A part of a system that can run by itself: some publishers, some queues, and the consumers of those queues.
struct Slice {
  /// The publishers' indexes in the scenario.
  std::set<std::size_t> publishers;
  /// The queues that the slice is about.
  std::set<Account> focus;
  /// The queues of the focus, and the bystanders without which a message would have nowhere to go.
  std::set<Account> queues;

  auto operator<=>(const Slice&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
};

/// A scenario with its routes worked out, from which slices are cut.
class System : Pinned {
 public:
  explicit System(Scenario scenario);

  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  [[nodiscard]] const Reach& reach(std::size_t publisher) const { return reaches_[publisher]; }
  [[nodiscard]] const std::string& name_of(Account account) const { return accounts_[account].name; }
  /// The queue as it is before any run.
  [[nodiscard]] const core::Queue& queue(Account account) const { return *accounts_[account].queue; }
  /// Gives the consumers' indexes in the scenario.
  [[nodiscard]] const std::vector<std::size_t>& consumers_of(Account account) const {
    return accounts_[account].consumers;
  }
  /// The queues that share a consumer with this one, itself included if it has any.
  [[nodiscard]] std::set<Account> siblings_of(Account account) const;
  [[nodiscard]] std::vector<std::string> consumer_names(const std::set<Account>& queues) const;
  /// Null if there is no such exchange.
  [[nodiscard]] const core::Exchange* find_exchange(const std::string& vhost, const std::string& name) const;
  /// The client whose settings apply to the connection that `client` uses.
  [[nodiscard]] const ClientSpec& owner_of_connection(const ClientSpec& client) const;

  /// Every publisher and every queue.
  [[nodiscard]] Slice whole() const;
  /// These publishers, with all that they can reach.
  [[nodiscard]] Slice reach_of(const std::set<std::size_t>& publishers) const;
  /// These publishers and queues, with as few bystanders as will do.
  [[nodiscard]] Slice around(std::set<std::size_t> publishers, std::set<Account> focus) const;
  /// If the route starts at the publisher or in `queues`, makes sure that `queues` has one of its targets. Returns
  /// whether any queue was added.
  static bool close_under(const Reach::Route& route, std::set<Account>& queues);

  /// The slice's scenario has no faults, and no expectations about what the slice leaves out.
  [[nodiscard]] Scenario scenario_of(const Slice& slice) const;

 private:
  struct Place {
    std::string name;
    const core::Queue* queue = nullptr;
    std::vector<std::size_t> consumers;
  };

  /// A vhost and a name in it.
  using Address = std::pair<std::string, std::string>;

  /// Adds the other queues of their consumers, which cannot run without them. Returns whether there were any.
  bool add_siblings(std::set<Account>& queues) const;
  [[nodiscard]] std::set<Address> exchanges_of(const Slice& slice) const;
  void add_topology(const Slice& slice, Topology& topology) const;
  void add_clients(const Slice& slice, Scenario& part) const;

  Scenario scenario_;
  /// The scenario without clients, topology and faults, which is the start of each slice's scenario.
  Scenario frame_;
  Engine engine_;
  Ledger ledger_{engine_};
  Cluster cluster_;
  std::vector<Reach> reaches_;
  std::vector<Place> accounts_;
  /// By the index of the consumer.
  std::vector<std::vector<Account>> consumed_;
  std::map<std::string, const core::VirtualHost*> vhosts_;
  std::map<std::string, const ClientSpec*> connections_;
  // Indexes into the topology's lists. Bindings are filed under their destination.
  std::map<Address, std::size_t> queues_;
  std::map<Address, std::size_t> exchanges_;
  std::multimap<Address, std::size_t> bindings_;
};

/// Removes the expectations that name a client, a queue or a class that the scenario does not have.
void drop_foreign_expectations(Scenario& scenario);

}  // namespace brokersim::hunt
