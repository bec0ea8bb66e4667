#pragma once

#include <string>
#include <vector>

#include "sim/jobs/audit/audited_file.hpp"
#include "sim/jobs/audit/finding.hpp"

namespace brokersim::audit {

struct Report {
  const AuditedFile& file;
  const Findings& findings;
  /// Ids in the baseline that match no finding.
  std::vector<std::string> stale;
};

/// The findings are grouped by severity and rule. Unless `lists_all`, only the first few of a group are spelt out.
std::string text_of(const Report& report, bool lists_all);
std::string json_text_of(const Report& report);

}  // namespace brokersim::audit
