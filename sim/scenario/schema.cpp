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
              {"Of each connection, each way, such as `100MB/s` or `1Gbit/s`.", "no limit"}),
          key("socket_buffer", network.socket_buffer, random_size(), "3.5MiB",
              "What a connection holds, each way, before its sender must wait."),
          key("idle_timeout", network.idle_timeout, period(), unset,
              {"A load balancer, NAT or firewall drops a connection that carries nothing, not even a heartbeat, for "
               "this long.",
               "never"}),
          key("after_idle_timeout", network.after_idle_timeout, choice<AfterIdleTimeout>({"reset", "silence", "close"}),
              "reset",
              "What it does then: answer the next write with a reset, drop all packets, or tell both ends at once.")};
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
      key("name", scenario.name, text(), unset, {"", "the name of the file"}),
      key("description", scenario.description, text(), unset, "For people."),
      key("seed", scenario.seed, integer(0, largest_count), "1", "Decides every random draw."),
      key("duration", scenario.duration, duration_format, unset,
          {"The most virtual time.",
           "60s if a publisher would never stop, otherwise 1h; longer if recorded arrivals need it; 2min with "
           "programs"}),
      {"definitions", "file", unset,
       "A RabbitMQ export, relative to this file. The lists below add to it or override it.", read_text},
      {"$schema", "file", unset, "For editors: what `brokersim schema` prints.", read_text},
      traffic_key(),
      section("broker", scenario.broker, "The broker."),
      section("network", scenario.network, "The network.")};
  const Keys actors{
      list("publishers", scenario.publishers, "Who sends messages."),
      list("consumers", scenario.consumers, "Who handles them."),
      list("downstreams", scenario.downstreams, "Services that handlers call."),
      list("programs", scenario.programs, "Real programs, which only [`brokersim test`](testing.md) starts."),
      section("marks", scenario.marks,
              "How programs say what they did with a message: a regular expression for their output, whose first group "
              "is the id, or [`call` or a Python function](reference/python-programs.md#marks)."),
      list("faults", scenario.faults, "What goes wrong. Each needs `at`, `every` or `when`."),
      list("changes", scenario.changes, "[Planned steps](migration.md), each with one thing to do."),
      key("expect", scenario.expectations, Format<std::vector<Expectation>>{"mapping", read_expectations}, unset,
          "Paths in the result, each with a value, `min` or `max`. It sets the exit status.")};
  return joined(joined(settings, topology_keys()), actors);
}

}  // namespace brokersim
