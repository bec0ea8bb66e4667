#include "sim/jobs/show/show.hpp"

#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"

namespace brokersim::cli {
namespace {

ExitStatus execute_show(const Invocation& invocation) {
  const Json shown = show(as_set(Source::from_file(invocation.files.front()), invocation));
  print(invocation.has("json") ? to_text(shown) : listing_of(shown));
  return success;
}

}  // namespace

Command show_command() {
  return {"show",
          "SCENARIO",
          "Print every effective value of a scenario and where it comes from",
          "brokersim examples orders --out orders.yaml\n"
          "brokersim show orders.yaml | grep delivery-limit",
          1,
          1,
          declare_set,
          execute_show,
          "A value may come from the scenario, a client preset, a Spring file, a policy, the RabbitMQ version or a "
          "default."};
}

}  // namespace brokersim::cli
