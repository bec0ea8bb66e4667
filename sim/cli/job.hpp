#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/cli/report.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::cli {

/// The options that a Job reads: --set, --seed and --report.
void declare_common(options::options_description_easy_init add);

/// The scenarios of an invocation, and where their results go.
class Job {
 public:
  explicit Job(const Invocation& invocation);

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  /// The console already protects the scenarios and the files that they name.
  [[nodiscard]] Console& console() { return console_; }

  /// Claims the files of --report and of `option`, and returns the latter. Call this before the work, once all inputs
  /// are known.
  std::optional<Destination> claim_outputs(const char* option = "");

  /// Prints the document, as JSON or as its summary, and writes its report if one is wanted.
  void publish(const Json& document, std::string (*summary_of)(const Json&));
  /// Publishes the result of a run or a comparison, and returns the exit status that its expectations give.
  ExitStatus present(const Json& result);

 private:
  void write_report(const Json& document);

  const Invocation& invocation_;
  std::vector<Source> sources_;
  Console console_;
  std::optional<Report> report_;
};

}  // namespace brokersim::cli
