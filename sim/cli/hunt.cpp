#include "sim/hunt/hunt.hpp"

#include <sstream>

#include "sim/cli/job.hpp"
#include "sim/hunt/account.hpp"
#include "sim/output/document.hpp"
#include "sim/output/text.hpp"

namespace brokersim::cli {
namespace {

hunt::Options hunt_options(const Invocation& invocation) {
  Node map{.kind = Node::Kind::map};
  for (const char* option : {"kinds", "budget", "time-limit", "max-faults", "max-downtime", "jobs"}) {
    if (invocation.has(option)) {
      Node& node = map.items.emplace_back(plain_scalar(invocation.text(option), std::string("--") + option));
      node.key = option;
      std::replace(node.key.begin(), node.key.end(), '-', '_');
    }
  }
  if (Node* kinds = map.find("kinds")) {
    std::istringstream list(kinds->text);
    for (std::string kind; std::getline(list >> std::ws, kind, ',');) {
      kinds->items.push_back(plain_scalar(kind, "--kinds"));
    }
  }
  return hunt::read_options(map);
}

/// Gives the files that it wrote: one for each finding in a directory, or else one for the first.
std::vector<std::string> save_findings(const hunt::Hunt& search, const std::filesystem::path& out,
                                       const std::vector<std::filesystem::path>& inputs) {
  std::error_code error;
  const bool is_directory = std::filesystem::is_directory(out, error);
  std::vector<std::string> written;
  for (const hunt::Finding& finding : search.findings()) {
    const std::filesystem::path path =
        is_directory ? out / ("breach-" + std::to_string(written.size() + 1) + ".yaml") : out;
    OutputFile file(path, inputs);
    file.write(scenario_text(search.source_of(finding), path));
    file.commit();
    written.push_back(path.string());
    if (!is_directory) {
      break;
    }
  }
  return written;
}

ExitStatus execute_hunt(const Invocation& invocation) {
  const Job job(invocation);
  hunt::Hunt search(job.sources().front(), hunt_options(invocation));
  if (std::error_code error; invocation.has("out") && !std::filesystem::is_directory(invocation.text("out"), error)) {
    const OutputFile is_writable(invocation.text("out"), job.inputs());
  }
  until_interrupted([&](const auto& progress) { search.run(progress); });
  const Json described = search.describe();
  const Json& findings = described["findings"];
  print(invocation.has("json") ? to_text(described) : hunt::account_of(described));
  std::string advice =
      findings.empty() ? "" : "\n--out FILE writes the scenario for the first, and --out DIRECTORY one for each.\n";
  if (invocation.has("out") && !findings.empty()) {
    advice = "\nTo replay, in that order:\n";
    for (const std::string& path : save_findings(search, invocation.text("out"), job.inputs())) {
      advice += "  brokersim run " + printable(path) + "\n";
    }
  }
  print(invocation.has("json") ? "" : advice);
  if (findings.empty()) {
    return described["complete"] == true ? success : interrupted;
  }
  return findings[0]["kind"] == "internal_error" ? internal_error : breach;
}

}  // namespace

Command hunt_command() {
  const auto declare = [](options::options_description_easy_init add) {
    const auto value = [](const char* name) { return options::value<std::string>()->value_name(name); };
    add("out", value("FILE"), "write the smallest scenario of the gravest breach; a directory gets one for each");
    add("kinds", value("LIST"), "kinds of fault; default: all that heal");
    add("budget", value("N"), "schedules to try; default: 200 to 2000, by the size of the load");
    add("time-limit", value("TIME"), "stop searching after so much wall time");
    add("max-faults", value("N"), "in one schedule; default: 3");
    add("max-downtime", value("TIME"), "the longest that a fault lasts; default: 1h");
    add("jobs", value("N"), "threads; default: all cores");
    declare_set(add);
    add("seed", value("N"), "use this seed, for the runs and the search");
  };
  return {"hunt",
          "SCENARIO",
          "Search for faults that break `expect`, and shrink what is found",
          "brokersim hunt orders.yaml --set publishers.shop.count=1000 --out breach.yaml",
          1,
          1,
          declare,
          execute_hunt};
}

}  // namespace brokersim::cli
