#include "sim/scenario/schema.hpp"

#include "sim/scenario/expectations.hpp"
#include "sim/scenario/size_limits.hpp"

namespace brokersim {

using namespace formats;

// This overload is found by argument-dependent lookup, so it cannot be in the unnamed namespace.
static Keys keys_of(NetworkSpec& network) {
  return {key("rtt", network.rtt, random_time(), "1ms", "The round trip between a client and the broker."),
          key("cluster_rtt", network.cluster_rtt, duration(), "500us", "The round trip between two nodes."),
          key("bandwidth", network.bandwidth, Format<double>{"bandwidth", read_bandwidth}, unset,
              {"The bandwidth of each connection in each direction, such as `100MB/s` or `1Gbit/s`.", "no limit"}),
          key("socket_buffer", network.socket_buffer, random_size(), "3.5MiB",
              "How much a connection buffers in each direction before its sender must wait."),
          key("idle_timeout", network.idle_timeout, period(), unset,
              {"A load balancer, NAT or firewall drops a connection that carries nothing, not even a heartbeat, for "
               "this long.",
               "never"}),
          key("after_idle_timeout", network.after_idle_timeout, choice<AfterIdleTimeout>({"reset", "silence", "close"}),
              "reset",
              "How an idle connection is dropped. `reset` answers the next write with a reset, `silence` drops all "
              "packets, and `close` tells both ends at once.")};
}

namespace {

template <typename Item>
Key list(std::string_view name, std::vector<Item>& items, Help help) {
  const auto read = [&items](const DocumentNode& node) {
    for (const DocumentNode& item : limited_items(node)) {
      read_keys(item, keys_of(items.emplace_back()));
    }
  };
  return {name, "list", unset, help, read, [] {
            Item example;
            return keys_of(example);
          }};
}

/// `read_scenario` replaces the traffic by its clients first, so there is nothing left to read.
Key traffic_key() {
  std::optional<TrafficSpec> example;
  Key traffic = section("traffic", example, {"Imports the [load of a whole system](traffic.md).", "none"});
  traffic.read = [](const DocumentNode& /*node*/) {};
  return traffic;
}

}  // namespace

Keys keys_of(Scenario& scenario) {
  const Format<Time> duration_format{"random time", [&scenario](const DocumentNode& node) {
                                       return positive_random_time().parse(node).draw(scenario.dice().with("duration"));
                                     }};
  const Keys settings{
      key("name", scenario.name, text(), unset, {"What results call the scenario.", "the name of the file"}),
      key("description", scenario.description, text(), unset, "A note for readers, which has no effect."),
      key("seed", scenario.seed, integer(0, largest_count), "1",
          "Seeds all randomness. The same seed gives the same run."),
      key("duration", scenario.duration, duration_format, unset,
          {"The longest that the run may last, in simulated time.",
           "60s if a publisher would never stop, otherwise 1h; longer if recorded arrivals need it; 2min with "
           "programs"}),
      {"definitions", "file", unset,
       "A RabbitMQ export, relative to this file. The lists below add to it or override it.", read_text},
      {"$schema", "file", unset,
       "The JSON Schema that your editor checks this file with. `brokersim schema` prints it.", read_text},
      traffic_key(),
      section("broker", scenario.broker, "The RabbitMQ nodes and their settings."),
      section("network", scenario.network, "The network between the clients and the nodes.")};
  const Keys actors{
      list("publishers", scenario.publishers, "The clients that publish messages."),
      list("consumers", scenario.consumers, "The clients that consume messages."),
      list("downstreams", scenario.downstreams, "Services that handlers call."),
      list("programs", scenario.programs, "Real programs, which only [`brokersim test`](../testing.md) starts."),
      section(
          "marks", scenario.marks,
          "How programs report what they did with a message. Each mark is a regular expression for their output, whose "
          "first group is the message's id, or [`call` or a Python function](python-programs.md#marks)."),
      list("faults", scenario.faults, "The crashes and outages to inject. Each needs `at`, `every` or `when`."),
      list("changes", scenario.changes, "[Planned steps](../migration.md), each with one thing to do."),
      key("expect", scenario.expectations, Format<std::vector<Expectation>>{"mapping", read_expectations}, unset,
          "What the run must show, as in `{lost: 0}`. Each key is a path in the result, with a value, a `min` or a "
          "`max`. A check that fails makes the exit status 1.")};
  return joined(joined(settings, topology_keys()), actors);
}

}  // namespace brokersim
