// What a moved queue does differently without any error, because of its policies or of new defaults.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/move.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule policy_passes_by{
    "policy-skipped", "One key that the new type lacks makes it ignore the whole policy.",
    "Before the move, take those keys out, or add a policy with apply-to: quorum_queues and the other keys."};
constexpr Rule policy_out_of_scope{"policy-out-of-scope", "The policy's apply-to leaves the new type out.",
                                   "Before the move, add a policy for the new type with the keys that it supports."};
constexpr Rule policy_takes_over{"policy-takes-over", "Another policy begins to apply, and policies do not merge.",
                                 "Check that its keys suit the queue, and copy into it those that the queue loses."};
constexpr Rule mirrors_end{"mirrors-lost", "The queue keeps one copy, and is down whenever its node is.",
                           "Make it a quorum queue before the upgrade. Adding `--to quorum` shows what that takes."};
constexpr Rule overflow_changes{"overflow-changes", "A full queue does something else than before.",
                                "Set overflow to reject-publish or drop-head, alike in argument and policy. A quorum "
                                "queue accepts reject-publish-dlx, and treats it as drop-head."};
constexpr Rule limit_changes{"delivery-limit-changes",
                             "A message that is requeued too often, also by crashing consumers, leaves the queue.",
                             "Watch the dead-letter queue, or set delivery-limit. From 4.0 on, -1 is no limit."};
constexpr Rule timeout_changes{"consumer-timeout-changes",
                               "A consumer that hangs keeps its messages until it disconnects.",
                               "Watch the unacknowledged messages, or use a quorum queue."};
constexpr Rule setting_changes{"setting-changes", "The same arguments and policy give another setting.",
                               "Set the value that you want in only one place, the argument or the policy."};

/// The settings that are in force, by their policy keys.
std::map<std::string, std::string> settings_by_key(const core::QueueSettings& settings) {
  const auto count = [](std::uint64_t value) { return value == core::unlimited ? "none" : std::to_string(value); };
  const auto span = [](Time value) { return value == never ? "none" : yaml::span(value); };
  const auto& address = settings.dead_letters;
  constexpr std::array overflows{"drop-head", "reject-publish", "reject-publish-dlx"};
  return {{"consumer-timeout", span(settings.consumer_timeout)},
          {"dead-letter-exchange", address ? "'" + address->exchange + "'" : "none"},
          {"dead-letter-routing-key", address && address->routing_key ? "'" + *address->routing_key + "'" : "none"},
          {"dead-letter-strategy", settings.at_least_once ? "at-least-once" : "at-most-once"},
          {"delivery-limit", count(settings.delivery_limit)},
          {"expires", span(settings.expires)},
          {"max-length", count(settings.max_length)},
          {"max-length-bytes", count(settings.max_bytes)},
          {"message-ttl", span(settings.message_ttl)},
          {"overflow", overflows.at(static_cast<std::size_t>(settings.overflow))}};
}

std::string listing(const core::Table& keys) {
  std::vector<std::string> items;
  for (const auto& [key, value] : keys) {
    items.push_back(key + " " + core::to_string(value));
  }
  return fmt::to_string(fmt::join(items, ", "));
}

class SettingsCheck {
 public:
  SettingsCheck(const Move& move, const MovedQueue& queue, Findings& findings)
      : queue_(queue),
        after_(*queue.after),
        limits_(move.after().broker.limits()),
        had_mirrors_(move.before().broker.limits().has_mirroring && queue.before->policy().contains("ha-mode")),
        target_(after_.vhost().policy_target(after_.name(), after_.type())),
        actual_(settings_by_key(after_.settings())),
        findings_(findings) {}

  void run() {
    check_policy(false);
    check_policy(true);
    if (after_.type() != core::QueueType::stream) {
      check_defaults();
    }
    // An exclusive queue, which the survey does not have as written, is never mirrored.
    if (had_mirrors_ && !limits_.has_mirroring && after_.type() == core::QueueType::classic &&
        queue_.survey->written(after_) != nullptr) {
      add(mirrors_end, Severity::high, "", "is mirrored today");
    }
  }

