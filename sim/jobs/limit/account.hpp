#pragma once

#include "sim/jobs/limit/search.hpp"

namespace brokersim::limit {

/// An answer with its evidence and its words, as `limit --json` prints it.
Json account_of(const Trials& trials, const Answer& answer, bool seeks_highest);

/// The answer as a sentence, and on a second line what it assumes of imported traffic.
std::string headline_of(const Json& account);
/// Puts an account into text for a person.
std::string summarize(const Json& account);

/// Whether the account has a value that passes and nothing that contradicts it.
bool is_sound(const Json& account);

}  // namespace brokersim::limit
