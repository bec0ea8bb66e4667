#include "core/queue/settings.hpp"

#include <algorithm>

#include "core/policy.hpp"

namespace brokersim::core {
namespace {

class Sources {
 public:
  Sources(const Table& arguments, const Table& policy) : arguments_(arguments), policy_(policy) {}

  [[nodiscard]] std::optional<std::int64_t> limit(const std::string& key) const {
    const auto argument = find_as<std::int64_t>(arguments_, "x-" + key);
    const auto policy = find_as<std::int64_t>(policy_, key);
    if (argument && policy) {
      return stricter_limit(*argument, *policy);
    }
    return argument ? argument : policy;
  }

  [[nodiscard]] Time span(const std::string& key, Time otherwise) const {
    const auto count = limit(key);
    return count ? from_milliseconds(std::max<std::int64_t>(*count, 0)) : otherwise;
  }

  [[nodiscard]] std::uint64_t count(const std::string& key, std::int64_t otherwise = -1) const {
    const std::int64_t value = limit(key).value_or(otherwise);
    return value < 0 ? unlimited : static_cast<std::uint64_t>(value);
  }

  [[nodiscard]] std::optional<std::string> text(const std::string& key, bool policy_wins = false) const {
    const auto argument = find_as<std::string>(arguments_, "x-" + key);
    const auto policy = find_as<std::string>(policy_, key);
    return argument && !(policy_wins && policy) ? argument : policy;
  }

  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& key, bool policy_wins) const {
    const auto argument = find_as<std::int64_t>(arguments_, "x-" + key);
    const auto policy = find_as<std::int64_t>(policy_, key);
    return argument && !(policy_wins && policy) ? argument : policy;
  }

 private:
  const Table& arguments_;
  const Table& policy_;
};

DelayedRetry delayed_retry_of(const Sources& sources) {
  const auto type = sources.text("delayed-retry-type", true);
  const Time min = sources.span("delayed-retry-min", 0);
  const Time max = sources.span("delayed-retry-max", 0);
  if (min == 0) {
    return {};
  }
  return {type == "all" || type == "failed", type == "all" || type == "returned", min, max > 0 ? max : min};
}

void resolve_quorum_settings(QueueSettings& settings, const Sources& sources, const BrokerConfig& limits) {
  settings.delivery_limit = sources.count("delivery-limit", limits.default_delivery_limit);
  if (!limits.negative_delivery_limit_is_none && sources.integer("delivery-limit", false).value_or(0) < 0) {
    settings.delivery_limit = 0;
  }
  settings.nacks_count = !limits.counts_only_failed_deliveries;
  settings.at_least_once = settings.dead_letters && settings.overflow == Overflow::reject_publish &&
                           sources.text("dead-letter-strategy") == "at-least-once";
  if (const auto expires = sources.integer("expires", true); expires && limits.expires_policy_wins) {
    settings.expires = from_milliseconds(*expires);
  }
  if (limits.consumer_disconnected_timeout > 0) {
    settings.consumer_disconnected_timeout =
        sources.span("consumer-disconnected-timeout", limits.consumer_disconnected_timeout);
  }
  if (limits.has_delayed_retry) {
    settings.delayed_retry = delayed_retry_of(sources);
  }
}

}  // namespace

QueueSettings resolve_settings(QueueType type, const Table& arguments, const Table& policy,
                               const BrokerConfig& limits) {
  const Sources sources(arguments, policy);
  const bool is_quorum = type == QueueType::quorum;
  QueueSettings settings;
  settings.message_ttl = sources.span("message-ttl", never);
  settings.expires = sources.span("expires", never);
  settings.consumer_timeout = sources.span("consumer-timeout", limits.consumer_timeout);
  settings.max_length = sources.count("max-length");
  settings.max_bytes = sources.count("max-length-bytes");
  settings.single_active_consumer = find_as<bool>(arguments, "x-single-active-consumer").value_or(false);
  if (const auto exchange = sources.text("dead-letter-exchange")) {
    settings.dead_letters = {*exchange, sources.text("dead-letter-routing-key")};
  }
  if (const auto levels = find_as<std::int64_t>(arguments, "x-max-priority")) {
    settings.max_priority = static_cast<std::uint8_t>(std::max<std::int64_t>(*levels, 1));
  }

  // Queue types disagree on whether the argument or the policy wins, and quorum queues ignore reject-publish-dlx.
  const auto overflow = sources.text("overflow", is_quorum);
  if (overflow == "reject-publish") {
    settings.overflow = Overflow::reject_publish;
  } else if (overflow == "reject-publish-dlx" && !is_quorum) {
    settings.overflow = Overflow::reject_publish_dlx;
  }
  if (is_quorum) {
    resolve_quorum_settings(settings, sources, limits);
  } else {
    settings.has_journal = limits.has_classic_journal && sources.integer("queue-version", false).value_or(1) == 1;
    settings.consumer_timeout = limits.times_out_each_delivery ? never : settings.consumer_timeout;
  }
  return settings;
}

}  // namespace brokersim::core
