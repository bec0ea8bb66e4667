#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <span>

#include "sim/cli/command.hpp"
#include "sim/cli/reference_pages.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/scenario/json_schema.hpp"
#include "sim/scenario/schema.hpp"

namespace brokersim::cli {
namespace {

struct Section {
  std::string path;
  Keys keys;
};

void collect(const std::string& path, const Keys& keys, std::vector<Section>& sections) {
  sections.push_back({path, keys});
  for (const Key& key : keys) {
    if (key.children) {
      collect(fmt::format("{}{}{}{}", path, path.empty() ? "" : ".", key.name, key.type == "list" ? "[]" : ""),
              key.children(), sections);
    }
  }
}

bool has_default(const Key& key) { return key.fallback != unset && key.fallback != "{}" && key.fallback != required; }

std::string row_of(const Key& key) {
  const std::string fallback =
      has_default(key) ? fmt::format("`{}`", boost::replace_all_copy(std::string(key.fallback), "|", "\\|")) : "";
  return fmt::format("| `{}` | {} | {} | {} |\n", key.name, key.type, key.fallback == required ? required : fallback,
                     key.help.sentences());
}

/// If a section starts with many of the same keys as an earlier one, those keys are not listed again.
std::string text_of(const Section& section, std::span<const Section> earlier) {
  constexpr std::ptrdiff_t many = 4;
  const Keys& keys = section.keys;
  std::string text = fmt::format("\n## {}\n", section.path.empty() ? "Top level" : "`" + section.path + "`");
  auto own = keys.begin();
  for (const Section& other : earlier) {
    const auto differs = std::mismatch(keys.begin(), keys.end(), other.keys.begin(), other.keys.end(),
                                       [](const Key& one, const Key& two) { return row_of(one) == row_of(two); })
                             .first;
    if (differs - keys.begin() >= many) {
      own = differs;
      text += fmt::format("\nThe keys from `{}` to `{}` of `{}`{}\n", keys.front().name, std::prev(own)->name,
                          other.path, own == keys.end() ? "." : ", and:");
      break;
    }
  }
  text += own == keys.end() ? "" : "\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
  for (; own != keys.end(); ++own) {
    text += row_of(*own);
  }
  return text;
}

ReferencePage keys_page() {
  Scenario example;
  std::vector<Section> sections;
  collect("", keys_of(example), sections);

  Json json = Json::array();
  std::string text =
      "# Scenario keys\n\nPrinted by `brokersim keys`. [Scenarios](scenarios.md) explains values, paths and imports.\n";
  for (const Section& section : sections) {
    text += text_of(section, {&std::as_const(sections).front(), &section});
    for (const Key& key : section.keys) {
      json.push_back({{"section", section.path},
                      {"key", key.name},
                      {"type", key.type},
                      {"required", key.fallback == required},
                      {"default", has_default(key) ? Json(key.fallback) : Json()},
                      {"help", key.help.sentences()}});
    }
  }
  return {text, json};
}

ExitStatus execute_keys(const Invocation& invocation) {
  const std::map<std::string, ReferencePage (*)()> tables{
      {"scenario", keys_page}, {"causes", causes_page}, {"audit-rules", audit_rules_page}, {"presets", presets_page}};
  const std::string name = invocation.files.empty() ? "scenario" : invocation.files.front();
  if (!tables.contains(name)) {
    std::vector<std::string> names;
    names.reserve(tables.size());
    for (const auto& [known, page] : tables) {
      names.push_back(known);
    }
    throw InputError(fmt::format("there is no table '{}'. {}", name, suggestion(name, names)));
  }
  const ReferencePage page = tables.at(name)();
  print(invocation.has("json") ? to_text(page.rows) : page.markdown);
  return success;
}

ExitStatus execute_schema(const Invocation& /*invocation*/) {
  print(to_text(scenario_schema()));
  return success;
}

}  // namespace

Command keys_command() {
  return {"keys",
          "[TABLE]",
          "List the keys of a scenario, the causes of loss, the audit's rules or the presets",
          "brokersim keys | grep confirm\nbrokersim keys causes",
          0,
          1,
          [](options::options_description_easy_init /*add*/) {},
          execute_keys,
          "TABLE is scenario, which is the default, causes, audit-rules or presets. It is printed as Markdown."};
}

Command schema_command() {
  return {
      "schema", "", "Print the JSON Schema of scenarios, for editors",     "brokersim schema > scenario.schema.json",
      0,        0,  [](options::options_description_easy_init /*add*/) {}, execute_schema};
}

}  // namespace brokersim::cli
