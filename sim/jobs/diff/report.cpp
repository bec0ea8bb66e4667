#include "sim/jobs/diff/report.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::diff {
namespace {

using Group = std::vector<const Json*>;

std::string field(const Json& object, const char* key) { return object[key].get<std::string>(); }

std::vector<Group> by_rule(const Json& regressions) {
  std::vector<Group> groups;
  for (const Json& regression : regressions) {
    if (groups.empty() || (*groups.back().front())["rule"] != regression["rule"]) {
      groups.emplace_back();
    }
    groups.back().push_back(&regression);
  }
  return groups;
}

std::string sentence_of(const Json& regression) {
  return (regression["vhost"] == "/" ? "" : "in vhost '" + field(regression, "vhost") + "', ") +
         field(regression, "message");
}

std::string evidence_of(const Json& regression) {
  return regression["scenario"].is_null()
             ? "no scenario: " + field(regression, "no_scenario")
             : "its scenario passes before; after: " + field(regression["scenario"], "symptom");
}

/// The worst news, which has no text of the user's.
std::string verdict_of(const Json& account) {
  const std::string accepted =
      account["accepted"].empty() ? "" : fmt::format(", besides {} accepted", account["accepted"].size());
  if (!account["regressions"].empty()) {
    return counted(account["regressions"].size(), "regression") + accepted;
  }
  return (account["undecided"].empty() ? "No regressions" : "Undecided in part; no regressions in the rest") + accepted;
}

struct List {
  const char* heading;
  std::vector<std::string> items;
};

std::vector<List> lists_in(const Json& account) {
  std::vector<std::string> accepted;
  for (const Json& regression : account["accepted"]) {
    accepted.push_back(field(regression, "id"));
  }
  std::vector<List> lists{{"Undecided", account["undecided"]},
                          {"Accepted", accepted},
                          {"Accepted ids that match no regression", account["unused_ids"]},
                          {"Different, and not worse", account["differences"]},
                          {"Assumed", account["assumptions"]}};
  if (!account["regressions"].empty()) {
    lists[3].heading = "Also different";
  }
  std::erase_if(lists, [](const List& list) { return list.items.empty(); });
  return lists;
}

/// A code span, in which Markdown reads no markup, links or mentions.
std::string as_code(const std::string& given) {
  constexpr std::size_t longest = 500;
  std::string text = escaped(given);
  if (text.size() > longest) {
    std::size_t end = longest;
    while ((static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) {
      --end;
    }
    text = text.substr(0, end) + "...";
  }
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) {
    fence += '`';
  }
  const char* space = fence.size() > 1 ? " " : "";
  return fence + space + text + space + fence;
}

std::string uri_of(const std::filesystem::path& file) {
  const std::filesystem::path relative =
      std::filesystem::absolute(file).lexically_normal().lexically_relative(std::filesystem::current_path());
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  std::string uri = is_inside ? "" : "file://";
  for (const char letter :
       (is_inside ? relative : std::filesystem::absolute(file).lexically_normal()).generic_string()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_plain =
        byte < 0x80 && (std::isalnum(byte) != 0 || std::string_view("/-._~").find(letter) != std::string_view::npos);
    uri += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

/// SARIF reads square brackets as a link, and braces as a placeholder.
Json sarif_message(const std::string& given) {
  std::string text;
  for (const char letter : escaped(given)) {
    text += letter == '[' || letter == ']' || letter == '\\' ? "\\"
            : letter == '{' || letter == '}'                 ? std::string(1, letter)
                                                             : "";
    text += letter;
  }
  return object_of({{"text", text}});
}

Json sarif_result(const Json& regression, bool is_accepted) {
  const Json place = object_of({{"artifactLocation", object_of({{"uri", uri_of(field(regression, "file"))}})},
                                {"region", object_of({{"startLine", regression["line"]}})}});
  return object_of({{"ruleId", regression["rule"]},
                    {"level", is_accepted ? "note" : "error"},
                    {"message", sarif_message(sentence_of(regression) + ". Its id is " + field(regression, "id"))},
                    {"locations", Json::array({object_of({{"physicalLocation", place}})})},
                    {"partialFingerprints", object_of({{"brokersimId/v1", regression["id"]}})},
                    {"suppressions", is_accepted ? Json::array({object_of({{"kind", "external"}})}) : Json::array()}});
}

}  // namespace

std::string text_of(const Json& account, bool lists_all) {
  const std::size_t most = lists_all ? std::string::npos : 8;
  const auto rest_of = [&](std::size_t size) {
    return size > most ? fmt::format("    and {} more (--all lists them)\n", size - most) : "";
  };
  const Json& regressions = account["regressions"];
  std::string text =
      escaped(fmt::format(
          "{}: {}{}.", field(account, "after"), verdict_of(account),
          regressions.empty() ? "" : (regressions.size() > 1 ? ". First: " : ": ") + sentence_of(regressions[0]))) +
      "\n";
  for (const Group& group : by_rule(regressions)) {
    text += fmt::format("\n{} ({}): {}\n", field(*group.front(), "rule"), group.size(), field(*group.front(), "risk"));
    for (std::size_t index = 0; index < std::min(group.size(), most); ++index) {
      const Json& each = *group[index];
      text += fmt::format("    {}\n      at {}:{}; id: {}\n      {}\n", escaped(sentence_of(each)),
                          escaped(field(each, "file")), each["line"].get<int>(), escaped(field(each, "id")),
                          escaped(evidence_of(each)));
      if (each["scenario"].contains("after_file")) {
        text += "      file: " + escaped(field(each["scenario"], "after_file")) + "\n";
      }
    }
    text += rest_of(group.size());
  }
  for (const auto& [heading, items] : lists_in(account)) {
    text += fmt::format("\n{}:\n", heading);
    for (std::size_t index = 0; index < std::min(items.size(), most); ++index) {
      text += "    " + escaped(items[index]) + "\n";
    }
    text += rest_of(items.size());
  }
  return text +
         (regressions.empty() ? "" : "\n--prove DIR writes the scenarios, and --accept ID accepts a regression.\n");
}

std::string markdown_of(const Json& account) {
  // GitHub takes comments of up to 65,536 characters.
  constexpr std::size_t longest = 50'000;
  constexpr std::size_t most = 20;
  std::string text = fmt::format("### brokersim: {}\n\n{} against {}\n", verdict_of(account),
                                 as_code(field(account, "after")), as_code(field(account, "before")));
  const auto add_items = [&](std::size_t size, const auto& item_at) {
    std::size_t index = 0;
    for (; index < std::min(size, most) && text.size() < longest; ++index) {
      text += "- " + item_at(index) + "\n";
    }
    text += index < size ? fmt::format("- and {} more\n", size - index) : "";
  };
  for (const Group& group : by_rule(account["regressions"])) {
    text += fmt::format("\n#### {} ({})\n\n{}\n\n", field(*group.front(), "rule"), group.size(),
                        field(*group.front(), "risk"));
    add_items(group.size(), [&](std::size_t index) {
      const Json& each = *group[index];
      return fmt::format("{}\n  - At {}, with the id {}\n  - {}", as_code(sentence_of(each)),
                         as_code(fmt::format("{}:{}", field(each, "file"), each["line"].get<int>())),
                         as_code(field(each, "id")), as_code(evidence_of(each)));
    });
  }
  for (const List& list : lists_in(account)) {
    text += fmt::format("\n#### {}\n\n", list.heading);
    add_items(list.items.size(), [&](std::size_t index) { return as_code(list.items[index]); });
  }
  return text;
}

std::string sarif_of(const Json& account) {
  Json rules = Json::array();
  Json results = Json::array();
  std::set<std::string> known;
  for (const bool is_accepted : {false, true}) {
    for (const Json& regression : account[is_accepted ? "accepted" : "regressions"]) {
      if (known.insert(regression["rule"]).second) {
        rules.push_back(
            object_of({{"id", regression["rule"]}, {"shortDescription", object_of({{"text", regression["risk"]}})}}));
      }
      results.push_back(sarif_result(regression, is_accepted));
    }
  }
  Json notifications = Json::array();
  for (const Json& doubt : account["undecided"]) {
    notifications.push_back(
        object_of({{"level", "warning"}, {"message", sarif_message("Undecided: " + doubt.get<std::string>())}}));
  }
  const Json invocation =
      object_of({{"executionSuccessful", true}, {"toolExecutionNotifications", std::move(notifications)}});
  const Json run =
      object_of({{"tool", object_of({{"driver", object_of({{"name", "brokersim"}, {"rules", std::move(rules)}})}})},
                 {"invocations", Json::array({invocation})},
                 {"results", std::move(results)}});
  return to_text(object_of({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                            {"version", "2.1.0"},
                            {"runs", Json::array({run})}}));
}

}  // namespace brokersim::diff
