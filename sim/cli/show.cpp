#include "sim/presets/show.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_show(const Invocation& invocation) {
  Source source = Source::from_file(invocation.files.front());
  if (invocation.has("set")) {
    for (const std::string& assignment : invocation.values["set"].as<std::vector<std::string>>()) {
      source.assign(assignment, "--set");
    }
  }
  const Json shown = show(source);
  print(invocation.has("json") ? to_text(shown) : listing_of(shown));
  return success;
}

}  // namespace

Command show_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("set", options::value<std::vector<std::string>>()->value_name("PATH=VALUE"),
        "change a key of the scenario; may be repeated");
  };
  return {"show",
          "SCENARIO",
          "Print every effective value of a scenario and where it comes from",
          "brokersim show orders.yaml | grep delivery-limit",
          1,
          1,
          declare,
          execute_show};
}

}  // namespace brokersim::cli
