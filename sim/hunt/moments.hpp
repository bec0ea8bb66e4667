#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "sim/ledger/trace.hpp"
#include "sim/scenario/fault_spec.hpp"

namespace brokersim::hunt {

/// When, in a run, messages are between two steps: sent but not confirmed, acknowledged but not processed,
/// dead-lettered but not stored. It keeps a sample of each kind of gap at each queue, so that a short or a rare one is
/// aimed at as often as the rest.
class Moments final : public TraceSink {
 public:
  void begin(const TraceNames& names) override;
  void write(const TraceRow& row) override;

  /// Inside a gap, of a kind that concerns this victim if there is one.
  [[nodiscard]] Time pick(Victim victim, Dice dice) const;
  /// Those that any message reached.
  [[nodiscard]] std::set<std::string> queues() const;

 private:
  struct Gaps {
    std::uint64_t seen = 0;
    bool concerns_consumer = false;
    std::vector<std::pair<Time, Time>> sample;
  };

  /// The latest row of each message, in a table whose size does not grow with the run. A collision loses a gap.
  std::vector<TraceRow> latest_;
  std::map<std::tuple<Event, Event, std::int32_t>, Gaps> gaps_;
  std::set<std::int32_t> reached_;
  std::vector<std::string> queue_names_;
};

}  // namespace brokersim::hunt
