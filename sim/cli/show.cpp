#include "sim/presets/show.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_show(const Invocation& invocation) {
  const Json shown = show(source_of(invocation, invocation.files.front()));
  print(invocation.has("json") ? to_text(shown) : listing_of(shown));
  return success;
}

}  // namespace

Command show_command() {
  return {"show",
          "SCENARIO",
          "Print every effective value of a scenario and where it comes from",
          "brokersim show orders.yaml | grep delivery-limit",
          1,
          1,
          declare_set,
          execute_show};
}

}  // namespace brokersim::cli
