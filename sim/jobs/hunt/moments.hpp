#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "sim/scenario/fault_spec.hpp"
#include "sim/world/ledger/trace.hpp"

namespace brokersim::hunt {

/// When, in a run, messages are between two steps: sent but not confirmed, acknowledged but not processed,
/// dead-lettered but not stored. A sample is kept of each kind of gap at each queue, so that a short or rare gap is
/// aimed at as often as the rest.
class Moments final : public TraceSink {
 public:
  /// What happens in the `bystanders` queues is ignored.
  explicit Moments(std::set<std::string> bystanders = {}) : bystanders_(std::move(bystanders)) {}

  void begin(const TraceNames& names) override;
  void write(const TraceRow& row) override;
  /// Call this after the run, and before any query.
  void end();

  /// The number of kinds of gap that concern this victim, or of all kinds if none does.
  [[nodiscard]] std::size_t kinds_for(Victim victim) const { return concerning(victim).size(); }
  /// The start and the end of a gap of one of those kinds. `kind` wraps around.
  [[nodiscard]] std::pair<Time, Time> gap(Victim victim, std::uint64_t kind, Dice dice) const;
  /// Picks a moment inside such a gap.
  [[nodiscard]] Time pick(Victim victim, std::uint64_t kind, Dice dice) const;
  [[nodiscard]] Time pick(Victim victim, Dice dice) const { return pick(victim, dice.with("kind").bits(), dice); }
  /// The start of the stretch of this length in which the most messages are produced.
  [[nodiscard]] Time busiest(Time length) const;
  /// When the last message was produced.
  [[nodiscard]] Time end_of_load() const { return productions_.empty() ? 0 : productions_.back(); }
  /// The queues that any message reached.
  [[nodiscard]] const std::set<std::string>& queues() const { return queues_; }
  /// A measure of what the run cost.
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

 private:
  struct Gaps {
    std::uint64_t seen = 0;
    bool concerns_consumer = false;
    std::vector<std::pair<Time, Time>> sample;
  };

  [[nodiscard]] const std::vector<const Gaps*>& concerning(Victim victim) const;

  std::set<std::string> bystanders_;
  std::vector<std::string> queue_names_;
  /// Both are indexed by queue.
  std::vector<bool> is_watched_;
  std::vector<bool> is_reached_;
  /// The latest row of each message, in a table whose size does not grow with the run. A collision loses a gap.
  std::vector<TraceRow> latest_;
  std::map<std::tuple<Event, Event, std::int32_t>, Gaps> gaps_;
  std::vector<const Gaps*> all_;
  std::vector<const Gaps*> of_consumers_;
  std::vector<const Gaps*> of_publishers_;
  std::vector<Time> productions_;
  std::set<std::string> queues_;
  std::uint64_t rows_ = 0;
};

}  // namespace brokersim::hunt
