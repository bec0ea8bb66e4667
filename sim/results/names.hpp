#pragma once

#include <array>

#include "sim/world/world.hpp"

/// What results call the values of the ledger's and the world's enums, in their order.
namespace brokersim {

inline constexpr std::array fate_names{"processed", "pending", "unmodelled", "failed", "lost"};
inline constexpr std::array pending_state_names{"", "parked", "moving", "stuck"};
inline constexpr std::array site_names{"publisher", "network", "queue", "consumer"};
inline constexpr std::array repeat_names{"redelivered", "published_again", "dead_lettered",
                                         "republished", "restored",        "handler_retry"};
inline constexpr std::array outcome_names{"drained", "time_limit", "stalled", "livelock"};

constexpr const char* name_of(Fate fate) { return fate_names.at(static_cast<std::size_t>(fate)); }
constexpr const char* name_of(PendingState state) { return pending_state_names.at(static_cast<std::size_t>(state)); }
constexpr const char* name_of(Site site) { return site_names.at(static_cast<std::size_t>(site)); }
constexpr const char* name_of(Repeat repeat) { return repeat_names.at(static_cast<std::size_t>(repeat)); }
constexpr const char* name_of(Outcome outcome) { return outcome_names.at(static_cast<std::size_t>(outcome)); }

}  // namespace brokersim
