#include "sim/results/reach.hpp"

#include <gtest/gtest.h>

#include "tests/support.hpp"

namespace brokersim::test {
namespace {

using HopTexts = std::set<std::string>;

/// Those of the first publisher, as "from kind to".
HopTexts hops_in(const std::string& yaml) {
  constexpr std::array kinds{"publish", "delay", "dead_letter", "handler_publish", "failure_republish"};
  const Scenario scenario = read_scenario(source_of(yaml));
  World world(scenario);
  const std::vector<std::string>& names = world.cluster().accounts().names();
  const std::vector<Reach> reaches = reach_of(world);
  HopTexts texts;
  for (const Reach::Hop& hop : reaches.front().hops) {
    texts.insert((hop.from == unrouted ? "p" : names[hop.from]) + " " + kinds.at(static_cast<std::size_t>(hop.kind)) +
                 " " + names[hop.to]);
  }
  EXPECT_EQ(reach_of(scenario).front().hops, reaches.front().hops);
  return texts;
}

TEST(Reach, FollowsEveryKindOfHopAndNoOtherKey) {
  EXPECT_EQ(hops_in(R"(
exchanges:
  - {name: in, type: topic, arguments: {alternate-exchange: spare}}
  - {name: spare, type: fanout}
  - {name: later, type: x-delayed-message, arguments: {x-delayed-type: direct}}
queues:
  - {name: work, arguments: {x-dead-letter-exchange: "", x-dead-letter-routing-key: wait}}
  - {name: wait, arguments: {x-message-ttl: 100, x-dead-letter-exchange: "", x-dead-letter-routing-key: work}}
  - {name: strays}
  - {name: due}
  - {name: parked}
  - {name: other}
bindings:
  - {source: in, destination: work, routing_key: "a.*"}
  - {source: in, destination: other, routing_key: "b.*"}
  - {source: spare, destination: strays}
  - {source: later, destination: due, routing_key: a.1}
publishers: [{name: p, count: 1, exchange: in, routing_key: a.1}]
consumers:
  - name: c
    queue: work
    handler:
      publish: {exchange: later, headers: {x-delay: 100}}
      on_failure: reject
      give_up: {after: 2, publish: {routing_key: parked}}
)"),
            (HopTexts{"p publish work", "p publish strays", "work dead_letter wait", "wait dead_letter work",
                      "work handler_publish (exchange later)", "(exchange later) delay due",
                      "work failure_republish parked"}));
}

TEST(Reach, HasABindingThatAFaultAdds) {
  EXPECT_EQ(hops_in(R"(
exchanges: [{name: in, type: fanout}]
queues: [{name: late}]
bindings: [{source: in, destination: late}]
publishers: [{name: p, count: 1, exchange: in}]
faults: [{kind: binding_added, target: late, at: 1s}]
)"),
            HopTexts{"p publish late"});
}

TEST(Reach, RoutesDeadLettersByEachReason) {
  EXPECT_EQ(hops_in(R"(
exchanges: [{name: dead, type: headers}]
queues: [{name: work, arguments: {x-dead-letter-exchange: dead}}, {name: expired}, {name: foreign}]
bindings:
  - {source: dead, destination: expired, arguments: {x-match: all-with-x, x-first-death-reason: expired}}
  - {source: dead, destination: foreign, arguments: {x-match: all-with-x, x-first-death-queue: another}}
publishers: [{name: p, count: 1, routing_key: work}]
)"),
            (HopTexts{"p publish work", "work dead_letter expired"}));
}

}  // namespace
}  // namespace brokersim::test
