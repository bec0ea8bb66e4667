// The program behind `brokersim measure`. That command parses the options and leaves them as JSON in the environment,
// so the URL is not in the list of processes, and `brokersim` itself has no code that opens a socket.

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <limits>
#include <nlohmann/json.hpp>

#include "sim/cli/console.hpp"
#include "sim/cli/interrupts.hpp"
#include "sim/cli/measure/plan.hpp"
#include "sim/cli/measure/table.hpp"
#include "sim/cli/program.hpp"
#include "sim/formats/input/document_node.hpp"
#include "sim/formats/output/format_version.hpp"

namespace brokersim::measure {
namespace {

/// Erases the line of progress, however the measurement ends.
struct StatusLine {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;

  void show(const std::string& text) const { std::cerr << (is_terminal ? "\033[K" + text + "\r" : ""); }
  ~StatusLine() { std::cerr << (is_terminal ? "\033[K" : ""); }
};

/// Loads are measured in rounds, so that a busy moment of the broker spoils one trial of a load and not all.
Json measure_loads(const Endpoint& endpoint, const std::vector<Load>& loads, std::size_t rounds,
                   Clock::duration length) {
  // However often it is interrupted, a trial deletes its queues.
  const cli::DeferredInterrupts deferred(std::numeric_limits<int>::max());
  const StatusLine status;
  std::vector<std::vector<Trial>> trials(loads.size());
  for (std::size_t done = 0; done < rounds * loads.size(); ++done) {
    const std::size_t index = done % loads.size();
    status.show(fmt::format("measuring {} of {}: {}", done + 1, rounds * loads.size(), loads[index].describe()));
    try {
      trials[index].push_back(run_trial(endpoint, loads[index], length));
    } catch (const InputError&) {
      // The signal itself may have broken a connection.
      cli::check_for_interrupt();
      throw;
    }
  }
  Json rows = Json::array();
  for (std::size_t index = 0; index < loads.size(); ++index) {
    rows.push_back(row_of(loads[index], trials[index]));
  }
  return rows;
}

void serve(const Json& request) {
  Endpoint endpoint = parse_url(request["url"]);
  endpoint.ca_file = request.value("ca-file", "");
  if (!endpoint.ca_file.empty() && !endpoint.uses_tls) {
    throw InputError("--ca-file needs an amqps:// URL");
  }
  const std::string plan = request.value("loads", "");
  const std::vector<Load> loads = calibration::read_loads(plan.empty() ? default_plan : read_file(plan), plan);
  std::for_each(loads.begin(), loads.end(), check_bounds);
  cli::Console console(request["json"] == true);
  console.protect({plan, endpoint.ca_file});
  const std::string name = request.value("out", "");
  const auto out = request.contains("out") ? std::optional(console.claim(name, "--out")) : std::nullopt;

  const std::chrono::duration<double> length(request["seconds"].get<double>());
  const Json rows =
      measure_loads(endpoint, loads, request["runs"], std::chrono::duration_cast<Clock::duration>(length));
  if (out) {
    write_file(*out, to_csv(rows));
    console.remark(fmt::format("Wrote {0}. Next: brokersim calibrate {0} --out profile.json\n", name));
  }
  if (request["json"] == true) {
    cli::print(
        to_text(versioned({{"broker", endpoint.address()}, {"file", out ? Json(name) : Json()}, {"rows", rows}})));
  } else if (!out) {
    cli::print(to_csv(rows));
  }
}

}  // namespace
}  // namespace brokersim::measure

int main() {
  using namespace brokersim;
  return cli::run_program([] {
    const char* request = std::getenv("BROKERSIM_MEASURE_REQUEST");
    if (request == nullptr) {
      throw InputError("run this as `brokersim measure URL`");
    }
    measure::serve(Json::parse(request));
    return cli::success;
  });
}
