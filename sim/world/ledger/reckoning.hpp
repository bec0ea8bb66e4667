#pragma once

#include "sim/world/ledger/paths.hpp"
#include "sim/world/ledger/record.hpp"

namespace brokersim {

/// Works out what became of one message from its debts.
///
/// A debt can be paid by a copy that is still in the queue, or through any hop that a copy took. The best of these
/// outcomes counts, so a paid debt stays paid and a failed attempt that is made good leaves nothing behind. A hop is
/// only as good as the worst of its targets, so one branch never pays for another.
class Reckoning {
 public:
  struct Finding {
    /// `lost` stands for `failed` too, since they differ only in what the publisher knew.
    Fate fate = Fate::lost;
    /// The debt that decided the fate. Null if the copy only went back to an earlier leg, whose debt then decides.
    const Debt* debt = nullptr;
    Whereabouts whereabouts{};
  };

  explicit Reckoning(const Paths& paths) : paths_(paths) {}

  /// The record must have a debt. The finding is valid until the next call.
  Finding reckon(const Record& record);
  /// What a debt of the last reckoned record adds to its queue's counts: a finding about that debt, or nothing.
  [[nodiscard]] std::optional<Finding> own_finding(const Debt& debt) const;

 private:
  struct Case {
    enum class Stage : std::uint8_t { untouched, open, closed };
    Stage stage = Stage::untouched;
    /// Whether the message's fate depends on this debt.
    bool matters = false;
    Finding finding;
    /// The hop that the finding came from, if any.
    const Hop* hop = nullptr;
  };

  Case& case_of(const Debt& debt) { return cases_[static_cast<std::size_t>(&debt - record_->debts.begin())]; }
  Finding examine(const Debt& debt);
  Finding examine(const Hop& hop);
  /// Examines a debt that the first publish opened. Gives the debt that decides its fate, or null if an alternate
  /// exchange caught the message.
  const Debt* examine_first(const Debt& debt);
  void note_that_it_matters(const Debt& debt);

  const Paths& paths_;
  const Record* record_ = nullptr;
  /// There is one case for each debt.
  std::vector<Case> cases_;
};

}  // namespace brokersim
