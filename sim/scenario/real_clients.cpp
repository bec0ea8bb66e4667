#include "sim/scenario/real_clients.hpp"

namespace brokersim {
namespace {

void leave_out_described_clients(Scenario& scenario) {
  if (!scenario.publishers.empty() || !scenario.consumers.empty()) {
    scenario.notes.emplace_back("The publishers, consumers, backlogs and shovels of this file are left out here.");
  }
  scenario.publishers.clear();
  scenario.consumers.clear();
  scenario.programs.push_back({.vhost = scenario.topology.default_vhost});
  scenario.duration = longest_span;
  // The broker's clock can leap, and a client has no time to read meanwhile.
  scenario.broker.send_timeout = forever;
}

}  // namespace

void check_audience(const Scenario& scenario, const DocumentNode& document) {
  if (scenario.audience != Audience::programs && !scenario.programs.empty()) {
    throw document.find("programs")->error("programs: only `brokersim test` starts programs. Use that for this file");
  }
  if (scenario.audience == Audience::programs && scenario.programs.empty()) {
    throw document.error("this scenario has no `programs` to test. `brokersim run` runs described clients");
  }
  if (const DocumentNode* marks = document.find("marks"); marks != nullptr && scenario.programs.empty()) {
    throw marks->error("marks: they are lines of the output of `programs`, and there are none");
  }
}

void complete_program(ProgramSpec& program, const Scenario& scenario, const DocumentNode& node) {
  const bool is_python = !program.python.empty();
  if (is_python != program.command.empty()) {
    throw node.error("a program needs either 'command' or 'python'");
  }
  if (is_python != scenario.is_in_virtual_time()) {
    throw node.error("'command' runs in real time and 'python' in virtual time, so one scenario cannot have both");
  }
  if (!is_python && (!program.arguments.empty() || !program.preloaded.empty())) {
    throw node.error("'args' and 'preload' go with 'python'. A command has its arguments in 'command'");
  }
  const auto marks = scenario.marks.by_kind();
  const auto wraps = [](const auto& each) { return *each.second && !(*each.second)->function.empty(); };
  if (!is_python && (std::any_of(marks.begin(), marks.end(), wraps) || !scenario.marks.identify.empty())) {
    throw node.error("a mark that names a function, and marks.identify, need 'python' programs");
  }
  if (program.patience == 0) {
    program.patience = is_python ? 10 * minute : 30 * second;
  }
}

void prepare_for_real_clients(Scenario& scenario, const DocumentNode& document,
                              const std::filesystem::path& directory) {
  const auto lacks = [&](const char* section, const char* name) {
    return document.find(section) == nullptr || document.find(section)->find(name) == nullptr;
  };
  if (lacks("network", "rtt")) {
    scenario.network.rtt = {};
  }
  if (lacks("network", "cluster_rtt")) {
    scenario.network.cluster_rtt = 0;
  }
  if (lacks("broker", "fsync")) {
    scenario.broker.fsync = {};
  }
  if (lacks("broker", "profile")) {
    scenario.broker.profile.parameters = {.parallelism = 1};
  }
  std::erase_if(scenario.assumptions,
                [](const auto& each) { return each.first == "network.rtt" || each.first == "broker.fsync"; });
  scenario.has_written_duration = document.find("duration") != nullptr;
  for (ProgramSpec& program : scenario.programs) {
    program.directory = (directory / program.directory).lexically_normal();
  }
  if (scenario.audience == Audience::anyone) {
    leave_out_described_clients(scenario);
  }
}

}  // namespace brokersim
