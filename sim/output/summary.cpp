#include "sim/output/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/output/text.hpp"

namespace brokersim {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// A summary stays short however large the scenario. The JSON has the rest.
constexpr std::size_t most_rows = 12;

std::string count(const Json& value) { return grouped(value.get<std::uint64_t>()); }
std::string number(const Json& value) { return value.is_null() ? "-" : rounded(value.get<double>()); }
std::string word(const Json& value) { return value.get<std::string>(); }

std::string short_table(Rows rows, std::size_t left_columns = 1) {
  if (rows.size() == 1) {
    return "";
  }
  const std::size_t hidden = rows.size() > most_rows + 2 ? rows.size() - most_rows - 1 : 0;
  rows.resize(rows.size() - hidden);
  return "\n" + table(rows, left_columns) +
         (hidden > 0 ? fmt::format("  and {} more; --json lists all\n", hidden) : "");
}

std::string section(const std::string& title, const std::vector<std::string>& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n  {}\n", title, fmt::join(lines, "\n  "));
}

std::vector<std::string> shortened(std::vector<std::string> lines) {
  if (const std::size_t size = lines.size(); size > most_rows + 1) {
    lines.resize(most_rows);
    lines.push_back(fmt::format("and {} more; --json lists all", size - most_rows));
  }
  return lines;
}

std::string counts_of(const Json& object, std::initializer_list<const char*> keys) {
  std::vector<std::string> parts;
  for (const char* key : keys) {
    if (object[key] != 0) {
      static const std::map<std::string, std::string> singular{{"publishes", "publish"}, {"deliveries", "delivery"}};
      parts.push_back(count(object[key]) + " " + (object[key] == 1 && singular.contains(key) ? singular.at(key) : key));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<std::string> cause_lines(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& cause : result["causes"]) {
    lines.push_back(fmt::format("{} {}, {}: {}", count(cause["count"]), word(cause["fate"]), word(cause["cause"]),
                                word(cause["meaning"])));
    const std::string queue = word(cause["example_queue"]);
    lines.push_back(fmt::format("    example: {} at {:.3f} s{}", word(cause["example"]),
                                cause["example_seconds"].get<double>(),
                                queue == "(unrouted)" ? "" : ", owed to " + queue));
    if (!cause["trigger"].is_null()) {
      lines.push_back("    trigger: " + word(cause["trigger"]));
    }
    lines.push_back("    prevented by: " + word(cause["prevented_by"]));
  }
  return lines;
}

std::vector<std::string> pending_lines(const Json& result) {
  static const std::map<std::string, std::string> places{{"publisher", "with publisher"},
                                                         {"network", "on the way from"},
                                                         {"queue", "in"},
                                                         {"consumer", "with the consumers of"}};
  std::vector<std::string> lines;
  for (const Json& place : result["pending_by_place"]) {
    lines.push_back(fmt::format("{} {} {}", counts_of(place, {"stuck", "moving", "parked"}),
                                places.at(word(place["place"])), word(place["name"])));
  }
  lines = shortened(lines);
  if (const Json& oldest = result["oldest_unfinished"]; !word(oldest["message"]).empty()) {
    lines.push_back(
        fmt::format("the oldest unfinished is {}, after {} s", word(oldest["message"]), number(oldest["age_seconds"])));
  }
  return lines;
}

std::vector<std::string> stoppage_lines(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& wait : result["waiting"]) {
    lines.push_back(word(wait["who"]) + ": " + word(wait["why"]));
  }
  if (const Json& loop = result["looping"]; !word(loop["message"]).empty()) {
    const std::string queue = word(loop["queue"]);
    lines.push_back(queue == "(unrouted)"
                        ? word(loop["message"]) +
                              " is resent and returned without end. A binding, or outbox.max_resends, would stop it."
                        : fmt::format("{} comes back to {} without end. A delivery limit (in 4.3, with "
                                      "reject_requeue), handler.give_up, or a reject "
                                      "into a queue that does not lead back would stop it.",
                                      word(loop["message"]), queue));
  }
  return shortened(lines);
}

std::vector<std::string> retry_lines(const Json& result) {
  constexpr std::size_t most_waits = 8;
  std::vector<std::string> lines;
  for (const char* clients : {"publishers", "consumers"}) {
    for (const auto& [name, client] : result[clients].items()) {
      std::vector<std::string> waits;
      const Json& schedule = client["retry_schedule_ms"];
      for (std::size_t step = 0; step < std::min(schedule.size(), most_waits + 1); ++step) {
        waits.push_back(step < most_waits ? number(schedule[step]) : "...");
      }
      if (!waits.empty()) {
        lines.push_back(fmt::format("{} waited {} ms{}", name, fmt::join(waits, ", "),
                                    client.contains("peak_calls_per_second")
                                        ? "; at most " + count(client["peak_calls_per_second"]) + " calls in a second"
                                        : ""));
      }
    }
  }
  return shortened(lines);
}

std::vector<std::string> fault_lines(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& fault : result["faults"]) {
    std::string line = word(fault["kind"]) + (word(fault["target"]).empty() ? "" : " of " + word(fault["target"]));
    if (fault["fired"] == 0) {
      lines.push_back(line + ": never fired");
      continue;
    }
    line += fault["fired"] == 1 ? fmt::format(" at {} s", number(fault["strikes"][0]["at"]))
                                : fmt::format(", {} times", count(fault["fired"]));
    lines.push_back(line + (fault["met_nothing"] == true
                                ? ": met nothing"
                                : ": caught " + counts_of(fault["caught"], {"publishes", "queued", "deliveries"}) +
                                      (fault["drain_seconds"].is_null()
                                           ? "; not over or not drained by the end"
                                           : "; drained " + number(fault["drain_seconds"]) + " s after")));
  }
  return shortened(lines);
}

std::vector<std::string> unmodelled_lines(const Json& result) {
  std::map<std::string, std::vector<std::string>> names;
  for (const Json& item : result["not_modelled"]) {
    names[word(item["kind"])].push_back(word(item["name"]));
  }
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [kind, of_kind] : names) {
    lines.push_back(fmt::format("{}: {}", kind, fmt::join(shortened(of_kind), ", ")));
  }
  return lines;
}

