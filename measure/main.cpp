// The program behind `brokersim measure`, which parses the options and leaves them as JSON in the environment. So the
// URL is not in the list of processes, and `brokersim` itself has no code that opens a socket.

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>

#include "measure/interrupt.hpp"
#include "measure/plan.hpp"
#include "measure/table.hpp"
#include "sim/cli/exit_status.hpp"
#include "sim/input/node.hpp"
#include "sim/output/output_file.hpp"
#include "sim/output/text.hpp"

namespace brokersim::measure {
namespace {

/// A round at a time, so that a busy moment of the broker spoils one trial of a load and not all.
Json measure_loads(const Endpoint& endpoint, const std::vector<Load>& loads, std::size_t rounds,
                   Clock::duration length) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  std::vector<std::vector<Trial>> trials(loads.size());
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < loads.size(); ++index) {
      if (is_terminal) {
        std::cerr << fmt::format("\033[Kmeasuring {} of {}: {}\r", round * loads.size() + index + 1,
                                 rounds * loads.size(), loads[index].describe());
      }
      trials[index].push_back(run_trial(endpoint, loads[index], length));
    }
  }
  std::cerr << (is_terminal ? "\033[K" : "");
  Json rows = Json::array();
  for (std::size_t index = 0; index < loads.size(); ++index) {
    rows.push_back(row_of(loads[index], trials[index]));
  }
  return rows;
}

std::string serve(const Json& request) {
  Endpoint endpoint = parse_url(request["url"]);
  endpoint.ca_file = request.value("ca-file", "");
  if (!endpoint.ca_file.empty() && !endpoint.uses_tls) {
    throw InputError("--ca-file needs an amqps:// URL");
  }
  const std::string plan = request.value("loads", "");
  const std::vector<Load> loads = calibration::read_loads(plan.empty() ? default_plan : read_file(plan), plan);
  std::for_each(loads.begin(), loads.end(), check_bounds);
  const std::string out = request.value("out", "");
  std::optional<OutputFile> file;
  if (!out.empty()) {
    file.emplace(out, std::vector<std::filesystem::path>{plan, endpoint.ca_file});
  }

  const std::chrono::duration<double> length(request["seconds"].get<double>());
  const Json rows =
      measure_loads(endpoint, loads, request["runs"], std::chrono::duration_cast<Clock::duration>(length));
  if (file) {
    file->write(to_csv(rows));
    file->commit();
  }
  if (request["json"] == true) {
    return to_text({{"broker", endpoint.address()}, {"file", file ? Json(out) : Json()}, {"rows", rows}});
  }
  return file ? printable(fmt::format("Wrote {0}. Next: brokersim calibrate {0} --out profile.json\n", out))
              : to_csv(rows);
}

int complain(cli::ExitStatus status, const std::string& message) {
  std::cerr << (isatty(STDERR_FILENO) != 0 ? "\033[K" : "") << "brokersim: " << printable(without_passwords(message))
            << "\n";
  return status;
}

}  // namespace
}  // namespace brokersim::measure

int main() {
  using namespace brokersim;
  using namespace brokersim::measure;
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  catch_interrupts();
  try {
    const char* request = std::getenv("BROKERSIM_MEASURE_REQUEST");
    if (request == nullptr) {
      throw InputError("run this as `brokersim measure URL`");
    }
    if (!(std::cout << serve(Json::parse(request)) << std::flush)) {
      throw InputError("cannot write the output");
    }
    return cli::success;
  } catch (const InputError& error) {
    return was_interrupted ? complain(cli::interrupted, "interrupted") : complain(cli::bad_input, error.what());
  } catch (const Interrupted&) {
    return complain(cli::interrupted, "interrupted");
  } catch (const std::exception& error) {
    return complain(cli::internal_error, std::string("internal error: ") + error.what());
  }
}
