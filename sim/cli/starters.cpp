// The commands that write a scenario to start from: init and examples.

#include <fstream>

#include "sim/cli/command.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/scenario/examples.hpp"
#include "sim/scenario/traffic/starter.hpp"

namespace brokersim::cli {
namespace {

namespace fs = std::filesystem;

void declare_out(options::options_description_easy_init add) {
  add("out", takes("FILE"), "write the scenario there instead of printing it");
}

/// Refuses to overwrite a different file: unlike a result, an edited scenario cannot be made again.
void spare_edits(const Destination& out, const std::string& scenario) {
  std::ifstream file(out.file, std::ios::binary);
  const std::string present(std::istreambuf_iterator<char>(file), {});
  if (!present.empty() && present != scenario) {
    throw InputError("cannot write " + out.name.string() + ": it exists. Remove it, or choose another name");
  }
}

ExitStatus deliver(const std::string& scenario, const std::optional<Destination>& out, const Console& console,
                   const Invocation& invocation) {
  if (out) {
    spare_edits(*out, scenario);
    write_file(*out, scenario);
    const std::string name = out->name;
    console.remark(out->file.empty() ? "" : "Wrote " + name + ". Next: brokersim run " + name + "\n");
  }
  if (invocation.has("json")) {
    print(to_text(versioned(object_of({{"scenario", scenario}, {"file", out ? Json(out->name.string()) : Json()}}))));
  } else if (!out) {
    print(scenario);
  }
  return success;
}

ExitStatus deliver_example(const std::string& name, const Invocation& invocation) {
  const Example& example = find_example(name);
  Console console(invocation.has("json"));
  return deliver(std::string(example.text), invocation.claim("out", console), console, invocation);
}

ExitStatus execute_init(const Invocation& invocation) {
  if (invocation.files.empty()) {
    return deliver_example("starter", invocation);
  }
  const std::vector<fs::path> files(invocation.files.begin(), invocation.files.end());
  Console console(invocation.has("json"));
  console.protect(files);
  const std::optional<Destination> out = invocation.claim("out", console);
  const fs::path directory = out && !out->file.empty() ? fs::absolute(out->name).parent_path() : fs::path();
  return deliver(traffic::starter_scenario(files, directory, invocation.text_or_empty("interval")), out, console,
                 invocation);
}

ExitStatus execute_examples(const Invocation& invocation) {
  if (!invocation.files.empty()) {
    return deliver_example(invocation.files.front(), invocation);
  }
  if (invocation.has("out")) {
    throw InputError("--out needs the name of an example, as in `brokersim examples orders --out orders.yaml`");
  }
  Json list = Json::array();
  std::string text;
  for (const Example& example : examples()) {
    const std::string summary = example.summary();
    list.push_back(object_of({{"name", example.name}, {"summary", summary}}));
    text += example.name.ends_with("-fixed") ? "" : example.name + "\n    " + summary + "\n";
  }
  text +=
      "\nEach incident and weakness has a twin, NAME-fixed, with the cure.\n"
      "`brokersim examples NAME --out FILE` writes one out.\n";
  print(invocation.has("json") ? to_text(versioned(object_of({{"examples", std::move(list)}}))) : text);
  return success;
}

}  // namespace

Command init_command() {
  constexpr std::size_t most_files = 1000;
  return {"init",
          "[DEFINITIONS [FILE...]]",
          "Write a first scenario, plain or for your own RabbitMQ export",
          "brokersim init --out first.yaml\n"
          "rabbitmqctl export_definitions definitions.json\n"
          "brokersim init definitions.json --out mine.yaml",
          0,
          most_files,
          [](options::options_description_easy_init add) {
            declare_out(add);
            add("interval", takes("TIME"), "the time between two scrapes of /metrics/detailed, if no other file tells");
          },
          execute_init,
          "A scenario is a YAML file with queues, publishers, consumers and faults. With DEFINITIONS, it imports your\n"
          "exchanges, queues and policies. Each FILE is a reply of the management API, a Prometheus scrape or a\n"
          "rabbitmq.conf. The replies and scrapes give the load; without any, a placeholder load takes every route."};
}

Command examples_command() {
  return {"examples",
          "[NAME]",
          "List the example scenarios, or write one out",
          "brokersim examples\n"
          "brokersim examples patterns/delay-queue --out delay.yaml\n"
          "brokersim run delay.yaml",
          0,
          1,
          declare_out,
          execute_examples,
          "There are common patterns, public incidents and weak settings. Each runs as it is, and its `expect` states\n"
          "what it shows."};
}

}  // namespace brokersim::cli
