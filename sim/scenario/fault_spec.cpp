#include "sim/scenario/fault_spec.hpp"

#include <array>

namespace brokersim {
namespace {

struct FaultTraits {
  const char* name;
  Victim victim;
  Time downtime;
};

constexpr Time usual_downtime = 5 * second;
constexpr std::array<FaultTraits, static_cast<std::size_t>(FaultKind::downstream_outage) + 1> fault_traits{{
    {"broker_restart", Victim::node, usual_downtime},
    {"broker_kill", Victim::node, usual_downtime},
    {"power_loss", Victim::node, usual_downtime},
    {"broker_pause", Victim::node, usual_downtime},
    {"partition", Victim::node, usual_downtime},
    {"slow_disk", Victim::node, usual_downtime},
    {"disk_stall", Victim::node, usual_downtime},
    {"memory_alarm", Victim::node, usual_downtime},
    {"disk_alarm", Victim::node, usual_downtime},
    {"connection_reset", Victim::client, 0},
    {"black_hole", Victim::client, usual_downtime},
    {"latency_spike", Victim::client, usual_downtime},
    {"publisher_crash", Victim::publisher, usual_downtime},
    {"publisher_pause", Victim::publisher, usual_downtime},
    {"consumer_crash", Victim::consumer, usual_downtime},
    {"consumer_pause", Victim::consumer, usual_downtime},
    {"queue_deleted", Victim::queue, forever},
    {"binding_removed", Victim::binding, forever},
    {"binding_added", Victim::binding, 0},
    {"downstream_outage", Victim::downstream, usual_downtime},
}};

const FaultTraits& traits_of(FaultKind kind) { return fault_traits.at(static_cast<std::size_t>(kind)); }

}  // namespace

const std::vector<std::string>& fault_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    all.reserve(fault_traits.size());
    for (const FaultTraits& traits : fault_traits) {
      all.emplace_back(traits.name);
    }
    return all;
  }();
  return names;
}

const std::string& name_of(FaultKind kind) { return fault_names().at(static_cast<std::size_t>(kind)); }
Victim victim_of(FaultKind kind) { return traits_of(kind).victim; }
std::string FaultSpec::target() const { return formats::describe_choices(targets); }

bool FaultSpec::aims_at(const std::string& candidate) const {
  return targets.empty() || std::find(targets.begin(), targets.end(), candidate) != targets.end();
}

bool FaultSpec::aims_at(const Topology::Binding& binding) const {
  const core::method::Bind& bind = binding.declaration;
  return aims_at(qualified_name(binding.vhost, bind.destination)) && source.value_or(bind.source) == bind.source &&
         routing_key.value_or(bind.routing_key) == bind.routing_key;
}

Keys keys_of(FaultSpec& fault) {
  using namespace formats;
  const auto read_kind = [&fault](const Node& node) {
    fault.kind = static_cast<FaultKind>(read_choice(node, fault_names()));
    fault.downtime.center = traits_of(fault.kind).downtime;
  };
  const Format<Distribution> span{"random time or forever", [](const Node& node) {
                                    return node.text == "forever" ? Distribution{.center = forever}
                                                                  : random_time().parse(node);
                                  }};
  return {{"kind", describe_choices(fault_names()), required, "See [Faults](faults.md).", read_kind},
          key("name", fault.name, text(), unset, "For paths and results."),
          key("target", fault.targets, names("name or list"), unset,
              "Clients, queues, downstreams, or nodes: `node1` and so on, `leader`, `follower` or `random`. "
              "Default: all that this kind can strike."),
          key("instance", fault.instance, integer(1, largest_int), unset, "Of a client, from 1. Default: all."),
          key("at", fault.at, random_time(), unset, "When it strikes, or first strikes."),
          key("every", fault.every, random_period(), unset,
              "The time from one strike to the next, and to the first unless `at` is given."),
          key("count", fault.count, integer(0, largest_count), unset, "The most strikes of a recurring fault."),
          key("until", fault.until, random_time(), unset, "A recurring fault strikes no later than this."),
          key("for", fault.downtime, span, unset,
              "How long it lasts. Default: 5s; 0 for `connection_reset`; `forever` for a deletion."),
          key("direction", fault.direction, choice<Direction>({"both", "to_broker", "to_client"}), unset,
              "What a `black_hole` swallows. Default: both."),
          key("delay", fault.delay, random_time(), unset,
              "What `latency_spike` adds to a round trip, and `slow_disk` to an fsync. They need it."),
          key("source", fault.source, short_text(), unset, "The exchange of a binding. Default: any."),
          key("routing_key", fault.routing_key, short_text(), unset, "The key of a binding. Default: any.")};
}

}  // namespace brokersim
