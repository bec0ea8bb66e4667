#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/amqp/content.hpp"
#include "core/routing/binding.hpp"

namespace brokersim::core {

/// The bindings of a headers exchange, indexed by a header that a matching message must have. The bindings must outlive
/// the index.
class HeaderIndex {
 public:
  explicit HeaderIndex(const std::set<Binding>& bindings);

  /// Appends the matching bindings in their sort order.
  void match(const Content& content, std::vector<const Binding*>& matches) const;

 private:
  struct Rule {
    const Binding* binding;
    bool needs_only_one;
    /// A null value asks only that the header is there.
    std::vector<const Table::value_type*> conditions;

    [[nodiscard]] bool holds_for(const Content& content) const;
  };

  /// Positions in `rules_`.
  using Indexes = std::vector<std::size_t>;

  void file(const Rule& rule, std::size_t index);

  std::vector<Rule> rules_;
  std::map<std::string, std::map<Value, Indexes>> by_header_;
  Indexes unconditional_;
};

}  // namespace brokersim::core
