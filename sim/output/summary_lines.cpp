#include "sim/output/summary_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/output/text.hpp"

namespace brokersim::summary {

std::string count(const Json& value) { return grouped(value.get<std::uint64_t>()); }
std::string number(const Json& value) { return value.is_null() ? "-" : rounded(value.get<double>()); }
std::string word(const Json& value) { return value.get<std::string>(); }

std::string short_table(Rows rows, std::size_t left_columns) {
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

std::vector<std::string> assumed_lines(const Json& result, std::string_view hidden_suffix) {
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

}  // namespace brokersim::summary
