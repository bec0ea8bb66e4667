#pragma once

#include <vector>

#include "sim/jobs/audit/rule.hpp"

/// Each check lists its own rules, for `brokersim keys audit-rules`.
namespace brokersim::audit {

struct ListedRule {
  const Rule* rule;
  /// In words, since many rules grade each finding by its circumstances.
  const char* severity;
  const char* finds;
};

using ListedRules = std::vector<ListedRule>;

ListedRules import_rules();
ListedRules dead_letter_rules();
ListedRules cycle_rules();
ListedRules queue_rules();
ListedRules spelling_rules();
ListedRules policy_rules();
ListedRules later_queue_rules();
ListedRules exchange_rules();
ListedRules shovel_rules();
ListedRules move_blocker_rules();
ListedRules move_setting_rules();

}  // namespace brokersim::audit
