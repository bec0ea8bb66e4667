#include "sim/cli/reference_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/scenario/document.hpp"
#include "sim/scenario/presets/description.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/presets/rules.hpp"
#include "sim/world/ledger/cause.hpp"

namespace brokersim::cli {
namespace {

void add_rules(ReferencePage& page, const char* group, const std::vector<audit::ListedRules>& lists) {
  page.markdown +=
      fmt::format("\n## {}\n\n| Rule | Severity | What it finds | Why that matters |\n|---|---|---|---|\n", group);
  for (const audit::ListedRules& list : lists) {
    for (const auto& [rule, severity, finds] : list) {
      page.markdown += fmt::format("| `{}` | {} | {} | {} |\n", rule->name, severity, finds, rule->risk);
      page.rows.push_back(
          {{"group", group}, {"rule", rule->name}, {"severity", severity}, {"finds", finds}, {"risk", rule->risk}});
    }
  }
}

/// Replaces the values that a preset computes with words for how it does.
void describe_computed(DocumentNode& node) {
  const std::string factor = node.text_of("for_each");
  const std::string heartbeat = node.text_of("lower_of_broker_and");
  if (!factor.empty() || !heartbeat.empty()) {
    node.text = factor.empty() ? "at most " + heartbeat : fmt::format("{} × {}", node.text_of("count"), factor);
    node.kind = DocumentNode::Kind::scalar;
    node.items.clear();
  }
  std::ranges::for_each(node.items, describe_computed);
}

/// Values by their dotted paths.
using PresetValues = std::map<std::string, std::string>;

void collect_values(const DocumentNode& section, const std::string& prefix, PresetValues& values) {
  for (const DocumentNode& item : section.items) {
    if (item.kind == DocumentNode::Kind::map && item.find("uniform") == nullptr) {
      collect_values(item, prefix + item.key + ".", values);
    } else if (presets::is_from_preset(item)) {
      values[prefix + item.key] = one_line(item);
    }
  }
}

PresetValues values_given(const std::string& preset, const char* role, const std::string& written) {
  presets::Defaults defaults{.rules = presets::rules_of(preset, role)};
  std::ranges::for_each(defaults.rules, describe_computed);
  PresetValues values;
  collect_values(presets::completed(parse_yaml("{" + written + "}", "client"), defaults), "", values);
  return values;
}

/// Something that a scenario often writes, and that changes what a preset adds.
struct PresetCase {
  const char* role;
  std::string written;
  const char* condition;
};

/// For each key, the texts of its cells by role.
using PresetTable = std::map<std::string, std::map<std::string, std::vector<std::string>>>;

PresetTable tabulate_preset(const std::string& preset, Json& rows) {
  const std::vector<PresetCase> cases{{"consumer", "", ""},
                                      {"consumer", "ack: after_handler", "`ack: after_handler`"},
                                      {"consumer", "handler: {retry: {}}", "`handler.retry`"},
                                      {"consumer", "handler: {on_failure: reject}", "`handler.on_failure`"},
                                      {"publisher", "", ""},
                                      {"publisher", "confirm: {}", "`confirm`"},
                                      {"publisher", "retry: {}", "`retry`"}};
  PresetTable table;
  for (const auto& [role, written, condition] : cases) {
    PresetValues plain = written.empty() ? PresetValues{} : values_given(preset, role, "");
    for (const auto& [key, value] : values_given(preset, role, written)) {
      if (plain[key] != value) {
        table[key][role].push_back(fmt::format("`{}`{}{}", value, written.empty() ? "" : " with ", condition));
        rows.push_back({{"preset", preset},
                        {"role", role},
                        {"key", key},
                        {"value", value},
                        {"with", written.empty() ? Json() : Json(written)}});
      }
    }
  }
  return table;
}

}  // namespace

ReferencePage causes_page() {
  ReferencePage page{
      "# Causes\n\nPrinted by `brokersim keys causes`. Every lost or failed message has one of these causes, as\n"
      "[Fates](fates.md#causes) explains. If another message can bring a cause about, a result names that as the "
      "`trigger`.\n\n"
      "| Cause | What happened to the message | Can have a trigger |\n|---|---|---|\n"};
  for (std::size_t index = 1; index < cause_count; ++index) {
    const CauseText& cause = text_of(static_cast<Cause>(index));
    page.markdown +=
        fmt::format("| `{}` | {}{}. | {} |\n", cause.name, static_cast<char>(std::toupper(cause.meaning.front())),
                    cause.meaning.substr(1), cause.can_strike_bystanders ? "yes" : "");
    page.rows.push_back(
        {{"cause", cause.name}, {"meaning", cause.meaning}, {"can_have_trigger", cause.can_strike_bystanders}});
  }
  return page;
}

ReferencePage audit_rules_page() {
  ReferencePage page{
      "# Audit rules\n\nPrinted by `brokersim keys audit-rules`. [Audit](audit.md) explains the command. The rules "
      "under Migrations belong\n"
      "to [`audit --to`](audit.md#before-a-migration), and all others to the plain audit.\n"};
  add_rules(page, "Imports", {audit::import_rules(), audit::spelling_rules()});
  add_rules(page, "Queues", {audit::queue_rules()});
  add_rules(page, "Dead letters", {audit::dead_letter_rules(), audit::cycle_rules()});
  add_rules(page, "Policies", {audit::policy_rules(), audit::later_queue_rules()});
  add_rules(page, "Exchanges and bindings", {audit::exchange_rules()});
  add_rules(page, "Shovels", {audit::shovel_rules()});
  add_rules(page, "Migrations", {audit::move_blocker_rules(), audit::move_setting_rules()});
  return page;
}

ReferencePage presets_page() {
  ReferencePage page{
      "# Presets\n\nPrinted by `brokersim keys presets`. A publisher or consumer with `client: pika` gets the values "
      "under `pika` for the\n"
      "[keys](keys.md) that it leaves out. [Clients](clients.md#presets) explains how to use a preset, and `brokersim "
      "show` prints\n"
      "what it comes to in your scenario.\n\n"
      "An empty cell leaves the key's own default. A value \"with `confirm`\" applies once you write that key, for "
      "which\n"
      "`confirm: {}` is enough. A heartbeat of \"at most\" some time is the lower of that and the broker's. A window "
      "of\n"
      "2147483647 is no limit.\n"};
  // The versions of one library differ in little, so each shows only what sets it apart from the one before.
  const auto library_of = [](const std::string& preset) {
    return preset.substr(0, preset.find_last_not_of("0123456789"));
  };
  std::string previous;
  PresetTable previous_table;
  for (const std::string& preset : presets::names()) {
    const PresetTable table = tabulate_preset(preset, page.rows);
    const bool is_next_version = library_of(preset) == library_of(previous);
    std::string rows;
    for (auto [key, cells] : table) {
      if (!is_next_version || previous_table[key] != cells) {
        rows += fmt::format("| `{}` | {} | {} |\n", key, fmt::join(cells["consumer"], "; "),
                            fmt::join(cells["publisher"], "; "));
      }
    }
    page.markdown += fmt::format("\n## `{}`\n\n{}", preset, presets::description_of(preset));
    if (is_next_version) {
      page.markdown +=
          fmt::format(" It has the values of `{}`{}", previous, rows.empty() ? "." : ", except for these.");
    }
    page.markdown += rows.empty() ? "\n" : "\n\n| Key | Consumer | Publisher |\n|---|---|---|\n" + rows;
    previous = preset;
    previous_table = table;
  }
  return page;
}

}  // namespace brokersim::cli
