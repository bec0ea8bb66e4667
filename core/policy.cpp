#include "core/policy.hpp"

#include <algorithm>
#include <set>

namespace brokersim::core {
namespace {

const std::set<std::string_view>& unsupported_keys(QueueType type) {
  static const std::set<std::string_view> classic{"max-age",
                                                  "stream-max-segment-size-bytes",
                                                  "initial-cluster-size",
                                                  "delivery-limit",
                                                  "dead-letter-strategy",
                                                  "max-in-memory-length",
                                                  "max-in-memory-bytes",
                                                  "target-group-size"};
  static const std::set<std::string_view> quorum{"max-priority",
                                                 "queue-mode",
                                                 "ha-mode",
                                                 "ha-params",
                                                 "ha-sync-mode",
                                                 "ha-promote-on-shutdown",
                                                 "ha-promote-on-failure",
                                                 "queue-master-locator",
                                                 "max-age",
                                                 "stream-max-segment-size-bytes",
                                                 "initial-cluster-size"};
  static const std::set<std::string_view> stream{"expires",
                                                 "message-ttl",
                                                 "dead-letter-exchange",
                                                 "dead-letter-routing-key",
                                                 "max-length",
                                                 "max-in-memory-length",
                                                 "max-in-memory-bytes",
                                                 "max-priority",
                                                 "overflow",
                                                 "queue-mode",
                                                 "delivery-limit",
                                                 "ha-mode",
                                                 "ha-params",
                                                 "ha-sync-mode",
                                                 "ha-promote-on-shutdown",
                                                 "ha-promote-on-failure",
                                                 "queue-master-locator",
                                                 "dead-letter-strategy",
                                                 "target-group-size"};
  switch (type) {
    case QueueType::classic: return classic;
    case QueueType::quorum: return quorum;
    default: return stream;
  }
}

bool covers(PolicyScope scope, std::optional<QueueType> type) {
  switch (scope) {
    case PolicyScope::exchanges: return !type;
    case PolicyScope::queues: return type.has_value();
    case PolicyScope::classic_queues: return type == QueueType::classic;
    case PolicyScope::quorum_queues: return type == QueueType::quorum;
    case PolicyScope::streams: return type == QueueType::stream;
    default: return true;
  }
}

}  // namespace

bool Policy::aims_at(const PolicyTarget& target) const {
  return covers(scope, target.queue_type) && pattern.found_in(target.name);
}

const std::string* Policy::unsupported_key(const PolicyTarget& target) const {
  if (target.queue_type) {
    for (const auto& [key, value] : definition) {
      if (unsupported_keys(*target.queue_type).contains(key) ||
          (!target.takes_leader_locator && key == "queue-leader-locator")) {
        return &key;
      }
    }
  }
  return nullptr;
}

void Policies::set(Policy policy) {
  clear(policy.name, policy.is_operator_policy);
  const auto place = std::find_if(policies_.begin(), policies_.end(), [&](const Policy& other) {
    return other.priority != policy.priority ? other.priority < policy.priority : other.name > policy.name;
  });
  policies_.insert(place, std::move(policy));
}

bool Policies::clear(const std::string& name, bool is_operator_policy) {
  return std::erase_if(policies_, [&](const Policy& policy) {
           return policy.name == name && policy.is_operator_policy == is_operator_policy;
         }) > 0;
}

const Policy* Policies::winner(const PolicyTarget& target, bool is_operator_policy) const {
  for (const Policy& policy : policies_) {
    if (policy.is_operator_policy == is_operator_policy && policy.aims_at(target) &&
        policy.unsupported_key(target) == nullptr) {
      return &policy;
    }
  }
  return nullptr;
}

Table Policies::definition_for(const PolicyTarget& target) const {
  const Policy* policy = winner(target, false);
  Table definition = policy != nullptr ? policy->definition : Table{};
  if (const Policy* overriding = winner(target, true)) {
    for (const auto& [key, value] : overriding->definition) {
      const auto own = find_as<std::int64_t>(definition, key);
      const auto* imposed = value.as<std::int64_t>();
      definition[key] = own && imposed != nullptr ? Value{stricter_limit(*own, *imposed)} : value;
    }
  }
  return definition;
}

std::int64_t stricter_limit(std::int64_t left, std::int64_t right) {
  return left < 0 || right < 0 ? std::max(left, right) : std::min(left, right);
}

}  // namespace brokersim::core
