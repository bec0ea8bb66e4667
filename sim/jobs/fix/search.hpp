#pragma once

#include "sim/jobs/fix/examiner.hpp"

namespace brokersim::fix {

/// The best settings that were found, and how the system does without and with them.
// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library allocates as it destroys a value.
struct Repair {
  Standing before;
  Standing after;
  remedies::Patch settings;
  /// The settings that were offered and turned out not to be needed.
  remedies::Patch dropped;
  std::size_t examinations = 0;
  /// False if some settings were too many to drop one at a time, and were tried in groups.
  bool is_minimal = true;
  /// Why settings that were offered could not be used.
  std::vector<std::string> refusals;
};

Source patched(Source source, const remedies::Patch& settings);

/// Applies remedies until the examiner is content or has no new ones, and then drops those that are not needed.
Repair search(const Source& source, Examiner& examiner, const Progress& progress);

}  // namespace brokersim::fix
