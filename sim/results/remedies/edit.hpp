#pragma once

#include <optional>

#include "core/virtual_host.hpp"
#include "sim/results/remedies/draft.hpp"

namespace brokersim::remedies {

/// One setting of a queue or an exchange. A live broker takes a policy and refuses a changed argument, so each key goes
/// into a policy, unless an argument or an operator policy would win over that. Keys are named as in a policy.
class Edit {
 public:
  Edit(Draft& draft, const core::Queue& queue);
  Edit(Draft& draft, const std::string& vhost, const core::method::ExchangeDeclare& exchange);
  /// For a quorum queue that the patch itself adds.
  Edit(Draft& draft, std::string vhost, std::string new_queue);

  /// The definition of the policy that applies at the start, without the operator policy.
  [[nodiscard]] const core::Table& policy() const;

  /// Whether the policy that applies has this key, or one that the type of the queue makes it skip.
  [[nodiscard]] bool is_aimed_at_with(const std::string& key) const;

  Edit& put(const std::string& key, const core::Value& value);
  /// Raises a limit wherever it is lower, as the strictest of them counts.
  Edit& raise(const std::string& key, std::int64_t limit);
  Edit& remove(const std::string& key);
  /// Sets `durable`, `auto_delete` or an argument.
  Edit& declare(const Path& keys, const Json& value);
  /// Also takes out what a quorum queue refuses, and keeps the rest of its policy in force.
  Edit& make_quorum(const core::Queue& queue);
  /// Replaces the policy that would apply by one of these keys alone.
  Edit& shield(const core::Table& definition);

  /// Something that the setting needs first, such as a queue to send to.
  Edit& after(Assignment assignment);
  /// Adds the setting to the draft, unless all was set already. Without a text, its words list its keys.
  void finish(const std::string& text = "", bool parks = false);

 private:
  /// A policy that matches the object, and the path of its definition.
  struct Layer {
    const core::Policy* policy;
    Path path;
  };

  void find_policies();
  [[nodiscard]] core::PolicyTarget target() const;
  [[nodiscard]] std::string argument_for(const std::string& key) const { return type_ ? "x-" + key : key; }
  [[nodiscard]] std::string title() const;
  /// Gives the value to each argument and policy whose own value, or lack of one, `is_wrong` objects to.
  template <typename IsWrong>
  void correct(const std::string& key, const Json& value, IsWrong is_wrong);
  void write_policy(const Path& definition, const std::string& key, const Json& value);
  /// The path of a definition that can change without touching other objects. The policy is added if need be.
  Path own_policy();
  Path add_policy(core::Table definition);

  Draft& draft_;
  std::string vhost_;
  std::string name_;
  std::optional<core::QueueType> type_;
  core::Table arguments_;
  /// Where the scenario declares the object. It is empty if only a real program does.
  Path home_;
  /// The declaration of a queue that the scenario may leave to a shovel.
  std::optional<Assignment> declaration_;
  core::Policies matching_;
  const core::Policy* winner_ = nullptr;
  /// The operator policy, and the policies that planned changes set.
  std::optional<Layer> imposed_;
  std::vector<Layer> planned_;
  Path own_policy_;
  std::size_t removed_ = 0;
  Setting setting_;
  std::vector<std::string> declared_;
  std::vector<std::string> by_policy_;
};

}  // namespace brokersim::remedies
