#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/cli/report.hpp"
#include "sim/output/json.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::cli {

/// The options that a Job reads: --set, --seed and --report.
void declare_common(options::options_description_easy_init add);

/// The scenarios of an invocation, and where their results go.
class Job {
 public:
  explicit Job(const Invocation& invocation);

  [[nodiscard]] const std::vector<Source>& sources() const { return sources_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& inputs() const { return inputs_; }

  /// Prints the document, as JSON or as its summary, and writes its report if one is wanted.
  void publish(const Json& document, std::string (*summary_of)(const Json&));
  /// For a run or a comparison.
  ExitStatus present(const Json& result);

 private:
  const Invocation& invocation_;
  std::vector<Source> sources_;
  std::vector<std::filesystem::path> inputs_;
  std::optional<Report> report_;
};

template <typename Simulate>
Json with_progress(Simulate simulate) {
  ProgressLine line;
  return simulate([&line](double fraction) { line.update(fraction); });
}

/// The same for work that keeps what it has finished, so that Ctrl-C is no error.
template <typename Work>
void until_interrupted(Work work) {
  ProgressLine line;
  try {
    work([&line](double fraction) { line.update(fraction); });
  } catch (const Interrupted&) {
    return;
  }
}

}  // namespace brokersim::cli
