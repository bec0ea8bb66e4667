#pragma once

#include "sim/world/ledger/paths.hpp"
#include "sim/world/ledger/record.hpp"

namespace brokersim {

/// Works out what became of one message from its debts.
///
/// A debt has as many chances as it had copies: one that is still in the queue, and each hop that one took. The best of
/// them counts, so a paid debt stays paid and a failed attempt that is made good leaves nothing behind. A hop is only
/// as good as the worst of its targets, so one branch never pays for another.
class Reckoning {
 public:
  struct Finding {
    /// `lost` stands for `failed` too, which is a matter of what the publisher knew.
    Fate fate = Fate::lost;
    /// The debt that decided it. Null if the copy only went back to where it had been, which then answers for it.
    const Debt* debt = nullptr;
    Whereabouts whereabouts{};
  };

  explicit Reckoning(const Paths& paths) : paths_(paths) {}

  /// The record must have a debt. What it finds is good until the next call.
  Finding reckon(const Record& record);
  /// What a debt of that record adds to the counts of its queue: a finding about itself, or none.
  [[nodiscard]] std::optional<Finding> own_finding(const Debt& debt) const;

 private:
  struct Case {
    enum class Stage : std::uint8_t { untouched, open, closed };
    Stage stage = Stage::untouched;
    /// Whether the message's fate depends on it.
    bool matters = false;
    Finding finding;
    /// The hop that the finding came from, if any.
    const Hop* hop = nullptr;
  };

  Case& case_of(const Debt& debt) { return cases_[static_cast<std::size_t>(&debt - record_->debts.begin())]; }
  Finding examine(const Debt& debt);
  Finding examine(const Hop& hop);
  /// Of a debt that the first publish opened. Null if other debts stand in for it.
  const Debt* examine_first(const Debt& debt);
  void note_that_it_matters(const Debt& debt);

  const Paths& paths_;
  const Record* record_ = nullptr;
  /// One for each debt.
  std::vector<Case> cases_;
};

}  // namespace brokersim
