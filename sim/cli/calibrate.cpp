#include "sim/jobs/calibration/calibrate.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::cli {
namespace {

void declare_calibrate(options::options_description_easy_init add) {
  add("out", takes("FILE"), "write the profile there, for `broker.profile`");
  add("profile", takes("FILE"), "start from this profile, not the built-in one");
  add("check", "fit nothing; show how well the profile predicts each row");
}

ExitStatus execute_calibrate(const Invocation& invocation) {
  calibration::Request request{.measurements = invocation.files.front(),
                               .profile = invocation.text_or_empty("profile"),
                               .check_only = invocation.has("check")};
  if (request.check_only && invocation.has("out")) {
    throw InputError("--check fits nothing, so there is no profile for --out");
  }
  Console console(invocation.has("json"));
  console.protect({request.measurements, request.profile});
  const std::optional<Destination> out = invocation.claim("out", console);
  const Json report = with_progress([&](const auto& progress) {
    request.progress = progress;
    return calibration::calibrate(request);
  });
  if (out) {
    write_file(*out, to_text(report["profile"]));
  }
  console.print(invocation.has("json") ? to_text(report) : calibration::summarize(report));
  if (!request.check_only) {
    console.remark(out ? "\nWrote " + invocation.text("out") + ". Name it as `broker.profile` in a scenario.\n"
                       : "\nNothing was saved; --out FILE does that.\n");
  }
  return success;
}

}  // namespace

Command calibrate_command() {
  return {
      "calibrate",
      "CSV",
      "Fit a timing profile to measurements of a real broker",
      "brokersim measure amqp://user:password@localhost --out timings.csv\n"
      "brokersim calibrate timings.csv --out profile.json",
      1,
      1,
      declare_calibrate,
      execute_calibrate,
      "CSV is what `brokersim measure` writes. A scenario that names the profile as `broker.profile` then runs at the\n"
      "speed of that broker."};
}

}  // namespace brokersim::cli
