#include "sim/jobs/script/script.hpp"

#include <iostream>

#include "sim/cli/command.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_script(const Invocation& invocation) {
  const Transcript transcript = play_script(invocation.files.front(), invocation.text_or_empty("broker-version"));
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
    print(to_text(versioned(std::move(result))));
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
          "echo 'steps:\n"
          "  - {op: queue.declare, queue: jobs, arguments: {x-max-length: 1, x-overflow: reject-publish}}\n"
          "  - {op: confirm.select}\n"
          "  - {op: basic.publish, routing_key: jobs, body: first}\n"
          "  - {op: basic.publish, routing_key: jobs, body: second}' > full-queue.yaml\n"
          "brokersim script full-queue.yaml",
          1,
          1,
          [](options::options_description_easy_init add) {
            add("broker-version", takes("X.Y"), "play it on this RabbitMQ version, whatever the script says");
          },
          execute_script,
          "FILE lists the steps, in YAML or JSON. They are played on a simulated broker that starts empty."};
}

}  // namespace brokersim::cli