/// One line for each client, and one for the rest.
std::vector<std::string> assumed_lines(const Json& result, std::string_view hidden_suffix = "\n") {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups{{"", {}}};
  for (const auto& [path, value] : result["assumed"].items()) {
    if (path.ends_with(hidden_suffix)) {
      continue;
    }
    const bool is_client = path.starts_with("publishers") || path.starts_with("consumers");
    const std::size_t name = path.find_first_of(".[");
    const std::size_t end = is_client && path[name] == '[' ? path.find("\"]") + 2 : path.find_first_of(".[", name + 1);
    const std::string owner = is_client ? path.substr(0, end) + ": " : "";
    if (is_client && groups.back().first != owner) {
      groups.emplace_back(owner, std::vector<std::string>{});
    }
    (is_client ? groups.back() : groups.front())
        .second.push_back(path.substr(is_client ? end + 1 : 0) + "=" + word(value));
  }
  std::vector<std::string> lines;
  for (const auto& [owner, values] : groups) {
    if (!values.empty()) {
      lines.push_back(fmt::format("{}{}", owner, fmt::join(values, ", ")));
    }
  }
  return shortened(lines);
}

std::vector<std::string> failed_checks(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& check : result["expect"]["checks"]) {
    if (check["passed"] == false) {
      lines.push_back(fmt::format("{} is {}; expected {}{}", word(check["path"]), check["actual"].dump(),
                                  word(check["expected"]),
                                  check["implied"] == true ? ", unless `expect` names it" : ""));
    }
  }
  return lines;
}

std::string actor_tables(const Json& result) {
  Rows publishers{{"Publisher", "strategy", "msg/s", "confirm p50 ms", "p99 ms", "wait p99 ms"}};
  for (const auto& [name, it] : result["publishers"].items()) {
    publishers.push_back({name, word(it["strategy"]), number(it["throughput"]), number(it["confirm_latency_ms"]["p50"]),
                          number(it["confirm_latency_ms"]["p99"]), number(it["wait_ms"]["p99"])});
  }
  Rows consumers{{"Consumer", "queue", "msg/s", "processed", "calls", "latency p50 ms", "p99 ms"}};
  for (const auto& [name, it] : result["consumers"].items()) {
    consumers.push_back({name, word(it["queue"]), number(it["throughput"]), count(it["processed"]),
                         count(it["handler_calls"]), number(it["latency_ms"]["p50"]), number(it["latency_ms"]["p99"])});
  }
  Rows queues{{"Queue", "ready", "unacked", "max depth", "dead-lettered", "lost"}};
  for (const auto& [name, it] : result["queues"].items()) {
    if (!counts_of(it, {"processed", "pending", "unmodelled", "failed", "lost", "handed_on"}).empty()) {
      queues.push_back({name, count(it["ready"]), count(it["unacked"]), count(it["max_depth"]),
                        count(it["dead_lettered"]), count(it["lost"])});
    }
  }
  return short_table(publishers, 2) + short_table(consumers, 2) + short_table(queues);
}

