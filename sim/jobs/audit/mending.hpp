#pragma once

#include "sim/jobs/audit/finding.hpp"
#include "sim/results/remedies/draft.hpp"

/// What a rule can have as its `mend`. Each adds the settings that end one finding, and knows nothing of any load.
namespace brokersim::audit::mending {

// For a finding about a queue.
void park_dead_letters(remedies::Draft& draft, const Finding& finding);
void route_dead_letters(remedies::Draft& draft, const Finding& finding);
void dead_letter_at_least_once(remedies::Draft& draft, const Finding& finding);
void remove_limits(remedies::Draft& draft, const Finding& finding);
void remove_expiry(remedies::Draft& draft, const Finding& finding);
void reject_publishes(remedies::Draft& draft, const Finding& finding);
void keep_queue(remedies::Draft& draft, const Finding& finding);
void state_type(remedies::Draft& draft, const Finding& finding);

// For a finding about an exchange.
/// Gives each queue that skips a policy those of its keys that it supports.
void restore_skipped_keys(remedies::Draft& draft, const Finding& finding);
void park_unrouted(remedies::Draft& draft, const Finding& finding);
void keep_exchange(remedies::Draft& draft, const Finding& finding);

// For a finding about a shovel.
void confirm_shovel(remedies::Draft& draft, const Finding& finding);
void keep_shovel_source(remedies::Draft& draft, const Finding& finding);
void reconnect_shovel(remedies::Draft& draft, const Finding& finding);

}  // namespace brokersim::audit::mending
