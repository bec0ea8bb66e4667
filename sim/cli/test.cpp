#include "sim/jobs/test/test.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <iostream>

#include "sim/cli/hunt.hpp"
#include "sim/cli/interrupts.hpp"
#include "sim/cli/job.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/test/moment_hunt.hpp"
#include "sim/results/csv_trace.hpp"
#include "sim/results/run.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::cli {
namespace {

void refuse_options(const Invocation& invocation, std::initializer_list<const char*> options, const char* reason) {
  for (const char* option : options) {
    if (invocation.has(option)) {
      throw InputError(std::string("--") + option + reason);
    }
  }
}

void stop_if_interrupted(double /*part*/) { check_for_interrupt(); }

guest::Interpreter interpreter_for(const Scenario& scenario) {
  return {scenario.is_in_virtual_time() ? find_python("a `python` program") : ""};
}

std::string as_one_word(const std::string& text) {
  const bool is_plain = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./=-") ==
                        std::string::npos;
  return is_plain ? text : "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

/// The command that plays the scenario of this one under other faults.
std::string replay_of(const Invocation& invocation, const DocumentNode& faults) {
  std::string command = "brokersim test " + as_one_word(invocation.files.front());
  std::vector<std::string> assignments = invocation.texts("set");
  assignments.push_back("faults=" + one_line(faults));
  for (const std::string& assignment : assignments) {
    command += " --set " + as_one_word(assignment);
  }
  return command + (invocation.has("seed") ? " --seed " + as_one_word(invocation.text("seed")) : "");
}

ExitStatus test_once(const Invocation& invocation) {
  refuse_options(invocation, {"out", "kinds", "budget", "time-limit", "max-faults", "max-downtime", "jobs"},
                 " needs --hunt");
  Job job(invocation);
  std::optional<OutputFile> file;
  std::optional<CsvTrace> trace;
  if (const auto destination = job.claim_outputs("trace")) {
    trace.emplace(file.emplace(*destination));
  }
  const Scenario scenario = read_scenario(job.sources().front(), Audience::programs);
  test::Options options{trace ? &*trace : nullptr, stop_if_interrupted, invocation.texts("explain")};
  if (invocation.has("debug")) {
    options.debug = [](const std::string& line) { std::cerr << escaped(line) << "\n"; };
  }
  const test::Tested tested = test::run_programs(scenario, interpreter_for(scenario), options);
  if (trace) {
    trace->flush();
    file->commit();
  }
  job.publish(tested.result, test::account_of);
  std::cerr << tested.output;
  return tested.result["verdict"]["status"] == "pass" ? success : breach;
}

ExitStatus hunt_programs(const Invocation& invocation) {
  refuse_options(invocation, {"trace", "report", "explain", "debug"},
                 " is for one run. Use it on the scenario that --out writes");
  Job job(invocation);
  const Scenario scenario = read_scenario(job.sources().front(), Audience::programs);
  test::MomentHunt search(job.sources().front(), hunt_options(invocation), interpreter_for(scenario));
  FindingFiles files(invocation, job.console());
  std::cerr << "brokersim: a hunt runs the programs many times, and repeats whatever they do to files, databases and "
               "other services.\n";
  try {
    search.run(stop_if_interrupted);
  } catch (const Interrupted&) {
    std::cerr << "brokersim: interrupted\n";
  }
  const Json described = search.describe();
  job.publish(described, test::account_of_hunt);
  std::cerr << search.output();
  if (described["findings"].empty()) {
    return described["complete"] == false ? interrupted : described["verdict"]["status"] == "pass" ? success : breach;
  }
  if (scenario.is_in_virtual_time() && !invocation.has("out")) {
    const DocumentNode faults = parse_json(described["findings"][0]["faults"].dump(), "the hunt", false);
    job.console().remark("\nTo replay, with --debug in pdb:\n  " + escaped(replay_of(invocation, faults)) + "\n");
    return breach;
  }
  files.save(
      described["findings"].size(), [&](std::size_t index) { return search.source_of(index); }, "test");
  return breach;
}

ExitStatus execute_test(const Invocation& invocation) {
  // However often the user interrupts, the programs are ended first.
  const DeferredInterrupts deferred(std::numeric_limits<int>::max());
  try {
    return invocation.has("hunt") ? hunt_programs(invocation) : test_once(invocation);
  } catch (const test::ProgramError& error) {
    std::cerr << error.output;
    throw;
  }
}

}  // namespace

Command test_command() {
  const auto declare = [](options::options_description_easy_init add) {
    declare_common(add);
    add("trace", takes("FILE"), "write every event of every message as CSV");
    add("explain", takes_many("MESSAGE"), "tell the story of this message, by its name or its mark");
    add("debug", "run `python` programs in pdb, and stop at the lines that published and acknowledged a lost message");
    add("hunt", "try a fault at each moment of the traffic; the programs run many times");
    add("out", takes("FILE"), "write the scenario of the first finding; a directory gets one for each");
    add("kinds", takes("LIST"),
        "kinds of fault to try; default: connection_reset,program_crash,broker_restart,broker_kill");
    add("budget", takes("N"),
        "the most schedules to try; default: all single faults of the plan, and 200 more for `python`");
    add("max-faults", takes("N"), "the most faults in one schedule of `python` programs; default: 3");
    add("time-limit", takes("TIME"), "begin no schedule after so much time");
    add("max-downtime", takes("TIME"), "how long each fault lasts; default: 100ms for a stopped node");
    add("jobs", takes("N"), "runs at the same time, if the programs can bear that; default: 1");
  };
  return {
      "test",
      "SCENARIO",
      "Run real programs under faults, and account for every message",
      "echo 'programs: [{name: shop, command: python3 publish.py}]' > shop.yaml\n"
      "brokersim test shop.yaml --report shop.html",
      1,
      1,
      declare,
      execute_test,
      "It starts the scenario's `programs` with AMQP_URL, which leads to a simulated broker. No fault begins until\n"
      "every program has connected. The exit status is 1 unless the verdict is a pass."};
}

}  // namespace brokersim::cli
