#pragma once

#include <cstdint>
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
  /// Nothing for an exchange.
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

  /// By pattern and scope.
  [[nodiscard]] bool aims_at(const PolicyTarget& target) const;
  /// A key that the target's type does not support, which makes the broker skip the whole policy; or null.
  [[nodiscard]] const std::string* unsupported_key(const PolicyTarget& target) const;
};

/// The policies and operator policies of a virtual host.
class Policies {
 public:
  void set(Policy policy);
  bool clear(const std::string& name, bool is_operator_policy);

  [[nodiscard]] const std::vector<Policy>& all() const { return policies_; }
  /// The one policy, or operator policy, that applies; or null.
  [[nodiscard]] const Policy* winner(const PolicyTarget& target, bool is_operator_policy) const;
  /// Both winners' definitions, merged.
  [[nodiscard]] Table definition_for(const PolicyTarget& target) const;

 private:
  /// By falling priority, then by name.
  std::vector<Policy> policies_;
};

/// Of two limits on the same thing, the one that counts. A negative one means no limit.
std::int64_t stricter_limit(std::int64_t left, std::int64_t right);

}  // namespace brokersim::core
