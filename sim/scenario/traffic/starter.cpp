#include "sim/scenario/traffic/starter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/support/pattern.hpp"
#include "sim/formats/input/plain_text.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/scenario.hpp"
#include "sim/scenario/traffic/files.hpp"

namespace brokersim::traffic {
namespace {

namespace fs = std::filesystem;

struct Ingredients {
  fs::path definitions;
  fs::path config;
  std::vector<fs::path> measurements;
  std::string interval;
  bool has_queues = true;
};

bool is_a_config(const fs::path& file) {
  static const Pattern setting(R"(\A(\s*#.*\n)*\s*([a-z_][\w.-]*[ \t]*=|\z))");
  return file.extension() == ".conf" ||
         setting.found_in(plain_text(read_file(file), file.string()).substr(0, 65536) + "\n");
}

bool is_an_export(const fs::path& file) {
  try {
    return read_topology_file(file).kind != TopologyFile::Kind::scenario;
  } catch (const InputError&) {
    return false;
  }
}

Ingredients sorted(std::vector<fs::path> files) {
  // If none is an export, reading the first as one says what is wrong.
  const auto found = files.size() > 1 ? std::ranges::find_if(files, is_an_export) : files.begin();
  const auto definitions = found != files.end() ? found : files.begin();
  Ingredients ingredients{.definitions = *definitions};
  files.erase(definitions);
  const DocumentNode exported = read_definitions(ingredients.definitions);
  ingredients.has_queues = !read_topology(&exported, nullptr).queues.empty();
  for (const fs::path& file : files) {
    if (!is_a_config(file)) {
      // An error here names the file, and no line of a scenario that the user has not seen.
      attachment_of(file);
      ingredients.measurements.push_back(file);
    } else if (!std::exchange(ingredients.config, file).empty()) {
      throw InputError(file.string() + " is a second rabbitmq.conf, and a scenario takes one");
    }
  }
  return ingredients;
}

/// The path is relative if the scenario's place is known, so that the files can move together.
std::string path_from(const fs::path& directory, const fs::path& file) {
  const fs::path absolute = fs::absolute(file);
  std::error_code error;
  const fs::path way = directory.empty() ? fs::path() : fs::relative(absolute.parent_path(), directory, error);
  return yaml::quote((error || way.empty() ? absolute : (way / absolute.filename()).lexically_normal()).string());
}

std::string settings_of(const Ingredients& ingredients, const fs::path& directory) {
  std::vector<std::string> names;
  names.reserve(ingredients.measurements.size());
  for (const fs::path& file : ingredients.measurements) {
    names.push_back(path_from(directory, file));
  }
  return "definitions: " + path_from(directory, ingredients.definitions) + "\n" +
         (ingredients.config.empty() ? "" : "broker: {config: " + path_from(directory, ingredients.config) + "}\n") +
         (ingredients.has_queues ? "" : "queues: [{name: brokersim.example}]  # the definitions have none\n") +
         (names.empty() ? "traffic:  # a placeholder on every route; `files` takes management API replies and scrapes\n"
                        : fmt::format("traffic:\n  files: [{}]\n", fmt::join(names, ", "))) +
         (ingredients.interval.empty() ? "" : "  interval: " + yaml::quote(ingredients.interval) + "\n") +
         "  scale: 1\n";
}

/// Comments that show how to replace a guess, and how to add a fault, for the first consumer whose time is a guess.
std::string hints_for(const Scenario& scenario) {
  const std::vector<Guess>& guesses = scenario.traffic.guesses;
  const auto guess = std::ranges::find(guesses, "handler.time", &Guess::key);
  // The name stands in a comment, and the broker's own names change with each connection.
  if (guess == guesses.end() || guess->client.starts_with("amq.")) {
    return "# faults: [{kind: broker_kill, at: 10s, for: 5s}]\n";
  }
  return fmt::format(
      "# No export tells how long a handler that keeps up takes. Put in your own times:\n"
      "# consumers:\n#   - {{name: {0}, handler: {{time: {1}}}}}\n"
      "# faults: [{{kind: consumer_crash, target: {0}, at: 10s, for: 30s}}]\n",
      yaml::quote(guess->client), guess->value);
}

}  // namespace

std::string starter_scenario(const std::vector<fs::path>& files, const fs::path& directory,
                             const std::string& interval) {
  Ingredients ingredients = sorted(files);
  ingredients.interval = interval;
  const Scenario scenario = read_scenario(Source(parse_yaml(settings_of(ingredients, {}), "init", false), "", "init"));
  return "# `brokersim show FILE` lists the publishers and consumers that this stands for.\n" +
         settings_of(ingredients, directory) + hints_for(scenario);
}

}  // namespace brokersim::traffic
