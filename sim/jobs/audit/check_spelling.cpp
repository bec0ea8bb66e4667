#include <algorithm>

#include "core/queue/arguments.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/listed_rules.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule misspelt{"argument-misspelt", "The broker accepts an argument that it does not know, and ignores it.",
                        "Correct the name. An existing queue or exchange must be deleted and declared again."};

/// The argument name that was probably meant. Empty if `name` is known or like no known name, or if the meant name is
/// set too.
std::string meant_by(const std::string& name, const core::Table& arguments, const std::vector<std::string>& known) {
  const auto is_known = [&](const std::string& word) {
    return std::find(known.begin(), known.end(), word) != known.end();
  };
  static const std::map<std::string, std::string> confusions{{"x-ttl", "x-message-ttl"},
                                                             {"x-dlx", "x-dead-letter-exchange"}};
  if (is_known(name)) {
    return "";
  }
  std::string meant = is_known("x-" + name) ? "x-" + name : likely_meant(name, known);
  if (const auto confusion = confusions.find(name); confusion != confusions.end()) {
    meant = confusion->second;
  }
  return is_known(meant) && !arguments.contains(meant) ? meant : "";
}

Finding report(const Survey& survey, const std::string& owner, const std::string& name, const std::string& meant,
               std::vector<Experiment> experiments) {
  static const std::set<std::string> safeguards{"x-dead-letter-exchange", "x-dead-letter-strategy", "x-queue-type",
                                                "x-overflow", "alternate-exchange"};
  for (Experiment& plan : experiments) {
    plan.tell("A scenario refuses unknown arguments, so '" + name + "' is left out, which is what the broker does.");
  }
  return {&misspelt,          safeguards.contains(meant) ? Severity::high : Severity::medium, &survey,
          owner + "/" + name, "'" + name + "' has no effect; did you mean '" + meant + "'?",  std::move(experiments)};
}

}  // namespace

ListedRules spelling_rules() {
  return {{&misspelt, "high if the argument is a safeguard, else medium",
           "An unknown argument whose name is close to a known one."}};
}

void check_spelling(const Survey& survey, Findings& findings) {
  const std::vector<std::string_view> names = core::known_queue_arguments();
  const std::vector<std::string> known(names.begin(), names.end());
  for (const core::Queue* queue : survey.queues()) {
    const core::Table& arguments = survey.written(*queue)->declaration.arguments;
    for (const auto& [name, value] : arguments) {
      if (const std::string meant = meant_by(name, arguments, known); !meant.empty()) {
        findings.push_back(
            report(survey, queue->name(), name, meant, show_missing(survey, *queue, {{meant.substr(2), value}})));
      }
    }
  }
  for (const core::Exchange* exchange : survey.exchanges()) {
    const core::Table& arguments = exchange->declaration().arguments;
    for (const auto& [name, value] : arguments) {
      if (const std::string meant = meant_by(name, arguments, {"alternate-exchange"}); !meant.empty()) {
        findings.push_back(report(survey, exchange->name(), name, meant, show_missing(*exchange, {{meant, value}})));
      }
    }
  }
}

}  // namespace brokersim::audit
