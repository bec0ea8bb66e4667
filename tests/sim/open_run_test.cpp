#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "sim/results/plot_data.hpp"
#include "sim/results/result.hpp"
#include "sim/world/world.hpp"
#include "tests/sim/scenario_inventor.hpp"
#include "tests/support.hpp"

namespace brokersim::test {
namespace {

const std::string fanned_out = R"(
exchanges: [{name: in, type: fanout}]
queues: [{name: old}]
bindings: [{source: in, destination: old}]
publishers: [{name: p, exchange: in, count: 1000, rate: 100/s, persistent: true, confirm: {strategy: async}}]
consumers: [{name: c, queue: old}]
)";

/// Counts the copies that entered each queue, by the names that the trace gives.
class Entries final : public TraceSink {
 public:
  void begin(const TraceNames& names) override { queues_ = names.queues; }
  void add_queue(const std::string& name) override { queues_.push_back(name); }
  void write(const TraceRow& row) override {
    if (row.event == Event::enqueued) {
      ++counts[queues_.at(static_cast<std::size_t>(row.queue))];
    }
  }

  std::map<std::string, int> counts;

 private:
  std::vector<std::string> queues_;
};

void add_queue(World& world, const std::string& type) {
  world.cluster().change_topology("/", [&](core::VirtualHost& vhost) {
    vhost.declare_queue({.queue = "new", .durable = true, .arguments = {{"x-queue-type", {type}}}});
    vhost.bind({.source = "in", .destination = "new"});
  });
}

TEST(OpenRun, TakesANewQueueAndBindingAndStillBalances) {
  for (const auto& [type, nodes] : {std::pair{"classic", "1"}, {"quorum", "1"}, {"quorum", "3"}}) {
    const Scenario scenario = read_scenario(source_of(fanned_out, {std::string("broker.nodes=") + nodes}));
    Entries entries;
    World world(scenario, &entries);
    PlotData plots(world);
    world.advance(4 * second);
    EXPECT_EQ(world.cluster().ledger().totals().produced, 400);
    add_queue(world, type);
    world.run();

    const Report report(describe_world(world));
    EXPECT_EQ(report["produced"], 1000);
    EXPECT_EQ(report["confirmed"], 1000);
    EXPECT_EQ(report["processed"], 400);
    EXPECT_EQ(report["parked"], 600);
    EXPECT_EQ(report["queues.new.ready"], 600);
    EXPECT_EQ(entries.counts, (std::map<std::string, int>{{"old", 1000}, {"new", 600}}));
    EXPECT_EQ(plots.describe().at("depth").at("queues").at("new").back(), 600);
  }
}

TEST(OpenRun, OwesARouteThatAFaultRemovedButNotOneThatAPlanDid) {
  const auto lost_with = [](const Changes& changes, bool unbinds) {
    const Scenario scenario = read_scenario(source_of(fanned_out, changes));
    World world(scenario);
    world.advance(4 * second);
    add_queue(world, "classic");
    world.advance(6 * second);
    if (unbinds) {
      world.cluster().change_topology(
          "/", [](core::VirtualHost& vhost) { vhost.bind({.source = "in", .destination = "old", .unbind = true}); });
    }
    world.run();
    return Report(describe_world(world))["lost"];
  };
  EXPECT_EQ(lost_with({}, true), 0);
  EXPECT_EQ(lost_with({"faults=[{kind: binding_removed, target: old, at: 6s}]"}, false), 400);
}

TEST(OpenRun, PausesChangeNothing) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Scenario scenario = read_scenario(source_of(ScenarioInventor(seed).invent()));
    World straight(scenario);
    straight.run();
    World paused(scenario);
    for (Time until = 0; until < scenario.duration; until += 37 * millisecond) {
      paused.advance(until);
    }
    paused.run();
    EXPECT_EQ(describe_world(paused), describe_world(straight)) << seed;
  }
}

}  // namespace
}  // namespace brokersim::test
