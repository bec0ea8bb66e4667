#include <nlohmann/json.hpp>

#include "sim/audit/starter.hpp"
#include "sim/cli/command.hpp"
#include "sim/output/json.hpp"
#include "sim/output/output_file.hpp"
#include "sim/output/text.hpp"
#include "sim/scenario/definitions.hpp"

namespace brokersim::cli {
namespace {

namespace fs = std::filesystem;

void declare_init(options::options_description_easy_init add) {
  add("out", options::value<std::string>()->value_name("FILE"), "write the scenario there instead of printing it");
}

/// Relative if the scenario's place is known, so that the two files can move together.
std::string path_from_scenario(const fs::path& definitions, const Invocation& invocation) {
  const fs::path absolute = fs::absolute(definitions);
  if (!invocation.has("out")) {
    return absolute.string();
  }
  std::error_code error;
  const fs::path directory =
      fs::relative(absolute.parent_path(), fs::absolute(invocation.text("out"), error).parent_path(), error);
  return (error || directory.empty() ? absolute : (directory / absolute.filename()).lexically_normal()).string();
}

ExitStatus execute_init(const Invocation& invocation) {
  const fs::path path = invocation.files.front();
  const Node definitions = read_definitions(path);
  const std::string scenario =
      audit::starter_scenario(read_topology(&definitions, nullptr), path_from_scenario(path, invocation));
  Json result{{"scenario", scenario}, {"file", nullptr}};
  std::string text = scenario;
  if (invocation.has("out")) {
    const std::string& out = invocation.text("out");
    OutputFile file(out, {path});
    file.write(scenario);
    file.commit();
    result["file"] = out;
    text = printable("Wrote " + out + ". Next: brokersim compare " + out + "\n");
  }
  print(invocation.has("json") ? to_text(result) : text);
  return success;
}

}  // namespace

Command init_command() {
  return {"init",
          "DEFINITIONS",
          "Write a first scenario for a RabbitMQ export",
          "brokersim init definitions.json --out scenario.yaml",
          1,
          1,
          declare_init,
          execute_init};
}

}  // namespace brokersim::cli
