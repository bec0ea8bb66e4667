#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/cli/command.hpp"
#include "sim/formats/input/error.hpp"
#include "sim/formats/output/json.hpp"

namespace brokersim::cli {
namespace {

void declare_measure(options::options_description_easy_init add) {
  add("out", takes("FILE"), "write the CSV there instead of printing it");
  add("loads", takes("CSV"), "run the loads of this file instead of the usual ones");
  add("runs", options::value<int>()->value_name("N")->default_value(3), "how often to run each load");
  add("seconds", options::value<double>()->value_name("S")->default_value(0.8, "0.8"), "how long a run lasts");
  add("ca-file", takes("PEM"), "for amqps, trust these certificates, not the system's");
}

ExitStatus execute_measure(const Invocation& invocation) {
  const int runs = invocation.values["runs"].as<int>();
  const double seconds = invocation.values["seconds"].as<double>();
  if (runs < 1 || runs > 100) {
    throw InputError("--runs must be from 1 to 100");
  }
  if (!(seconds >= 0.05 && seconds <= 30)) {
    throw InputError("--seconds must be from 0.05 to 30");
  }
  Json request{
      {"url", invocation.files.front()}, {"runs", runs}, {"seconds", seconds}, {"json", invocation.has("json")}};
  for (const char* option : {"out", "loads", "ca-file"}) {
    if (invocation.has(option)) {
      request[option] = invocation.text(option);
    }
  }
  std::error_code error;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / "brokersim-measure";
  setenv("BROKERSIM_MEASURE_REQUEST", to_text(request).c_str(), 1);
  execl(program.c_str(), program.c_str(), nullptr);
  throw InputError("cannot start " + program.string() +
                   ", which is built and installed with brokersim: " + std::generic_category().message(errno));
}

}  // namespace

Command measure_command() {
  return {"measure",
          "URL",
          "Time a real broker at full load for two minutes, on temporary queues",
          "brokersim measure amqp://user:password@localhost --out timings.csv",
          1,
          1,
          declare_measure,
          execute_measure,
          "URL is amqp://USER:PASSWORD@HOST:PORT/VHOST, or amqps:// for TLS. A password that it leaves out comes from\n"
          "BROKERSIM_PASSWORD. The load slows down whatever else uses that broker. `brokersim calibrate` turns the\n"
          "timings into a profile. No other command connects to anything."};
}

}  // namespace brokersim::cli
