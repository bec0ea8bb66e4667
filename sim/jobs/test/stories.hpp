#pragma once

#include "sim/jobs/explain/biographer.hpp"
#include "sim/jobs/test/subject.hpp"

namespace brokersim::test {

/// Adds the stories of the `wanted` messages and of the result's examples. Returns the calls in the first story.
std::vector<CodeLine> add_stories(Json& result, const Subject::Shared& shared, const Biographer& biographer,
                                  std::vector<std::string> wanted);

/// A story as text, with the lines of the user's code that it has.
std::string tell_with_code(const Json& story);

}  // namespace brokersim::test
