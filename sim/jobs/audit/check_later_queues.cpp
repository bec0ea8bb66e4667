// What policies do to queues that are not in the file, because clients declare them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/finding.hpp"
#include "sim/jobs/audit/listed_rules.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule drops{"policy-drops-messages", "A policy discards messages of the queues that clients declare.",
                     "Add a dead-letter-exchange that leads to a queue, drop the key expires, or narrow the pattern."};

class LaterQueueCheck {
 public:
  LaterQueueCheck(const Survey& survey, const core::Policy& policy, core::QueueType type)
      : survey_(survey), policy_(policy), name_(name_for(policy.pattern)), settings_(policy.definition) {
    const core::Policies& policies = survey.vhost().policies();
    const std::string name = name_.value_or("");
    const core::PolicyTarget target = survey.vhost().policy_target(name, type);
    core::Policy for_any_name = policy;
    for_any_name.pattern = Pattern();
    if (name_ ? policies.winner(target, policy.is_operator_policy) != &policy
              : !for_any_name.aims_at(target) || policy.unsupported_key(target) != nullptr) {
      settings_.clear();
    } else if (name_) {
      settings_ = policies.definition_for(target);
    }
  }

  std::optional<Finding> run() {
    const auto exchange = core::find_as<std::string>(settings_, "dead-letter-exchange");
    const core::Exchange* found = exchange ? survey_.vhost().find_exchange(*exchange) : nullptr;
    // Clients that declare queues may well declare the dead-letter exchange too.
    if (!exchange) {
      note_discards();
    }
    const bool drops_silently = !harms_.empty();
    if (exchange && policy_.definition.contains("dead-letter-exchange") &&
        (found == nullptr || survey_.leads_nowhere(*found))) {
      harms_.push_back(fmt::format("the dead-letter exchange '{}', which {} in this file", *exchange,
                                   found == nullptr ? "is not" : "leads to no queue"));
    }
    if (const auto expires = own("expires")) {
      harms_.push_back(fmt::format("deletion after {} without a consumer", yaml::span(from_milliseconds(*expires))));
    }
    if (harms_.empty()) {
      return std::nullopt;
    }
    // If the file has queues, their own findings show what the policy does today, so this finding is less severe.
    return Finding{
        &drops,
        drops_silently && survey_.queues().empty() ? Severity::high : Severity::medium,
        &survey_,
        label_of(policy_),
        fmt::format("gives a queue that matches '{}' {}", policy_.pattern.source(), fmt::join(harms_, ", and ")),
        std::move(experiments_)};
  }

 private:
  /// The limit in force for the key, if this policy sets that key.
  [[nodiscard]] std::optional<std::int64_t> own(const char* key) const {
    const auto limit = core::find_as<std::int64_t>(settings_, key);
    return policy_.definition.contains(key) && limit.value_or(-1) >= 0 ? limit : std::nullopt;
  }

  void note_discards() {
    constexpr std::int64_t most_messages = 20'000;
    std::vector<std::string> limits;
    if (const auto ttl = own("message-ttl")) {
      limits.push_back("a TTL of " + yaml::span(from_milliseconds(*ttl)));
      plan("expired", 10, from_milliseconds(*ttl));
    }
    if (core::find_as<std::string>(settings_, "overflow").value_or("drop-head") == "drop-head") {
      for (const auto& [key, unit, size] :
           {std::tuple{"max-length", "messages", 1}, {"max-length-bytes", "bytes", 100}}) {
        if (const auto limit = own(key)) {
          limits.push_back(fmt::format("a limit of {} {}", *limit, unit));
          plan("overflow", static_cast<std::uint64_t>(std::min(*limit / size, most_messages) + 10), 0);
        }
      }
    }
    if (const auto limit = own("delivery-limit")) {
      limits.push_back(fmt::format("a delivery limit of {}", *limit));
    }
    if (!limits.empty()) {
      harms_.push_back(fmt::format("{} with no dead-letter exchange", fmt::join(limits, " and ")));
    }
  }

  void plan(const char* cause, std::uint64_t count, Time wait) {
    if (name_) {
      Experiment experiment{
          .message = {"", *name_}, .count = count, .other_policies = {&policy_}, .new_queues = {*name_}};
      experiment.duration = std::min(experiment.duration + wait, longest_span);
      experiments_.push_back(
          experiment.tell("A client has declared the queue, and nobody reads it.").expect_loss(cause));
    }
  }

  const Survey& survey_;
  const core::Policy& policy_;
  std::optional<std::string> name_;
  /// The settings that a client's queue would get; empty if the policy would not apply.
  core::Table settings_;
  std::vector<std::string> harms_;
  std::vector<Experiment> experiments_;
};

}  // namespace

ListedRules later_queue_rules() {
  return {{&drops, "high if the vhost has no queues in the file, else medium",
           "A TTL or a limit with no dead-letter exchange, in a policy for queues that clients declare. `expires`, or "
           "a dead-letter exchange that the file lacks, is always medium."}};
}

std::optional<std::string> name_for(const Pattern& pattern) {
  std::string stem = pattern.source().substr(0, pattern.source().find('|'));
  std::erase_if(stem, [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '.' && letter != '-' && letter != '_';
  });
  for (const std::string& name : {std::string("example"), stem + "example", stem, "example" + stem}) {
    if (!name.empty() && pattern.found_in(name)) {
      return name;
    }
  }
  return std::nullopt;
}

void check_later_queues(const Survey& survey, Findings& findings) {
  for (const core::Policy& policy : survey.vhost().policies().all()) {
    // The policy is skipped if a queue in the file already shows its effect, since that queue has findings of its own.
    const Queues& queues = survey.targets_of(policy).queues;
    if (std::any_of(queues.begin(), queues.end(), [&](const core::Queue* queue) {
          return !policy.pattern.found_in("example") ||
                 !queue->declaration().arguments.contains("x-dead-letter-exchange");
        })) {
      continue;
    }
    for (const core::QueueType type : {core::QueueType::classic, core::QueueType::quorum}) {
      if (std::optional<Finding> finding = LaterQueueCheck(survey, policy, type).run()) {
        findings.push_back(std::move(*finding));
        break;
      }
    }
  }
}

}  // namespace brokersim::audit
