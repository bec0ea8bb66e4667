#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/json.hpp"
#include "sim/scenario/scenario.hpp"

/// What an answer about imported traffic takes for granted, and has to say before anything else.
namespace brokersim {

/// A few short phrases, however many clients there are; none if the scenario leaves nothing to guess. What matters
/// only when something goes wrong is left out unless `with_faults`.
std::vector<std::string> rests_on(const Scenario& scenario, bool with_faults);
/// For the faults that the scenario has.
std::vector<std::string> rests_on(const Scenario& scenario);

/// Adds the phrases to a result as `rests_on`, if there are any.
void add_rests_on(Json& result, const std::vector<std::string>& phrases);
std::vector<std::string> rests_on_in(const Json& result);

/// The news as it is, or else marked as resting on assumed values, which a second line lists.
std::string with_reservation(const std::string& news, const std::vector<std::string>& phrases);

}  // namespace brokersim
