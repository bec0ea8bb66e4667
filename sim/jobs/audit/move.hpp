#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/scenario/queue_refusals.hpp"

namespace brokersim::audit {

/// A queue that gets another type, or whose broker gets another version.
struct MovedQueue {
  /// `refused_already` is a queue without a blocker, whose declaration is invalid before the move too.
  enum class Status : std::uint8_t { blocked, refused_already, changes, ready };

  const core::Queue* before = nullptr;
  /// The queue without what the broker would refuse.
  const core::Queue* after = nullptr;
  const Survey* survey = nullptr;
  std::vector<QueueRefusal> refusals;
  Status status = Status::ready;

  [[nodiscard]] bool changes_type() const { return before->type() != after->type(); }
};

const char* name_of(MovedQueue::Status status);

/// A file's topology in two brokers, before and after a change of queue types or of the version, and what differs.
class Move : Pinned {
 public:
  /// What the user asked for besides the changes that `after` has already.
  struct Aim {
    bool is_quorum = false;
    /// Names, which may have wildcards. Without any, the move is for all queues.
    std::vector<std::string> queues;
  };

  /// `after` need not be valid, and its `broker.version` names the new release. Throws InputError.
  Move(AuditedFile before, AuditedFile after, Aim aim);

  [[nodiscard]] const AuditedFile& before() const { return before_; }
  [[nodiscard]] const AuditedFile& after() const { return after_; }
  [[nodiscard]] const Aim& aim() const { return aim_; }
  [[nodiscard]] bool is_upgrade() const { return series_of(before_) < series_of(after_); }
  [[nodiscard]] const std::deque<Survey>& surveys() const { return new_broker_->surveys(); }
  [[nodiscard]] const std::vector<MovedQueue>& queues() const { return queues_; }
  /// Only what the move causes, with the blockers first.
  [[nodiscard]] Findings& findings() { return findings_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// The number of severe findings of a plain audit before the move.
  [[nodiscard]] std::size_t older_risks() const { return older_risks_; }

 private:
  using Name = std::pair<std::string, std::string>;

  void write_notes();
  void select();
  void convert(Topology::Queue& queue, const Topology::Queue* original);
  void pair_queues();
  void add_new_risks();
  void judge_queues();

  AuditedFile before_;
  AuditedFile after_;
  Aim aim_;
  std::set<Name> selected_;
  std::map<Name, std::vector<QueueRefusal>> refusals_;
  std::optional<IdleBroker> old_broker_;
  std::optional<IdleBroker> new_broker_;
  std::vector<MovedQueue> queues_;
  Findings findings_;
  std::size_t older_risks_ = 0;
};

/// The policy, or the operator policy, that applies to the queue; or null.
const core::Policy* policy_of(const core::Queue& queue, bool is_operator_policy);

/// Each check adds what a move blocks or changes.
void check_moved_declaration(const Move& move, const MovedQueue& queue, Findings& findings);
void check_moved_settings(const Move& move, const MovedQueue& queue, Findings& findings);
void check_moved_vhost(const Move& move, const Survey& survey, Findings& findings);

/// What an export cannot show and the move depends on, as sentences by their topic.
std::vector<std::pair<std::string, std::string>> checklist_of(const Move& move);

}  // namespace brokersim::audit
