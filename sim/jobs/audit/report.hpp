#pragma once

#include <string>
#include <vector>

#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/move.hpp"

namespace brokersim::audit {

struct Report {
  const AuditedFile& file;
  const Findings& findings;
  /// Ids in the baseline that match no finding.
  std::vector<std::string> stale;
  const Move* move = nullptr;

  [[nodiscard]] bool is_only_a_move() const { return move != nullptr && &findings == &move->findings(); }
};

/// The findings are grouped by severity and rule. Unless `lists_all`, only the first few of a group are spelt out.
std::string text_of(const Report& report, bool lists_all);
std::string json_text_of(const Report& report);

/// The blockers, the silent changes, the queues and the checklist. `lists_notes` is false after a plain audit.
std::string text_of(const Move& move, bool lists_notes, bool lists_all);
/// The items with commas between them, folded before the right margin.
std::string folded(const std::string& opening, const std::vector<std::string>& items);

}  // namespace brokersim::audit
