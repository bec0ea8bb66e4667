#include "sim/script/script.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"
#include "sim/output/json.hpp"
#include "sim/output/text.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_script(const Invocation& invocation) {
  const Transcript transcript = play_script(invocation.files.front());
  if (invocation.has("json")) {
    Json steps = Json::array();
    for (const Transcript::Line& line : transcript.lines) {
      steps.push_back({{"frames", json_of({line.frames})}});
    }
    print(to_text(Json{{"steps", std::move(steps)}}));
  } else {
    print(printable(to_text(transcript)));
  }
  for (const std::string& mismatch : transcript.mismatches) {
    std::cerr << printable(mismatch) << "\n";
  }
  return transcript.mismatches.empty() ? success : breach;
}

}  // namespace

Command script_command() {
  return {
      "script", "FILE", "Play AMQP steps one by one and show the broker's answers", "brokersim script full-queue.yaml",
      1,        1,      [](options::options_description_easy_init /*add*/) {},      execute_script};
}

}  // namespace brokersim::cli
