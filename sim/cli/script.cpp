#include "sim/script/script.hpp"

#include <boost/program_options/value_semantic.hpp>
#include <iostream>

#include "sim/cli/command.hpp"
#include "sim/output/json.hpp"
#include "sim/output/json_object.hpp"
#include "sim/output/text.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_script(const Invocation& invocation) {
  const Transcript transcript =
      play_script(invocation.files.front(), invocation.has("broker-version") ? invocation.text("broker-version") : "");
  if (invocation.has("json")) {
    Json steps = Json::array();
    for (const Transcript::Line& line : transcript.lines) {
      Json frames = Json::array();
      for (const core::Value& frame : line.frames) {
        frames.push_back(json_of(frame));
      }
      steps.push_back(object_of({{"frames", std::move(frames)}}));
    }
    Json result = object_of({{"steps", std::move(steps)}});
    if (!transcript.note.empty()) {
      append(result, "notes", Json::array({transcript.note}));
    }
    print(to_text(result));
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
  return {"script",
          "FILE",
          "Play AMQP steps one by one and show the broker's answers",
          "brokersim script full-queue.yaml",
          1,
          1,
          [](options::options_description_easy_init add) {
            add("broker-version", options::value<std::string>()->value_name("X.Y"),
                "play it on this RabbitMQ version, whatever the script says");
          },
          execute_script};
}

}  // namespace brokersim::cli