 private:
  Finding& add(const Rule& rule, Severity severity, std::string cause, std::string message) {
    return findings_.emplace_back(Finding{.rule = &rule,
                                          .severity = severity,
                                          .survey = queue_.survey,
                                          .object = after_.name(),
                                          .message = std::move(message),
                                          .cause = std::move(cause)});
  }

  [[nodiscard]] std::map<std::string, std::string> settings_under(const core::Table& definition) const {
    return settings_by_key(core::resolve_settings(after_.type(), after_.declaration().arguments, definition, limits_));
  }

  /// Takes the keys that make the moved queue skip the policy out of it, and returns them.
  std::vector<std::string> take_out_unsupported(core::Policy& policy) const {
    std::vector<std::string> keys;
    while (const std::string* key = policy.unsupported_key(target_)) {
      keys.push_back(*key);
      policy.definition.erase(keys.back());
    }
    return keys;
  }

  /// The definition that the moved queue would have if it could keep the old policy.
  [[nodiscard]] core::Table definition_with(const core::Policy* old, bool is_operator_policy) const {
    core::Policies policies;
    if (const core::Policy* other = policy_of(after_, !is_operator_policy)) {
      policies.set(*other);
    }
    if (old != nullptr) {
      core::Policy kept = *old;
      kept.scope = core::PolicyScope::all;
      take_out_unsupported(kept);
      policies.set(std::move(kept));
    }
    return policies.definition_for(target_);
  }

  /// The keys of `definition` that `other` lacks or sets otherwise, unless an argument hides the difference.
  [[nodiscard]] core::Table effective_keys(core::Table definition, const core::Table& other) const {
    const auto with = settings_under(definition);
    const auto without = settings_under(other);
    std::erase_if(definition, [&](const auto& entry) {
      const auto& [key, value] = entry;
      const core::Value* rival = core::find(other, key);
      return with.contains(key) ? with.at(key) == without.at(key)
                                : (rival != nullptr && *rival == value) || key.starts_with("ha-") ||
                                      key == "queue-version" || key == "alternate-exchange";
    });
    return definition;
  }

  static Severity severity_of_swapping(const core::Table& lost, core::Table gained) {
    const auto federates = [](const auto& entry) { return entry.first.starts_with("federation-"); };
    if (severity_of_changing(lost) != Severity::low || std::any_of(lost.begin(), lost.end(), federates)) {
      return Severity::high;
    }
    // These only keep messages that were dropped before.
    std::erase_if(gained, [](const auto& entry) { return entry.first.starts_with("dead-letter-"); });
    return std::any_of(gained.begin(), gained.end(), federates) ? Severity::medium : severity_of_changing(gained);
  }

  void check_policy(bool is_operator_policy) {
    const core::Policy* old = policy_of(*queue_.before, is_operator_policy);
    const core::Policy* now = policy_of(after_, is_operator_policy);
    if (old == now || (old != nullptr && now != nullptr && old->name == now->name)) {
      return;
    }
    const core::Table wished = definition_with(old, is_operator_policy);
    const core::Table lost = effective_keys(wished, after_.policy());
    const core::Table gained = effective_keys(after_.policy(), wished);
    const char* noun = is_operator_policy ? "operator policy" : "policy";
    const std::vector<core::Policy>& all = after_.vhost().policies().all();
    const auto same = std::find_if(all.begin(), all.end(), [&](const core::Policy& each) {
      return old != nullptr && each.name == old->name && each.is_operator_policy == is_operator_policy;
    });

    const Rule* rule = &policy_takes_over;
    std::string message =
        old == nullptr ? fmt::format("has no {} today", noun) : fmt::format("leaves the {} '{}'", noun, old->name);
    if (same != all.end() && same->pattern.found_in(after_.name())) {
      core::Policy copy = *same;
      if (!same->aims_at(target_)) {
        rule = &policy_out_of_scope;
        message += ", which is for another type";
      } else if (const std::vector<std::string> keys = take_out_unsupported(copy); !keys.empty()) {
        rule = &policy_passes_by;
        message += fmt::format(" because of {}", fmt::join(keys, ", "));
      }
    }
    if (old != nullptr) {
      message += lost.empty() ? ", and loses nothing that it could use" : ", and loses " + listing(lost);
    }
    if (now != nullptr) {
      message += fmt::format("; '{}' takes over{}", now->name, gained.empty() ? "" : " with " + listing(gained));
    }
    Finding& finding = add(*rule, severity_of_swapping(lost, gained),
                           label_of(rule == &policy_takes_over && now != nullptr ? *now : *old), message);
    if (lost.empty() && gained.empty()) {
      finding.advice = "Nothing is needed for the move.";
    }
  }

