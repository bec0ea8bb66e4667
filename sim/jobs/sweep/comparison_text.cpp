#include "sim/jobs/sweep/comparison_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/formats/output/json.hpp"
#include "sim/jobs/sweep/tables.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim {
namespace {

Contender contender_of_run(const Json& run) {
  const Json& result = run["result"];
  Contender contender{
      .label = "'" + summary::word(run["label"]) + "'", .lost = result["messages"]["lost"], .score = run["throughput"]};
  const std::string harm = summary::counts_of(result["messages"], {"lost", "failed", "stuck", "unmodelled"});
  if (run.contains("status")) {
    contender.take_standing(run);
  } else if (!harm.empty() || result["expect"]["passed"] == false) {
    contender.add_stored(Status::fail, harm.empty() ? "`expect` was not met" : harm);
    if (const Json& causes = result["causes"]; !causes.empty()) {
      contender.problems[0].update(
          {{"meaning", summary::word(causes[0]["cause"]) + ", " + summary::word(causes[0]["meaning"])},
           {"prevented_by", causes[0]["prevented_by"]}});
    }
  }
  return contender;
}

/// The counts that some run has, beside those that are always of interest.
std::vector<std::string> shown_counts(const Json& runs) {
  std::vector<std::string> counts{"produced", "lost", "failed", "stuck", "unmodelled", "pending", "duplicates"};
  std::erase_if(counts, [&](const std::string& key) {
    return key != "lost" && key != "duplicates" &&
           std::all_of(runs.begin(), runs.end(), [&](const Json& run) { return run["result"]["messages"][key] == 0; });
  });
  return counts;
}

Findings findings_of_one_seed(const Json& comparison, const std::string& noun) {
  const Json& runs = comparison["runs"];
  std::vector<Contender> contenders;
  std::transform(runs.begin(), runs.end(), std::back_inserter(contenders), contender_of_run);
  const Json cell = comparison.value(Json::json_pointer("/recommendation/cell"), Json());
  Findings findings = findings_of(comparison, contenders,
                                  cell.is_null() ? std::nullopt : std::optional(cell.get<std::size_t>()), noun, 1);

  const bool counts_from_due = runs[0].contains("publish_latency_ms");
  const std::vector<std::string> counts = shown_counts(runs);
  findings.rows = {{"", "msg/s", "confirmed p50 ms", "p99 ms", "processed p99 ms"}};
  findings.rows[0].insert(findings.rows[0].end(), counts.begin(), counts.end());
  findings.rows[0].emplace_back("verdict");
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Json& run = runs[index];
    const Json& confirmed = run[counts_from_due ? "publish_latency_ms" : "confirm_latency_ms"];
    std::vector<std::string> row{run["label"], summary::number(run["throughput"]), summary::number(confirmed["p50"]),
                                 summary::number(confirmed["p99"]),
                                 summary::number(run.value(Json::json_pointer("/latency_ms/p99"), Json()))};
    for (const std::string& key : counts) {
      row.push_back(summary::count(run["result"]["messages"][key]));
    }
    row.push_back(findings.verdicts[index]);
    findings.rows.push_back(std::move(row));
  }
  findings.legend = fmt::format("Seed {} alone; --seeds tries more. Latencies count from when a message was {}.",
                                runs[0]["result"]["seed"].dump(), counts_from_due ? "due" : "sent");
  return findings;
}

/// The comparison's notes, and then those of the run that the recommendation is about.
std::vector<std::string> notes_on_runs(const Json& comparison) {
  const Json& runs = comparison["runs"];
  std::vector<std::string> notes = comparison["notes"];
  const Json chosen = comparison.value(Json::json_pointer("/recommendation/cell"), Json());
  const Json& run = chosen.is_null() ? runs.back() : runs[chosen.get<std::size_t>()];
  // The last note says where the timing comes from, on which every speed here rests.
  std::vector<std::string> own = run["result"]["notes"];
  std::rotate(own.begin(), own.end() - (own.empty() ? 0 : 1), own.end());
  for (const std::string& note : own) {
    const bool is_common = std::all_of(runs.begin(), runs.end(), [&](const Json& other) {
      return std::count(other["result"]["notes"].begin(), other["result"]["notes"].end(), note) > 0;
    });
    notes.push_back(is_common ? note : summary::word(run["label"]) + ": " + note);
  }
  return notes;
}

}  // namespace

Findings comparison_findings(const Json& comparison) {
  const std::string noun = comparison.value("compares", "runs");
  Findings findings = comparison.contains("over_seeds") ? sweep_findings(comparison["over_seeds"], noun)
                                                        : findings_of_one_seed(comparison, noun);
  const Json& first = comparison["runs"][0]["result"];
  if (!comparison.contains("assumed")) {
    findings.assumed = summary::assumed_lines(first);
  }
  std::ranges::copy(notes_on_runs(comparison), std::back_inserter(findings.notes));
  std::ranges::copy(unmodelled_note(first["not_modelled"]), std::inserter(findings.notes, findings.notes.begin()));
  return findings;
}

std::string summarize_comparison(const Json& comparison) {
  return text_of(comparison_findings(with_escaped_text(comparison)));
}

}  // namespace brokersim
