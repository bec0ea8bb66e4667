#include "core/policy.hpp"

#include <algorithm>
#include <set>

#include "core/support/required_texts.hpp"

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
  const auto place = std::partition_point(policies_.begin(), policies_.end(), [&](const Policy& other) {
    return other.priority != policy.priority ? other.priority > policy.priority : other.name <= policy.name;
  });
  const Identity identity(policy.name, policy.is_operator_policy);
  priorities_[identity] = policy.priority;
  const auto sharers = [&](const std::string& text) {
    const auto found = by_text_.find(text);
    return found != by_text_.end() ? found->second.size() : 0;
  };
  for (const std::string& text : required_texts(policy.pattern.source(), sharers)) {
    by_text_[text].insert(identity);
  }
  policies_.insert(place, std::move(policy));
}

bool Policies::clear(const std::string& name, bool is_operator_policy) {
  const Identity identity(name, is_operator_policy);
  if (!priorities_.contains(identity)) {
    return false;
  }
  const Policy& policy = policy_of(identity);
  for (auto& [text, identities] : by_text_) {
    identities.erase(identity);
  }
  policies_.erase(policies_.begin() + (&policy - policies_.data()));
  priorities_.erase(identity);
  return true;
}

const Policy& Policies::policy_of(const Identity& identity) const {
  const std::int64_t priority = priorities_.at(identity);
  const auto named = std::partition_point(policies_.begin(), policies_.end(), [&](const Policy& other) {
    return other.priority != priority ? other.priority > priority : other.name < identity.first;
  });
  return named->is_operator_policy == identity.second ? *named : *std::next(named);
}

std::vector<const Policy*> Policies::candidates_for(std::string_view name) const {
  std::set<const Policy*> found;
  for (std::size_t start = 0; start <= name.size() && !policies_.empty(); ++start) {
    for (std::size_t length = start == 0 ? 0 : 1; start + length <= name.size(); ++length) {
      const std::string_view part = name.substr(start, length);
      const auto text = by_text_.lower_bound(part);
      if (text == by_text_.end() || !text->first.starts_with(part)) {
        break;
      }
      if (text->first == part) {
        for (const Identity& identity : text->second) {
          found.insert(&policy_of(identity));
        }
      }
    }
  }
  return {found.begin(), found.end()};
}

std::vector<const Policy*> Policies::aiming_at(const PolicyTarget& target) const {
  std::vector<const Policy*> found = candidates_for(target.name);
  std::erase_if(found, [&](const Policy* policy) { return !policy->aims_at(target); });
  return found;
}

const Policy* Policies::winner(const PolicyTarget& target, bool is_operator_policy) const {
  const auto applies = [&](const Policy& policy) {
    return policy.is_operator_policy == is_operator_policy && policy.aims_at(target) &&
           policy.unsupported_key(target) == nullptr;
  };
  // Trying every pattern is faster than the index, unless there are many patterns and the index tells them apart.
  constexpr std::size_t few = 32;
  if (by_text_.size() <= few) {
    const auto found = std::find_if(policies_.begin(), policies_.end(), applies);
    return found != policies_.end() ? &*found : nullptr;
  }
  for (const Policy* policy : candidates_for(target.name)) {
    if (applies(*policy)) {
      return policy;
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
