#include "sim/jobs/test/stories.hpp"

#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/jobs/explain/explain.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim::test {

std::vector<CodeLine> add_stories(Json& result, const Subject::Shared& shared, const Biographer& biographer,
                                  std::vector<std::string> wanted) {
  Ledger& ledger = shared.world.cluster().ledger();
  std::map<std::string, std::string> marks;
  for (const auto& [ticket, id] : shared.identities.marks) {
    marks[ledger.name_of(ticket)] = id;
  }
  std::map<std::string, std::vector<CodeLine>> code;
  for (const auto& [ticket, lines] : shared.code) {
    code[ledger.name_of(ticket)] = lines;
  }
  for (Json& cause : result["causes"]) {
    if (marks.contains(cause["example"])) {
      cause["example_id"] = marks.at(cause["example"]);
    }
  }
  for (const std::string& example : examples_in(result)) {
    wanted.push_back(example);
  }
  Json stories = Json::array();
  for (const std::string& message : wanted) {
    const std::size_t told = stories.size();
    for (const auto& [key, life] : biographer.lives()) {
      const std::string name = life.ending() ? ledger.name_of(life.ending()->facts.kind, key.number) : "";
      if (name.empty() || (name != message && !(marks.contains(name) && marks.at(name) == message))) {
        continue;
      }
      Json story = describe_story(shared.world, life);
      if (marks.contains(name)) {
        story["id"] = marks.at(name);
      }
      for (const CodeLine& line : code[name]) {
        story["code"].push_back(object_of({{"program", line.program},
                                           {"call", line.is_publish ? "published" : "acknowledged"},
                                           {"line", line.place}}));
      }
      stories.push_back(std::move(story));
    }
    if (stories.size() == told) {
      result["notes"].push_back("There was no message '" + message + "' to explain.");
    }
  }
  const std::string first = stories.empty() ? "" : stories.front()["message"];
  append(result, "stories", std::move(stories));
  return code[first];
}

std::string tell_with_code(const Json& story) {
  using summary::word;
  std::vector<std::string> lines;
  for (const Json& call : with_escaped_text(story.value("code", Json::array()))) {
    lines.push_back(fmt::format("'{}' {} it at {}", word(call["program"]), word(call["call"]), word(call["line"])));
  }
  return tell(story) + summary::section("In your code", lines);
}

}  // namespace brokersim::test
