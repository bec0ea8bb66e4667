#pragma once

#include "sim/jobs/test/subject.hpp"

namespace brokersim::test {

struct Ending {
  Outcome outcome;
  std::vector<World::Wait> waits{};
};

/// How the run ends, if it ends now. Every program must have connected.
std::optional<Ending> ending_of(const std::deque<Subject>& subjects, World& world);

}  // namespace brokersim::test
