#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"
#include "sim/output/json.hpp"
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

ExitStatus execute_keys(const Invocation& invocation) {
  Scenario example;
  std::vector<Section> sections;
  collect("", keys_of(example), sections);

  Json json = Json::array();
  std::string text =
      "# Scenario keys\n\nPrinted by `brokersim keys`. [Scenarios](scenarios.md) explains values, paths and imports.\n";
  for (const auto& [path, keys] : sections) {
    text += fmt::format("\n## {}\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n",
                        path.empty() ? "Top level" : "`" + path + "`");
    for (const Key& key : keys) {
      const bool is_required = key.fallback == required;
      const bool has_default = key.fallback != unset && key.fallback != "{}" && !is_required;
      const std::string fallback = has_default ? fmt::format("`{}`", key.fallback) : "";
      text +=
          fmt::format("| `{}` | {} | {} | {} |\n", key.name, key.type, is_required ? "required" : fallback, key.help);
      json.push_back({{"section", path},
                      {"key", key.name},
                      {"type", key.type},
                      {"required", is_required},
                      {"default", has_default ? Json(key.fallback) : Json()},
                      {"help", key.help}});
    }
  }
  print(invocation.has("json") ? to_text(json) : text);
  return success;
}

}  // namespace

Command keys_command() {
  return {"keys", "", "List every key of a scenario, with its type and default", "brokersim keys | grep confirm",
          0,      0,  [](options::options_description_easy_init /*add*/) {},     execute_keys};
}

}  // namespace brokersim::cli
