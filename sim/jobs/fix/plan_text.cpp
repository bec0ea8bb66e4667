#include "sim/jobs/fix/plan_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/input/safe_text.hpp"
#include "sim/jobs/fix/fix.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::fix {
namespace {

/// A name must not end the comment that it is in.
std::string comment(const std::string& text) { return "# " + escaped(text); }

void add_warnings(const Json& warnings, Lines& lines) {
  for (const Json& warning : warnings) {
    lines.push_back(comment("WARNING: " + warning.get<std::string>()));
  }
}

std::string flow_of(const Json& value) {
  return one_line(parse_json(value.dump(-1, ' ', false, Json::error_handler_t::replace), "fix", false));
}

std::string file_of(const Lines& lines) { return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n")); }

}  // namespace

Lines apply_lines(const Json& description) {
  Lines lines;
  for (const Json& command : description.at("commands")) {
    add_warnings(command.at("warnings"), lines);
    lines.push_back(command.at("command"));
  }
  return lines;
}

Lines undo_lines(const Json& description) {
  const Json& commands = description.at("commands");
  Lines lines;
  for (auto command = commands.rbegin(); command != commands.rend(); ++command) {
    add_warnings(command->at("undo_warnings"), lines);
    lines.push_back(command->at("undo"));
  }
  return lines;
}

Lines migration_lines(const Json& description) {
  Lines lines;
  for (const Json& migration : description.at("migrations")) {
    if (lines.empty()) {
      lines.emplace_back("changes:");
    }
    lines.push_back("  " + comment(fmt::format("A new {} '{}', with {}", migration.at("kind").get<std::string>(),
                                               qualified_name(migration.at("vhost"), migration.at("name")),
                                               migration.at("needs").get<std::string>())));
    for (const Json& warning : migration.at("warnings")) {
      lines.push_back("  " + comment(warning));
    }
    for (const Json& step : migration.at("changes")) {
      lines.push_back("  - " + flow_of(step));
    }
  }
  return lines;
}

Lines client_lines(const Json& description) {
  std::vector<std::pair<Lines, Lines>> names_by_lines;
  for (const Json& client : description.at("clients")) {
    Lines own;
    for (const auto& [path, value] : client.at("code").items()) {
      own.push_back(comment(fmt::format("  in the code: {}: {}", path, flow_of(value))));
    }
    for (const Json& property : client.at("spring")) {
      if (!property.at("was").is_null()) {
        const std::string was = property.at("was");
        own.push_back(comment("  to undo: " + (was.empty() ? "remove the key" : was)));
      }
      own.push_back(escaped(property.at("key").get<std::string>() + "=" + property.at("value").get<std::string>()));
    }
    auto group = std::ranges::find(names_by_lines, own, &std::pair<Lines, Lines>::first);
    if (group == names_by_lines.end()) {
      group = names_by_lines.emplace(group, std::move(own), Lines{});
    }
    const std::string file = client.at("spring_config");
    group->second.push_back("'" + client.at("name").get<std::string>() + "'" + (file.empty() ? "" : " (" + file + ")"));
  }
  Lines lines;
  for (const auto& [own, names] : names_by_lines) {
    lines.push_back(comment(fmt::format("{}", fmt::join(names, ", "))));
    lines.insert(lines.end(), own.begin(), own.end());
  }
  return lines;
}

std::map<std::string, std::string> plan_files(const Json& description) {
  const std::string script = "#!/usr/bin/env bash\nset -euo pipefail\n";
  const auto& [apply, undo, changed, migration, clients] = plan_file_names;
  return {{apply, script + file_of(apply_lines(description))},
          {undo, script + file_of(undo_lines(description))},
          {changed, to_text(description.at("definitions"))},
          {migration, description.at("migrations").empty() ? "changes: []\n" : file_of(migration_lines(description))},
          {clients, file_of(client_lines(description))}};
}

}  // namespace brokersim::fix
