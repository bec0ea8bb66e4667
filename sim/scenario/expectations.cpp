#include "sim/scenario/expectations.hpp"

#include <limits>

namespace brokersim {
namespace {

bool is_range(const DocumentNode& node) {
  return node.kind == DocumentNode::Kind::map && (node.find("min") != nullptr || node.find("max") != nullptr);
}

void collect(const DocumentNode& map, const Path& prefix, std::vector<Expectation>& expectations) {
  const auto any_number = formats::number(std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max());
  for (const DocumentNode& item : map.items) {
    Expectation expectation{.path = prefix, .where = item.where};
    for (std::string& part : parse_path(item.key, item.where)) {
      expectation.path.push_back(std::move(part));
    }
    if (is_range(item)) {
      read_keys(item, {key("min", expectation.min, any_number, unset), key("max", expectation.max, any_number, unset)});
    } else if (item.kind == DocumentNode::Kind::scalar) {
      expectation.value = item;
    } else if (item.kind == DocumentNode::Kind::map && !item.items.empty()) {
      collect(item, expectation.path, expectations);
      continue;
    } else {
      throw expected(item, "a value, or a mapping with min or max");
    }
    expectations.push_back(std::move(expectation));
  }
}

}  // namespace

std::vector<Expectation> read_expectations(const DocumentNode& node) {
  if (node.kind != DocumentNode::Kind::map) {
    throw expected(node, "a mapping such as {lost: 0}");
  }
  std::vector<Expectation> expectations;
  collect(node, {}, expectations);
  return expectations;
}

}  // namespace brokersim
