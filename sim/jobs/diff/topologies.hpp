#pragma once

#include <map>
#include <set>

#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/diff/route_search.hpp"

namespace brokersim::diff {

/// The qualified names of the queues that messages can get to, where all clients are known.
using QueuesInUse = std::optional<std::set<std::string>>;

/// One virtual host, before and after the change.
struct Vhost : Pinned {
  Vhost(Both<const Survey*> both, const QueuesInUse& queues_in_use);

  [[nodiscard]] const std::string& name() const { return surveys.before->vhost().name(); }
  /// Null if that side has no such queue.
  [[nodiscard]] const core::Queue* queue(bool is_after, const std::string& name) const;
  /// Whether the file still declares the queue. Bindings that are left behind pass for those of an exclusive one.
  [[nodiscard]] bool keeps(const std::string& name) const;
  /// The queues that exist on both sides, and are in use.
  [[nodiscard]] std::vector<Both<const core::Queue*>> kept_queues() const;
  /// Where the file declares it after the change.
  [[nodiscard]] Location place_of_queue(const std::string& name) const;
  [[nodiscard]] Location place_of_exchange(const std::string& name) const;
  /// The policy that gives the queue this key after the change, unless an argument has changed too; or else the queue.
  [[nodiscard]] Location place_of_setting(Both<const core::Queue*> queue, const std::string& key) const;
  /// An experiment on one side, whose message goes to this queue alone, by its name.
  [[nodiscard]] audit::Experiment publish_to(bool is_after, const std::string& queue) const;

  Both<const Survey*> surveys;
  const QueuesInUse& in_use;
  RouteSearch routes;
  Both<std::map<std::string, const Topology::Exchange*>> exchanges;
  /// Those after the change, by their labels.
  std::map<std::string, Location> policies;
  /// By their source and destination.
  std::map<std::pair<std::string, std::string>, Location> new_bindings;
};

/// Two topologies, each in a broker of its own. The planners of regressions point into it.
class Topologies : Pinned {
 public:
  /// Throws InputError.
  Topologies(Both<audit::AuditedFile> files, QueuesInUse in_use);

  void compare(Changes& changes);
  /// The files with each new tie of policies decided the other way, as a real broker may; nothing without such a tie.
  /// It needs `compare` to have run.
  [[nodiscard]] std::optional<Both<audit::AuditedFile>> with_ties_reversed() const;

  [[nodiscard]] const Both<audit::AuditedFile>& files() const { return files_; }
  /// Both sides have every vhost that either has.
  [[nodiscard]] Vhost& vhost(const std::string& name) { return vhosts_.at(name); }

 private:
  bool has_only_policies_;
  Both<audit::AuditedFile> files_;
  QueuesInUse in_use_;
  Both<audit::IdleBroker> brokers_;
  std::map<std::string, Vhost> vhosts_;
  Both<audit::Findings> findings_;
};

/// Each check adds what got worse.
void compare_routes(Vhost& vhost, Changes& changes);
void compare_queues(const Vhost& vhost, Changes& changes);
void compare_declarations(const Vhost& vhost, Changes& changes);
void compare_shovels(Topologies& topologies, Changes& changes);
/// Adds what differs in the objects that have no regression.
void list_differences(const Both<audit::AuditedFile>& files, const std::map<std::string, Vhost>& vhosts,
                      Changes& changes);

/// The settings that are in effect, as text by their policy keys.
std::map<std::string, std::string> texts_of(const core::QueueSettings& settings);
/// Gives `the key 'a.b'`, with the headers if there are any.
std::string describe(const Probe& message);
/// Adds a consumer of the queue, and expects it to finish all messages.
void read_all(audit::Experiment& plan, const core::Queue& queue, const std::string& settings = "prefetch: 100");

}  // namespace brokersim::diff
