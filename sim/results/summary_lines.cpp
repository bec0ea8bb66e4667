#include "sim/results/summary_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "sim/formats/output/text.hpp"
#include "sim/results/worst_first.hpp"

namespace brokersim::summary {

std::string count(const Json& value) { return grouped(value.get<std::uint64_t>()); }
std::string number(const Json& value) { return value.is_null() ? "-" : rounded(value.get<double>()); }
std::string word(const Json& value) { return value.get<std::string>(); }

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
  // The singular and the plural, for the keys that do not read well after a number.
  static const std::map<std::string, std::pair<const char*, const char*>> plain_words{
      {"publishes", {"publish", "publishes"}},
      {"queued", {"queued message", "queued messages"}},
      {"deliveries", {"delivery", "deliveries"}},
      {"moving", {"still in progress", "still in progress"}},
      {"parked", {"parked (no consumer reads it)", "parked (no consumer reads them)"}}};
  std::vector<std::string> parts;
  for (const char* key : keys) {
    if (object.contains(key) && object[key] != 0) {
      const auto words = plain_words.find(key);
      parts.push_back(count(object[key]) + " " +
                      (words == plain_words.end() ? key
                       : object[key] == 1         ? words->second.first
                                                  : words->second.second));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::vector<std::string> lines_on(const Json& cause) {
  const std::string queue = word(cause["example_queue"]);
  std::vector<std::string> lines{
      fmt::format("{} {}, {}: {}", count(cause["count"]), word(cause["fate"]), word(cause["cause"]),
                  word(cause["meaning"])),
      fmt::format("    example: {}{} at {:.3f} s{}", word(cause["example"]),
                  cause.contains("example_id") ? " (" + word(cause["example_id"]) + ")" : "",
                  cause["example_seconds"].get<double>(), queue == "(unrouted)" ? "" : ", meant for queue " + queue)};
  if (!cause["trigger"].is_null()) {
    lines.push_back("    trigger: " + word(cause["trigger"]));
  }
  lines.push_back("    prevented by: " + word(cause["prevented_by"]));
  return lines;
}

std::vector<std::string> cause_lines(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& cause : result["causes"]) {
    const std::vector<std::string> of_cause = lines_on(cause);
    lines.insert(lines.end(), of_cause.begin(), of_cause.end());
  }
  return lines;
}

std::string alarm_line(const Json& result) {
  const Json& alarms = result["alarms"];
  if (alarms["raised"] == 0) {
    return "";
  }
  const Json first = alarms.value("first", Json());
  const std::string beginning =
      first.is_null() || first["cause"] == "fault" || result["resources"].is_null()
          ? ""
          : fmt::format(", first for {} on {} at {} s, with {} messages queued", word(first["cause"]),
                        word(first["node"]), number(first["at"]), count(first["depth"]));
  return fmt::format("{} memory or disk alarm{} blocked publishing for {} s{}{}", count(alarms["raised"]),
                     alarms["raised"] == 1 ? "" : "s", number(alarms["seconds"]),
                     alarms["raised"] == 1 ? "" : " in all", beginning);
}

std::vector<std::string> pending_lines(const Json& result) {
  static const std::map<std::string, std::string> places{{"publisher", "with publisher"},
                                                         {"network", "on the way from"},
                                                         {"queue", "in queue"},
                                                         {"consumer", "with the consumers of"}};
  std::vector<std::string> lines;
  for (const Ranked& place : worst_places(result)) {
    lines.push_back(fmt::format("{} {}: {}", places.at(word((*place.figures)["place"])), place.name,
                                counts_of(*place.figures, {"stuck", "moving", "parked"})));
  }
  return lines;
}

std::vector<std::string> stoppage_lines(const Json& result) {
  std::vector<std::string> lines;
  std::vector<std::string> wordings;
  for (const Json& wait : result["waiting"]) {
    wordings.push_back(word(wait["why"]));
    lines.push_back(word(wait["who"]) + ": " + wordings.back());
  }
  lines = lines_of(fold(lines, wordings));
  if (const Json& loop = result["looping"]; !word(loop["message"]).empty()) {
    const std::string queue = word(loop["queue"]);
    lines.insert(
        lines.begin(),
        queue == "(unrouted)"
            ? word(loop["message"]) +
                  " is resent and returned without end. A binding, or outbox.max_resends, would stop it."
            : fmt::format("{} comes back to {} without end.{}", word(loop["message"]), queue,
                          loop.contains("prevented_by") ? " Prevented by: " + word(loop["prevented_by"]) : ""));
  }
  return lines;
}

std::vector<std::string> retry_lines(const Json& result) {
  constexpr std::size_t most_waits = 8;
  std::vector<Ranked> retriers;
  for (const char* clients : {"publishers", "consumers"}) {
    for (const auto& [name, client] : result[clients].items()) {
      if (const std::vector<double> waits = client["retry_schedule_ms"]; !waits.empty()) {
        retriers.push_back({name, &client, {std::accumulate(waits.begin(), waits.end(), 0.0)}});
      }
    }
  }
  sort_worst_first(retriers);
  std::vector<std::string> lines;
  std::vector<std::string> wordings;
  for (const Ranked& retrier : retriers) {
    const Json& client = *retrier.figures;
    const Json& schedule = client["retry_schedule_ms"];
    std::vector<std::string> waits;
    for (std::size_t step = 0; step < std::min(schedule.size(), most_waits + 1); ++step) {
      waits.push_back(step < most_waits ? number(schedule[step]) : "...");
    }
    wordings.push_back(fmt::format("waited {} ms{}", fmt::join(waits, ", "),
                                   client.contains("peak_calls_per_second")
                                       ? "; at most " + count(client["peak_calls_per_second"]) + " calls in a second"
                                       : ""));
    lines.push_back(retrier.name + " " + wordings.back());
  }
  return lines_of(fold(lines, wordings));
}

std::vector<std::string> fault_lines(const Json& result) {
  std::vector<std::string> lines;
  std::vector<std::string> wordings;
  for (const Ranked& ranked : worst_faults(result)) {
    const Json& fault = *ranked.figures;
    std::string line = ranked.name + (word(fault["target"]).empty() ? "" : " of " + word(fault["target"]));
    std::string ending = ": never fired";
    if (fault["fired"] != 0) {
      line += fault["fired"] == 1 ? fmt::format(" at {} s", number(fault["strikes"][0]["at"]))
                                  : fmt::format(", {} times", count(fault["fired"]));
      ending = ": it hit no message";
    }
    if (fault["fired"] != 0 && fault["met_nothing"] == false) {
      line += ": " + counts_of(fault["caught"], {"publishes", "queued", "deliveries"}) + " at risk";
      ending = fault["drain_seconds"].is_null() ? "; not recovered by the end of the run"
                                                : "; recovered " + number(fault["drain_seconds"]) + " s after it ended";
    }
    lines.push_back(line + ending);
    wordings.push_back(ranked.name + ending);
  }
  return lines_of(fold(lines, wordings));
}

std::vector<std::string> change_lines(const Json& result) {
  std::vector<std::string> lines;
  for (const Json& change : result.value("changes", Json::array())) {
    const Json& began = change["began_seconds"];
    const Json& ended = change["ended_seconds"];
    const std::string time = began.is_null()   ? "never"
                             : ended.is_null() ? fmt::format("from {} s, unfinished", number(began))
                             : ended == began  ? fmt::format("at {} s", number(began))
                                               : fmt::format("from {} to {} s", number(began), number(ended));
    const std::string remark = change["status"] == "refused" ? "refused" : word(change["effect"]);
    lines.push_back(fmt::format("{}: {}{}", time, word(change["text"]), remark.empty() ? "" : "; " + remark));
  }
  return lines;
}

std::vector<std::string> unmodelled_lines(const Json& result) {
  std::map<std::string, std::vector<std::string>> names;
  for (const Json& item : result["not_modelled"]) {
    names[word(item["kind"])].push_back(word(item["name"]));
  }
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [kind, of_kind] : names) {
    lines.push_back(fmt::format("{}: {}", kind, some_of(of_kind)));
  }
  return lines;
}

std::string check_line(const Json& check) {
  const Json& actual = check["actual"];
  return fmt::format("{} is {}; expected {}{}", word(check["path"]), actual.is_string() ? word(actual) : actual.dump(),
                     word(check["expected"]), check["implied"] == true ? ", unless `expect` names it" : "");
}

}  // namespace brokersim::summary
