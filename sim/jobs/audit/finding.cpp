#include "sim/jobs/audit/finding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/results/remedies/draft.hpp"

namespace brokersim::audit {
namespace {

std::string percent_encoded(const std::string& name) {
  std::string word;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte <= ' ' || byte == 0x7F || letter == '%' || letter == ':' || letter == '#') {
      word += fmt::format("%{:02X}", byte);
    } else {
      word += letter;
    }
  }
  return word;
}

}  // namespace

std::string id_of(const std::string& rule, const std::string& vhost, const std::string& object,
                  const std::string& cause) {
  return rule + ":" + percent_encoded(vhost) + ":" + percent_encoded(cause.empty() ? object : object + "/" + cause);
}

std::string Finding::id() const { return id_of(rule->name, vhost(), object, cause); }

remedies::Remedy Finding::remedy() const {
  if (rule->mend == nullptr) {
    return {};
  }
  remedies::Draft draft(survey->topology(), survey->broker().limits());
  rule->mend(draft, *this);
  return draft.remedy();
}

std::string Finding::fix(const remedies::Remedy& made) const {
  const std::string words = made.words();
  const std::string other = advice.empty() ? rule->fix : advice;
  return words.empty() ? other : words + (other.empty() ? "." : ". " + other);
}

Findings find_risks(const IdleBroker& broker) {
  Findings findings;
  for (const Survey& survey : broker.surveys()) {
    for (const auto check : {check_queues, check_dead_letters, check_cycles, check_exchanges, check_policies,
                             check_later_queues, check_spelling, check_import}) {
      check(survey, findings);
    }
  }
  check_shovels(broker, findings);
  const auto rank = [](const Finding& finding) {
    return std::tuple<Severity, std::string_view, std::string_view, std::string_view>(
        finding.severity, finding.rule->name, finding.vhost(), finding.object);
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& left, const Finding& right) { return rank(left) < rank(right); });
  // One rule can find one object twice, as with two bindings between the same exchanges. The worse finding is kept.
  std::set<std::string> ids;
  std::erase_if(findings, [&](const Finding& finding) { return !ids.insert(finding.id()).second; });
  return findings;
}

bool reaches(const Findings& findings, Severity severity) {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Finding& finding) { return !finding.accepted && finding.severity <= severity; });
}

Severity severity_of_changing(const core::Table& definition) {
  static const std::set<std::string> keys{"alternate-exchange", "delivery-limit", "expires",  "max-length",
                                          "max-length-bytes",   "message-ttl",    "overflow", "consumer-timeout"};
  const bool matters = std::any_of(definition.begin(), definition.end(), [](const auto& entry) {
    return keys.contains(entry.first) || entry.first.starts_with("dead-letter-");
  });
  return matters ? Severity::medium : Severity::low;
}

bool is_set(const core::Queue& queue, const std::string& policy_key) {
  return queue.declaration().arguments.contains("x-" + policy_key) || queue.policy().contains(policy_key);
}

std::string label_of(const core::Policy& policy) {
  return (policy.is_operator_policy ? "operator/" : "") + policy.name;
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 3;
  std::string text;
  for (std::size_t index = 0; index < std::min(names.size(), most); ++index) {
    text += (index == 0 ? "'" : ", '") + names[index] + "'";
  }
  return names.size() > most ? text + " and " + std::to_string(names.size() - most) + " more" : text;
}

}  // namespace brokersim::audit
