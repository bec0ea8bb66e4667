#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/show/show.hpp"

namespace brokersim {
namespace {

/// Writes the value in YAML's flow style.
std::string flow_text(const Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    return text.empty() ? value.dump() : text;
  }
  if (!value.is_structured()) {
    return value.is_null() ? "-" : value.is_number_float() ? fmt::format("{}", value.get<double>()) : value.dump();
  }
  std::string text;
  for (const auto& item : value.items()) {
    text += (text.empty() ? "" : ", ") + (value.is_object() ? item.key() + ": " : "") + flow_text(item.value());
  }
  return value.is_object() ? "{" + text + "}" : "[" + text + "]";
}

std::string origin_text(const Json& row) {
  const std::string kind = row["origin"];
  const std::string where = row["where"].is_null() ? "" : row["where"];
  std::string text = kind == "scenario" || kind == "config" || kind == "set" ? where
                     : kind == "version"                                     ? "RabbitMQ " + where
                     : kind == "spring"                                      ? "Spring " + where
                     : kind == "connection"                                  ? "the connection of " + where
                                            : kind + (where.empty() ? "" : " " + where);
  return row["remark"].is_null() ? text : text + ": " + row["remark"].get<std::string>();
}

}  // namespace

std::string listing_of(const Json& settings) {
  const Json shown = with_escaped_text(settings);
  std::vector<std::pair<std::string, std::vector<std::vector<std::string>>>> groups{{"", {}}};
  for (const Json& row : shown["settings"]) {
    const std::string owner = row["owner"];
    if (!owner.empty() && owner != groups.back().first) {
      groups.emplace_back().first = owner;
    }
    // A description would push the origins of its whole group out of sight.
    if (row["path"] != "description" && row["key"] != "$schema") {
      (owner.empty() ? groups.front() : groups.back())
          .second.push_back({row["key"].get<std::string>(), flow_text(row["value"]), origin_text(row)});
    }
  }
  std::string text = "Scenario " + shown["scenario"].get<std::string>() + "\n";
  for (const auto& [owner, rows] : groups) {
    text += (owner.empty() ? "" : "\n" + owner + "\n") + table(rows, 3);
  }
  text += shown["notes"].empty() ? "" : "\nNotes\n";
  for (const Json& note : shown["notes"]) {
    text += "  " + note.get<std::string>() + "\n";
  }
  return text;
}

}  // namespace brokersim
