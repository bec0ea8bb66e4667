#include <gtest/gtest.h>

#include "sim/jobs/script/script.hpp"
#include "tests/support.hpp"

namespace brokersim::test {

namespace {

/// Returns how many it played.
int play_recordings(const std::string& folder) {
  int played = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(project_path("tests/conformance/" + folder))) {
    if (file.path().extension() == ".json") {
      const Transcript transcript = play_script(file.path());
      EXPECT_TRUE(transcript.mismatches.empty()) << transcript.mismatches.front();
      ++played;
    }
  }
  return played;
}

}  // namespace

TEST(Conformance, AnswersEveryRecordedCaseAsRabbitMqDid) { EXPECT_GE(play_recordings("cases"), 316); }

TEST(Conformance, AnswersAsVersion313Did) { EXPECT_GE(play_recordings("versions/3.13"), 36); }

TEST(Conformance, AnswersAsVersion43Did) { EXPECT_GE(play_recordings("versions/4.3"), 36); }

}  // namespace brokersim::test