std::string summarize_run(const Json& result) {
  const Json& messages = result["messages"];
  const Json& passed = result["expect"]["passed"];
  std::string text = fmt::format("{}: {}\n", word(result["name"]), verdict_of(result));
  text += passed.is_null() ? ""
          : passed == true ? success_of(result) + "\n"
                           : section("EXPECTATIONS FAILED", failed_checks(result));
  const std::string fates = counts_of(messages, {"processed", "pending", "unmodelled", "failed", "lost"});
  text += fmt::format(
      "\n  {} produced{}{}\n  {} confirmed, {} duplicates, {} reordered, {} dead-lettered\n  {} after {} virtual s, "
      "seed {}\n",
      count(messages["produced"]), fates.empty() ? "" : ": ", fates, count(messages["confirmed"]),
      count(messages["duplicates"]), count(messages["reordered"]), count(messages["dead_lettered"]),
      word(result["outcome"]), number(result["virtual_seconds"]), result["seed"].dump());
  return text + section("No way on", stoppage_lines(result)) + section("Causes", cause_lines(result)) +
         section("Pending", pending_lines(result)) + actor_tables(result) + section("Retries", retry_lines(result)) +
         section("Faults", fault_lines(result)) + section("Not modelled", unmodelled_lines(result)) +
         section("Assumed", assumed_lines(result)) +
         section("Notes", shortened(result["notes"].get<std::vector<std::string>>()));
}

std::string summarize_comparison(const Json& comparison) {
  Rows rows{{"", "msg/s", "confirm p50 ms", "p99 ms", "produced", "lost", "failed", "duplicates", "pending", "outcome",
             "expect"}};
  std::string details;
  std::vector<std::string> notes = comparison["notes"];
  const Json& runs = comparison["runs"];
  const auto note = [&](const std::string& text) {
    if (std::find(notes.begin(), notes.end(), text) == notes.end()) {
      notes.push_back(text);
    }
  };
  for (const Json& run : runs) {
    const Json& result = run["result"];
    const Json& messages = result["messages"];
    const Json& passed = result["expect"]["passed"];
    rows.push_back({word(run["label"]), number(run["throughput"]), number(run["confirm_latency_ms"]["p50"]),
                    number(run["confirm_latency_ms"]["p99"]), count(messages["produced"]), count(messages["lost"]),
                    count(messages["failed"]), count(messages["duplicates"]), count(messages["pending"]),
                    word(result["outcome"]),
                    passed.is_null() ? "-"
                    : passed == true ? "met"
                                     : "FAILED"});
    std::vector<std::string> lines = failed_checks(result);
    for (const auto& more : {stoppage_lines(result), fault_lines(result), cause_lines(result)}) {
      lines.insert(lines.end(), more.begin(), more.end());
    }
    details += section(word(run["label"]) + ": " + verdict_of(result), lines);
    for (const Json& text : result["notes"]) {
      const bool is_common = std::all_of(runs.begin(), runs.end(), [&](const Json& other) {
        return std::find(other["result"]["notes"].begin(), other["result"]["notes"].end(), text) !=
               other["result"]["notes"].end();
      });
      note(is_common ? word(text) : word(run["label"]) + ": " + word(text));
    }
  }
  std::vector<std::string> assumed;
  for (const Json& run : runs) {
    for (const std::string& line : assumed_lines(run["result"], "confirm.window")) {
      std::erase_if(assumed, [&](const std::string& other) { return line.starts_with(other); });
      if (std::none_of(assumed.begin(), assumed.end(),
                       [&](const std::string& other) { return other.starts_with(line); })) {
        assumed.push_back(line);
      }
    }
  }
  return fmt::format("{}: {} runs compared\n\n", word(comparison["name"]), runs.size()) + table(rows) + details +
         section("Not modelled", unmodelled_lines(runs[0]["result"])) + section("Assumed", shortened(assumed)) +
         section("Notes", shortened(notes));
}

}  // namespace

std::string success_of(const Json& result) {
  const auto is_idle = [](const Json& fault) { return fault["fired"] == 0 || fault["met_nothing"] == true; };
  return std::any_of(result["faults"].begin(), result["faults"].end(), is_idle)
             ? "Expectations met, but a fault never fired or met nothing."
             : "Expectations met.";
}

std::string verdict_of(const Json& result) {
  const Json& messages = result["messages"];
  if (messages["produced"] == 0) {
    return "no message was produced.";
  }
  const std::string outcome = word(result["outcome"]);
  const std::string prefix = outcome == "stalled" || outcome == "livelock" ? outcome + "; " : "";
  const std::string harmed = counts_of(messages, {"lost", "failed", "stuck", "unmodelled"});
  if (harmed.empty()) {
    return fmt::format("{}none of {} messages lost{}.", prefix, count(messages["produced"]),
                       messages["pending"] == 0 ? "" : fmt::format(", {} still pending", count(messages["pending"])));
  }
  return fmt::format("{}{} of {} messages{}.", prefix, harmed, count(messages["produced"]),
                     messages["confirmed_lost"] == 0
                         ? ""
                         : fmt::format("; {} of the lost had been confirmed", count(messages["confirmed_lost"])));
}

std::string summarize(const Json& result) {
  return printable(result.contains("runs") ? summarize_comparison(result) : summarize_run(result));
}

}  // namespace brokersim
