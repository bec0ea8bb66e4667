#include <gtest/gtest.h>

#include <algorithm>

#include "core/routing/exchange.hpp"
#include "core/support/hash.hpp"

namespace brokersim::test {
namespace {

/// Bindings and messages from so few words that they often meet.
class RoutingInventor {
 public:
  std::size_t below(std::size_t limit) { return mix(1, ++draws_) % limit; }

  std::string key() {
    std::string text;
    for (std::size_t words = below(4); words > 0; --words) {
      text += std::string(1, "ab*#"[below(4)]) + (words > 1 ? "." : "");
    }
    return text;
  }

  core::Table headers() {
    const std::vector<core::Value> values{{}, {std::int64_t{1}}, {std::string("1")}};
    core::Table table;
    for (const char* name : {"a", "b", "x-c"}) {
      if (below(2) == 0) {
        table[name] = values[below(values.size())];
      }
    }
    return table;
  }

  core::Binding binding() {
    const std::vector<std::string> modes{"all", "any", "all-with-x", "any-with-x"};
    core::Binding made{key(), "d" + std::to_string(below(8)), below(2) == 0, headers()};
    if (below(4) > 0) {
      made.arguments["x-match"] = {modes[below(modes.size())]};
    }
    return made;
  }

 private:
  std::uint64_t draws_ = 0;
};

std::vector<const core::Binding*> matching_alone(const core::Exchange& exchange, const core::Content& content) {
  std::vector<const core::Binding*> matches;
  for (const core::Binding& binding : exchange.bindings()) {
    core::Exchange single(exchange.declaration());
    single.bind(binding);
    if (!single.match(content).empty()) {
      matches.push_back(&binding);
    }
  }
  return matches;
}

void check_while_bindings_change(const std::string& type) {
  RoutingInventor inventor;
  core::Exchange exchange({.exchange = "x", .type = type});
  std::size_t matched = 0;
  for (int step = 0; step < 500; ++step) {
    const core::Binding binding = inventor.binding();
    const auto goes_there = [&](const core::Binding& other) {
      return other.destination == binding.destination && other.to_exchange == binding.to_exchange;
    };
    const std::set<core::Binding>& bindings = exchange.bindings();
    const auto there = static_cast<std::size_t>(std::count_if(bindings.begin(), bindings.end(), goes_there));
    if (const std::size_t choice = inventor.below(10); choice == 0) {
      const std::size_t others = bindings.size() - there;
      ASSERT_EQ(exchange.unbind_all(binding.destination, binding.to_exchange), there > 0);
      ASSERT_EQ(bindings.size(), others);
    } else if (choice == 1 && there > 0) {
      ASSERT_TRUE(exchange.unbind(core::Binding(*std::find_if(bindings.begin(), bindings.end(), goes_there))));
    } else {
      exchange.bind(binding);
      exchange.bind(binding);
    }
    const core::Content content("x", inventor.key(), {{"headers", {inventor.headers()}}});
    const std::vector<const core::Binding*> matches = exchange.match(content);
    ASSERT_EQ(matches, matching_alone(exchange, content)) << "at step " << step;
    matched += matches.size();
  }
  EXPECT_GT(matched, 500U);
}

TEST(Routing, TopicBindingsMatchAsTheyWouldAloneAndInOrder) { check_while_bindings_change("topic"); }
TEST(Routing, HeaderBindingsMatchAsTheyWouldAloneAndInOrder) { check_while_bindings_change("headers"); }

}  // namespace
}  // namespace brokersim::test
