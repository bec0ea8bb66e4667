#include "sim/jobs/hunt/hunt.hpp"

#include "sim/cli/hunt.hpp"
#include "sim/cli/job.hpp"
#include "sim/jobs/hunt/account.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::cli {

DocumentNode hunt_options(const Invocation& invocation) {
  DocumentNode map{.kind = DocumentNode::Kind::map};
  for (const char* option : {"kinds", "budget", "time-limit", "max-faults", "max-downtime", "jobs"}) {
    if (invocation.has(option)) {
      DocumentNode& node = map.items.emplace_back(plain_scalar(invocation.text(option), std::string("--") + option));
      node.key = option;
      std::replace(node.key.begin(), node.key.end(), '-', '_');
    }
  }
  if (DocumentNode* kinds = map.find("kinds")) {
    for (const std::string& kind : invocation.list("kinds")) {
      kinds->items.push_back(plain_scalar(kind, "--kinds"));
    }
  }
  return map;
}

FindingFiles::FindingFiles(const Invocation& invocation, Console& console) : console_(console) {
  if (std::error_code error; std::filesystem::is_directory(invocation.text_or_empty("out"), error)) {
    directory_ = invocation.text("out");
    claim_next_in_directory();
  } else if (invocation.has("out")) {
    files_.push_back(console.claim(invocation.text("out"), "--out"));
  }
}

void FindingFiles::claim_next_in_directory() {
  files_.push_back(console_.claim(directory_ / ("breach-" + std::to_string(files_.size() + 1) + ".yaml"), "--out"));
}

void FindingFiles::save(std::size_t findings, const std::function<Source(std::size_t)>& source_of,
                        const std::string& command) {
  if (files_.empty()) {
    console_.remark("\n--out FILE writes the scenario for the first, and --out DIRECTORY one for each.\n");
    return;
  }
  while (!directory_.empty() && files_.size() < findings) {
    claim_next_in_directory();
  }
  for (std::size_t index = 0; index < files_.size(); ++index) {
    const Destination& file = files_[index];
    write_file(file, scenario_text(source_of(index), file.file.empty() ? "" : file.name));
  }
  console_.remark("\nTo replay: brokersim " + command + " " + files_.front().name.string() +
                  (files_.size() > 1 ? ", and so on up to " + files_.back().name.filename().string() : "") + "\n");
}

namespace {

ExitStatus execute_hunt(const Invocation& invocation) {
  Job job(invocation);
  hunt::Hunt search(job.sources().front(), hunt::read_options(hunt_options(invocation)));
  FindingFiles files(invocation, job.console());
  until_interrupted([&](const auto& progress) { search.run(progress); });
  const Json described = search.describe();
  const Json& findings = described["findings"];
  job.publish(described, hunt::account_of);
  if (findings.empty()) {
    return described["complete"] == false ? interrupted : described["verdict"]["status"] == "pass" ? success : breach;
  }
  files.save(
      findings.size(), [&, found = search.findings()](std::size_t index) { return search.source_of(found[index]); },
      "run");
  return findings[0]["kind"] == "internal_error" ? internal_error : breach;
}

}  // namespace

Command hunt_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("out", takes("FILE"), "write the smallest scenario of the worst finding; a directory gets one for each");
    add("kinds", takes("LIST"),
        "kinds of fault to try, such as broker_kill,connection_reset; default: all that are temporary");
    add("budget", takes("N"), "schedules of faults to try in all; default: about 2000 for each kind of path");
    add("time-limit", takes("TIME"), "stop searching after so much wall time");
    add("max-faults", takes("N"), "the most faults in one schedule; default: 3");
    add("max-downtime", takes("TIME"), "the longest that a fault lasts; default: 1h");
    add("jobs", takes("N"), "threads; default: all cores");
    declare_set(add);
    add("seed", takes("N"), "use this seed, for the runs and the search");
  };
  return {
      "hunt",
      "SCENARIO",
      "Search for faults that break a scenario, and reduce each finding to a small case",
      "brokersim examples weaknesses/classic-queue --out weak.yaml\n"
      "brokersim hunt weak.yaml --out breach.yaml\n"
      "brokersim run breach.yaml",
      1,
      1,
      declare,
      execute_hunt,
      "It judges each run as `run` does. What it finds is cut down to the fewest and shortest faults. A finding makes\n"
      "the exit status 1, and so does anything that stayed undecided or untested. Ctrl-C keeps what has been found."};
}

}  // namespace brokersim::cli
