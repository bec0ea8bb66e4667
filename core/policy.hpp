#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/amqp/value.hpp"
#include "core/queue/queue_type.hpp"
#include "core/support/pattern.hpp"

namespace brokersim::core {

enum class PolicyScope : std::uint8_t { all, exchanges, queues, classic_queues, quorum_queues, streams };

/// What a policy is tested against.
struct PolicyTarget {
  std::string_view name;
  /// An exchange has no queue type.
  std::optional<QueueType> queue_type;
  bool takes_leader_locator = true;
};

struct Policy {
  std::string name;
  Pattern pattern;
  PolicyScope scope = PolicyScope::all;
  std::int64_t priority = 0;
  Table definition;
  bool is_operator_policy = false;

  /// Whether the policy's pattern and scope match the target.
  [[nodiscard]] bool aims_at(const PolicyTarget& target) const;
  /// Returns a key that the target's type does not support, or null. Such a key makes the broker skip the policy.
  [[nodiscard]] const std::string* unsupported_key(const PolicyTarget& target) const;
};

/// The policies and operator policies of a virtual host.
class Policies {
 public:
  void set(Policy policy);
  bool clear(const std::string& name, bool is_operator_policy);

  [[nodiscard]] const std::vector<Policy>& all() const { return policies_; }
  /// The policies and operator policies whose pattern and scope match, in the order of `all`.
  [[nodiscard]] std::vector<const Policy*> aiming_at(const PolicyTarget& target) const;
  /// Returns the one policy, or operator policy, that applies, or null.
  [[nodiscard]] const Policy* winner(const PolicyTarget& target, bool is_operator_policy) const;
  /// Merges the definitions of the policy and the operator policy that apply.
  [[nodiscard]] Table definition_for(const PolicyTarget& target) const;

 private:
  using Identity = std::pair<std::string, bool>;

  [[nodiscard]] const Policy& policy_of(const Identity& identity) const;
  /// Leaves out most of the policies that cannot match the name, without trying their patterns.
  [[nodiscard]] std::vector<const Policy*> candidates_for(std::string_view name) const;

  /// Policies are sorted by falling priority, then by name.
  std::vector<Policy> policies_;
  std::map<Identity, std::int64_t> priorities_;
  /// The policies by their `required_texts`.
  std::map<std::string, std::set<Identity>, std::less<>> by_text_;
};

/// Returns the stricter of two limits on the same thing. A negative value means no limit.
std::int64_t stricter_limit(std::int64_t left, std::int64_t right);

}  // namespace brokersim::core
