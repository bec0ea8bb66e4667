// Writes the random scenarios of the property test as files: invent DIRECTORY COUNT
#include <fstream>

#include "tests/sim/scenario_inventor.hpp"

int main(int /*count*/, char** arguments) {
  for (std::uint64_t seed = 1; seed <= std::stoull(arguments[2]); ++seed) {
    std::ofstream(std::string(arguments[1]) + "/" + std::to_string(seed) + ".yaml")
        << brokersim::test::ScenarioInventor(seed).invent();
  }
}
