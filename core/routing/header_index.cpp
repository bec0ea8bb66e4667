#include "core/routing/header_index.hpp"

#include <algorithm>

namespace brokersim::core {

HeaderIndex::HeaderIndex(const std::set<Binding>& bindings) {
  for (const Binding& binding : bindings) {
    const std::string mode = find_as<std::string>(binding.arguments, "x-match").value_or("all");
    Rule& rule = rules_.emplace_back(Rule{&binding, mode.starts_with("any"), {}});
    for (const auto& argument : binding.arguments) {
      if (argument.first != "x-match" && (!argument.first.starts_with("x-") || mode.ends_with("-with-x"))) {
        rule.conditions.push_back(&argument);
      }
    }
    file(rule, rules_.size() - 1);
  }
}

// An `any` rule is filed under each of its conditions, and an `all` rule under the one with the fewest rules so far.
void HeaderIndex::file(const Rule& rule, std::size_t index) {
  Indexes* shortest = nullptr;
  for (const Table::value_type* condition : rule.conditions) {
    Indexes& list = by_header_[condition->first][condition->second];
    if (rule.needs_only_one) {
      list.push_back(index);
    } else if (shortest == nullptr || list.size() < shortest->size()) {
      shortest = &list;
    }
  }
  if (!rule.needs_only_one) {
    (shortest != nullptr ? *shortest : unconditional_).push_back(index);
  }
}

bool HeaderIndex::Rule::holds_for(const Content& content) const {
  const auto is_met = [&](const Table::value_type* condition) {
    const Value* header = content.routing_header(condition->first);
    return header != nullptr && (condition->second.as<std::monostate>() != nullptr || *header == condition->second);
  };
  return needs_only_one ? std::any_of(conditions.begin(), conditions.end(), is_met)
                        : std::all_of(conditions.begin(), conditions.end(), is_met);
}

void HeaderIndex::match(const Content& content, std::vector<const Binding*>& matches) const {
  static const Value whatever;
  Indexes candidates = unconditional_;
  for (const auto& [name, by_value] : by_header_) {
    const Value* header = content.routing_header(name);
    if (header == nullptr) {
      continue;
    }
    for (const Value* value : {header, &whatever}) {
      if (const auto found = by_value.find(*value); found != by_value.end()) {
        candidates.insert(candidates.end(), found->second.begin(), found->second.end());
      }
    }
  }
  std::sort(candidates.begin(), candidates.end());
  candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
  for (const std::size_t index : candidates) {
    if (rules_[index].holds_for(content)) {
      matches.push_back(rules_[index].binding);
    }
  }
}

}  // namespace brokersim::core
