#include "core/policy.hpp"

#include <gtest/gtest.h>

#include "core/support/hash.hpp"

namespace brokersim::test {
namespace {

TEST(Policies, FindAmongManyWhatTryingEachPatternFinds) {
  std::uint64_t draws = 0;
  const auto text_of = [&](const std::vector<std::string>& parts) {
    std::string text;
    for (std::size_t left = 1 + mix(7, ++draws) % 7; left > 0; --left) {
      text += parts[mix(7, ++draws) % parts.size()];
    }
    return text;
  };
  core::Policies policies;
  for (int index = 0; index < 2000; ++index) {
    try {
      const Pattern pattern(
          text_of({"a", "b", "ab", "ba", "\\.",   ".",   "^",    "$",    "(",   ")",     "(?:",   "(a|b)", "|",
                   "?", "*", "+",  "{",  "{0,2}", "\\d", "[ab]", "[^a]", "[]]", "\\x61", "(?!a)", "(?i)",  "[\\]|]"}));
      core::Policy policy;
      policy.name = std::to_string(index % 900);
      policy.pattern = pattern;
      policy.priority = index % 5;
      policies.set(policy);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  ASSERT_GT(policies.all().size(), 500);
  for (int index = 0; index < 200; ++index) {
    const std::string name = text_of({"a", "b", "A", ".", "1", "]", "{"});
    const core::PolicyTarget target{name, core::QueueType::classic};
    std::vector<const core::Policy*> matching;
    for (const core::Policy& policy : policies.all()) {
      if (policy.pattern.found_in(name)) {
        matching.push_back(&policy);
      }
    }
    ASSERT_EQ(policies.aiming_at(target), matching) << name;
    ASSERT_EQ(policies.winner(target, false), matching.front()) << name;
  }
}

}  // namespace
}  // namespace brokersim::test
