#include <gtest/gtest.h>

#include "sim/script/script.hpp"
#include "tests/support.hpp"

namespace brokersim::test {

TEST(Conformance, AnswersEveryRecordedCaseAsRabbitMqDid) {
  int played = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project_path("tests/conformance/cases"))) {
    if (file.path().extension() == ".json") {
      const Transcript transcript = play_script(file.path());
      EXPECT_TRUE(transcript.mismatches.empty()) << transcript.mismatches.front();
      ++played;
    }
  }
  EXPECT_GE(played, 316);
}

}  // namespace brokersim::test
