#include "sim/jobs/script/script.hpp"

#include <fmt/format.h>

#include "sim/formats/input/keys.hpp"
#include "sim/jobs/script/frames.hpp"
#include "sim/jobs/script/session.hpp"
#include "sim/scenario/release.hpp"

namespace brokersim {

Transcript play_script(const std::filesystem::path& path, const std::string& release) {
  return play_script(read_document(path), release);
}

Transcript play_script(const DocumentNode& script, const std::string& release) {
  constexpr std::size_t most_steps = 100'000;
  Transcript transcript;
  std::string version;
  bool permits_transient_queues = false;
  std::vector<Step> steps;
  const auto read_steps = [&](const DocumentNode& list) {
    check_length(list, most_steps);
    steps.reserve(list.items.size());
    for (const DocumentNode& item : items_of(list)) {
      steps.push_back(read_step(item));
    }
  };
  if (script.find("steps") == nullptr && script.find("queues") != nullptr) {
    throw script.error("this is a scenario or an export, not a script with `steps`. Try `brokersim run` or `audit`");
  }
  read_keys(script, {key("name", transcript.name, formats::text(), unset),
                     key("description", transcript.description, formats::text(), unset),
                     key("version", version, release_format(), unset),
                     key("permit_transient_queues", permits_transient_queues, formats::flag(), unset),
                     {"steps", {}, required, {}, read_steps}});

  const Release chosen(release.empty() ? version : release);
  transcript.note = chosen.note();
  core::BrokerConfig limits = chosen.limits();
  limits.permits_transient_queues |= permits_transient_queues;
  Session session(limits);
  transcript.lines.reserve(steps.size());
  for (Step& step : steps) {
    core::List frames = session.perform(step);
    if (const auto difference = step.expected ? first_difference(*step.expected, frames) : std::nullopt) {
      transcript.mismatches.emplace_back(
          InputError(step.where, fmt::format("step {}: {}", transcript.lines.size() + 1, *difference)).what());
    }
    transcript.lines.push_back({std::move(step.fields), std::move(frames)});
  }
  return transcript;
}

std::string to_text(const Transcript& transcript) {
  std::string text;
  for (const std::string& heading : {transcript.name, transcript.description, transcript.note}) {
    text += heading.empty() ? "" : heading + "\n";
  }
  text += text.empty() ? "" : "\n";
  std::size_t number = 0;
  for (const Transcript::Line& line : transcript.lines) {
    text += fmt::format("{:>3}  {}\n", ++number, describe(line.step, "op"));
    for (const core::Value& frame : line.frames) {
      text += fmt::format("       <- {}\n", describe(*frame.as<core::Table>(), "method"));
    }
  }
  return text;
}

}  // namespace brokersim