  [[nodiscard]] bool loses_dead_letters() const {
    const auto arrivals = queue_.survey->arrivals_at(after_);
    return std::any_of(arrivals.begin(), arrivals.end(), [](const Arrival* each) { return each->next.empty(); });
  }

  /// Finds the settings that differ even if the queue keeps its policy.
  void check_defaults() {
    const auto with_old_policy = settings_under(queue_.before->policy());
    for (const auto& [key, old] : settings_by_key(queue_.before->settings())) {
      const std::string& now = actual_.at(key);
      if (old == now || old == with_old_policy.at(key)) {
        continue;
      }
      const std::string message = fmt::format("changes its {} from {} to {}", key, old, now);
      const core::QueueSettings& settings = after_.settings();
      if (key == "overflow") {
        add(overflow_changes, settings.has_length_limit() ? Severity::high : Severity::low, "",
            message + (settings.has_length_limit() ? "" : ", though it has no length limit"));
      } else if (key == "consumer-timeout" && settings.consumer_timeout == never) {
        add(timeout_changes, is_set(after_, key) ? Severity::medium : Severity::low, "", message);
      } else if (key != "delivery-limit" || settings.delivery_limit == core::unlimited) {
        add(setting_changes, Severity::medium, key, message);
      } else if (settings.dead_letters) {
        // Without a dead-letter exchange, the plain audit's rule says it.
        const bool loses = loses_dead_letters();
        add(limit_changes, loses ? Severity::medium : Severity::low, "",
            message + (loses ? ", and its dead letters may reach no queue" : ", after which it dead-letters"));
      }
    }
  }

  const MovedQueue& queue_;
  const core::Queue& after_;
  core::BrokerConfig limits_;
  bool had_mirrors_;
  core::PolicyTarget target_;
  std::map<std::string, std::string> actual_;
  Findings& findings_;
};

}  // namespace

ListedRules move_setting_rules() {
  return {
      {&policy_passes_by, "high if a key that affects messages is lost; medium if one is gained; else low",
       "A queue that loses its policy or operator policy because of one key. The finding names what is lost, and the "
       "policy that applies instead."},
      {&policy_out_of_scope, "as for `policy-skipped`",
       "A queue that loses its policy or operator policy because of `apply-to`."},
      {&policy_takes_over, "as for `policy-skipped`",
       "A queue whose policy or operator policy is replaced by one that begins to apply."},
      {&mirrors_end, "high", "A mirrored queue that stays classic in 4.x."},
      {&overflow_changes, "high; low without a length limit",
       "`reject-publish-dlx` becomes `drop-head`, or the policy's overflow mode begins to win over the argument's."},
      {&limit_changes, "low; medium if dead letters may reach no queue",
       "The default delivery limit of 20 begins to apply to a queue with a dead-letter exchange."},
      {&timeout_changes, "low; medium if the queue sets a timeout",
       "A classic queue in a move to 4.3, where it has no consumer timeout."},
      {&setting_changes, "medium", "Any other effective setting that differs after the move."}};
}

void check_moved_settings(const Move& move, const MovedQueue& queue, Findings& findings) {
  SettingsCheck(move, queue, findings).run();
}

}  // namespace brokersim::audit
