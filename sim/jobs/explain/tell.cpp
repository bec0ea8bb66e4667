// A story as text.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/explain/explain.hpp"

namespace brokersim {
namespace {

std::string field(const Json& object, const char* key) {
  return object[key].is_null() ? "" : object[key].get<std::string>();
}

std::string fate_with_detail(const Json& debt_fate) {
  const std::string detail = field(debt_fate, "cause") + field(debt_fate, "motion");
  return field(debt_fate, "fate") + (detail.empty() ? "" : " (" + detail + ")");
}

std::string step_lines(const Json& story) {
  const auto time_of = [](const Json& step) { return fmt::format("{:.6f} s", step["seconds"].get<double>()); };
  const std::size_t width = time_of(story["steps"].back()).size();
  std::string text;
  for (const Json& step : story["steps"]) {
    text += fmt::format("  {:>{}}  {}\n", time_of(step), width, field(step, "text"));
  }
  if (story["queues_left_out"] != 0) {
    text += fmt::format("  Its steps in {} more queues are left out.\n", story["queues_left_out"].get<std::size_t>());
  }
  return text;
}

std::string fate_lines(const Json& story) {
  std::string text = fmt::format("\nFate: {}\n", fate_with_detail(story));
  if (!story["left_at_seconds"].is_null()) {
    text += fmt::format("  the run ended at {:.3f} s\n", story["left_at_seconds"].get<double>());
  }
  text += "  why: " + field(story, "why") + "\n";
  if (!story["trigger"].is_null()) {
    text += "  trigger: " + field(story, "trigger") + "\n";
  }
  if (story["fate"] == "lost") {
    text += story["confirmed"] == true ? "  the publisher had a confirm for it\n"
                                       : "  the publisher had no confirm for it\n";
  }
  return text + (story["changed_by"].is_null() ? "" : "  changed by: " + field(story, "changed_by") + "\n");
}

std::string queue_lines(const Json& story) {
  constexpr std::size_t most_queues = 12;
  std::vector<Json> queues(story["queues"].begin(), story["queues"].end());
  if (queues.size() == 1) {
    return "";
  }
  if (queues.size() > most_queues) {
    std::stable_partition(queues.begin(), queues.end(), [](const Json& queue) { return queue["fate"] != "processed"; });
    std::stable_partition(queues.begin(), queues.end(),
                          [&](const Json& queue) { return queue["fate"] == story["fate"]; });
  }
  std::vector<std::vector<std::string>> rows;
  for (std::size_t index = 0; index < std::min(queues.size(), most_queues); ++index) {
    rows.push_back({field(queues[index], "queue"), fate_with_detail(queues[index]), field(queues[index], "why")});
  }
  return "\nFor each queue\n" + table(rows, 3) +
         (queues.size() > rows.size() ? fmt::format("  and {} more; --json lists all\n", queues.size() - rows.size())
                                      : "");
}

std::string duplicate_lines(const Json& story) {
  std::string text;
  for (const Json& duplicate : story["duplicates"]) {
    text += fmt::format("  {} in '{}' ({}): {}\n    changed by: {}\n", grouped(duplicate["count"].get<std::uint64_t>()),
                        field(duplicate, "queue"), field(duplicate, "cause"), field(duplicate, "why"),
                        field(duplicate, "changed_by"));
  }
  return text.empty() ? "" : "\nDuplicates\n" + text;
}

}  // namespace

std::string tell(const Json& document) {
  const Json story = with_escaped_text(document);
  return fmt::format("{}{} in {}, seed {}: {}\n\n", field(story, "message"),
                     story.contains("id") ? " (" + field(story, "id") + ")" : "", field(story, "name"),
                     story["seed"].dump(), fate_with_detail(story)) +
         step_lines(story) + fate_lines(story) + queue_lines(story) + duplicate_lines(story);
}

}  // namespace brokersim
