#include "sim/calibration/calibrate.hpp"

#include <nlohmann/json.hpp>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/input/error.hpp"
#include "sim/output/output_file.hpp"
#include "sim/output/text.hpp"

namespace brokersim::cli {
namespace {

void declare_calibrate(options::options_description_easy_init add) {
  add("out", options::value<std::string>()->value_name("FILE"), "write the profile there, for `broker.profile`");
  add("profile", options::value<std::string>()->value_name("FILE"), "start from this profile, not the built-in one");
  add("check", "fit nothing; show how well the profile predicts each row");
}

Json calibrate_with_progress(calibration::Request request) {
  ProgressLine line;
  request.progress = [&line](double fraction) { line.update(fraction); };
  return calibration::calibrate(request);
}

ExitStatus execute_calibrate(const Invocation& invocation) {
  const calibration::Request request{.measurements = invocation.files.front(),
                                     .profile = invocation.has("profile") ? invocation.text("profile") : "",
                                     .check_only = invocation.has("check")};
  std::optional<OutputFile> file;
  std::string last_line = request.check_only ? "" : "\nNothing was saved; --out FILE does that.\n";
  if (invocation.has("out")) {
    if (request.check_only) {
      throw InputError("--check fits nothing, so there is no profile for --out");
    }
    file.emplace(invocation.text("out"), std::vector{request.measurements, request.profile});
    last_line = printable("\nWrote " + invocation.text("out") + ". Name it as `broker.profile` in a scenario.\n");
  }
  const Json report = calibrate_with_progress(request);
  if (file) {
    file->write(to_text(report["profile"]));
    file->commit();
  }
  print(invocation.has("json") ? to_text(report) : calibration::summarize(report) + last_line);
  return success;
}

}  // namespace

Command calibrate_command() {
  return {"calibrate",
          "CSV",
          "Fit a timing profile to measurements of a real broker",
          "brokersim calibrate timings.csv --out profile.json",
          1,
          1,
          declare_calibrate,
          execute_calibrate};
}

}  // namespace brokersim::cli
