#include "sim/scenario/fault_spec.hpp"

#include <array>

#include "sim/formats/input/scalars.hpp"

namespace brokersim {
namespace {

constexpr FaultTraits describe(FaultKind kind) {
  using enum FaultTraits::Outage;
  constexpr Time usual = 5 * second;
  switch (kind) {
    case FaultKind::broker_restart: return {"broker_restart", Victim::node, stopped, usual, false, true, true};
    case FaultKind::broker_kill: return {"broker_kill", Victim::node, stopped, usual, false, true, true};
    case FaultKind::power_loss: return {"power_loss", Victim::node, stopped, usual, false, true, true};
    case FaultKind::broker_pause: return {"broker_pause", Victim::node, out_of_reach, usual, false, false, false};
    case FaultKind::partition: return {"partition", Victim::node, out_of_reach, usual, false, false, false};
    case FaultKind::slow_disk: return {"slow_disk", Victim::node, none, usual, true, false, false};
    case FaultKind::disk_stall: return {"disk_stall", Victim::node, none, usual, false, false, false};
    case FaultKind::memory_alarm: return {"memory_alarm", Victim::node, none, usual, false, false, false};
    case FaultKind::disk_alarm: return {"disk_alarm", Victim::node, none, usual, false, false, false};
    case FaultKind::connection_reset: return {"connection_reset", Victim::client, none, 0, false, false, true};
    case FaultKind::black_hole: return {"black_hole", Victim::client, none, usual, false, false, false};
    case FaultKind::latency_spike: return {"latency_spike", Victim::client, none, usual, true, false, false};
    case FaultKind::publisher_crash: return {"publisher_crash", Victim::publisher, none, usual, false, true, true};
    case FaultKind::publisher_pause: return {"publisher_pause", Victim::publisher, none, usual, false, false, false};
    case FaultKind::consumer_crash: return {"consumer_crash", Victim::consumer, none, usual, false, false, true};
    case FaultKind::consumer_pause: return {"consumer_pause", Victim::consumer, none, usual, false, false, false};
    case FaultKind::consumer_stop: return {"consumer_stop", Victim::consumer, none, usual, false, false, true};
    case FaultKind::program_crash: return {"program_crash", Victim::program, none, 0, false, true, true};
    case FaultKind::queue_deleted: return {"queue_deleted", Victim::queue, none, forever, false, true, false};
    case FaultKind::exchange_deleted: return {"exchange_deleted", Victim::exchange, none, forever, false, true, false};
    case FaultKind::binding_removed: return {"binding_removed", Victim::binding, none, forever, false, true, false};
    case FaultKind::binding_added: return {"binding_added", Victim::binding, none, 0, false, true, false};
    case FaultKind::downstream_outage:
      return {"downstream_outage", Victim::downstream, none, usual, false, true, false};
  }
  return {};
}

constexpr std::size_t fault_count = [] {
  std::size_t count = 0;
  while (!describe(static_cast<FaultKind>(count)).name.empty()) {
    ++count;
  }
  return count;
}();

constexpr std::array fault_traits = [] {
  std::array<FaultTraits, fault_count> all{};
  for (std::size_t index = 0; index < all.size(); ++index) {
    all.at(index) = describe(static_cast<FaultKind>(index));
  }
  return all;
}();

}  // namespace

const FaultTraits& traits_of(FaultKind kind) { return fault_traits.at(static_cast<std::size_t>(kind)); }

bool is_client(Victim victim) {
  switch (victim) {
    case Victim::client:
    case Victim::publisher:
    case Victim::consumer: return true;
    case Victim::node:
    case Victim::queue:
    case Victim::exchange:
    case Victim::binding:
    case Victim::program:
    case Victim::downstream: break;
  }
  return false;
}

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
std::string FaultSpec::target() const { return formats::describe_choices(targets); }

bool FaultSpec::aims_at(const std::string& candidate) const {
  return targets.empty() || std::find(targets.begin(), targets.end(), candidate) != targets.end();
}

bool FaultSpec::aims_at(const Topology::Binding& binding) const {
  const core::method::Bind& bind = binding.declaration;
  return aims_at(qualified_name(binding.vhost, bind.destination)) && source.value_or(bind.source) == bind.source &&
         routing_key.value_or(bind.routing_key) == bind.routing_key;
}

bool is_stopped_by(const std::vector<FaultSpec>& faults, const std::string& consumer) {
  return std::any_of(faults.begin(), faults.end(), [&](const FaultSpec& fault) {
    return fault.kind == FaultKind::consumer_stop && fault.aims_at(consumer);
  });
}

Keys keys_of(ProtocolMoment& moment) {
  const auto event = [&](WireEvent which, const char* help) {
    const auto read = [&moment, which](const DocumentNode& node) {
      if (moment.count != 0) {
        throw node.error("when: it takes one event. Write a fault for each");
      }
      moment.event = which;
      moment.count = static_cast<std::uint64_t>(read_integer(node, 1, formats::largest_count));
    };
    return Key{wire_event_names.at(static_cast<std::size_t>(which)), "integer", unset, help, read};
  };
  return {
      event(WireEvent::publish, "When the publish with this number, counted from 1, is on its way to the broker."),
      event(WireEvent::enqueued, "When the broker has routed the publish with this number, and has not confirmed it."),
      event(WireEvent::confirmed, "When the confirm with this number has been sent to the program."),
      event(WireEvent::delivered, "When the delivery with this number has been sent to the program."),
      event(WireEvent::ack, "When the acknowledgement with this number is on its way to the broker."),
      event(WireEvent::acked, "When the broker has taken the acknowledgement with this number."),
      key("program", moment.program, formats::text(), unset,
          {"The program whose publishes or deliveries are counted.",
           "those of the programs that the fault aims at, or of all"})};
}

Keys keys_of(FaultSpec& fault) {
  using namespace formats;
  const auto read_kind = [&fault](const DocumentNode& node) {
    fault.kind = static_cast<FaultKind>(read_choice(node, fault_names()));
    fault.downtime.center = traits_of(fault.kind).downtime;
  };
  const Format<Distribution> span{"random time or forever", [](const DocumentNode& node) {
                                    return node.text == "forever" ? Distribution{.center = forever}
                                                                  : random_time().parse(node);
                                  }};
  return {
      {"kind", describe_choices(fault_names()), required, "See [Faults](faults.md).", read_kind, {}, fault_names()},
      key("name", fault.name, text(), unset, "A name to use in `--set` paths and in results."),
      key("target", fault.targets, names("name or list"), unset,
          {"What the fault hits: clients, queues, exchanges, downstreams or nodes. A node is `node1` and so on, "
           "`leader`, `follower` or `random`.",
           "everything that this kind of fault can hit"}),
      key("instance", fault.instance, integer(1, largest_int), unset,
          {"Which instance of a client it hits, counted from 1.", "all"}),
      key("at", fault.at, random_time(), unset, "When the fault happens, or first happens if it recurs."),
      section("when", fault.when,
              "In place of `at`, a [moment](../testing.md#faults) in the traffic of real programs."),
      key("every", fault.every, random_period(), unset,
          "Makes the fault recur at this interval. Without `at`, it first happens after one interval."),
      key("count", fault.count, integer(0, largest_count), unset, "How many times a recurring fault happens at most."),
      key("until", fault.until, random_time(), unset, "A recurring fault does not begin after this time."),
      key("for", fault.downtime, span, unset,
          {"How long the fault lasts. For `consumer_stop`, that counts from when the process exits.",
           "5s; 0 for `connection_reset` and `program_crash`; `forever` for a deletion"}),
      key("direction", fault.direction, choice<Direction>({"both", "to_broker", "to_client"}), unset,
          {"The direction in which a `black_hole` drops packets.", "both"}),
      key("delay", fault.delay, random_time(), unset,
          "What `latency_spike` adds to a round trip, and `slow_disk` to an fsync. Both require this key."),
      key("source", fault.source, short_text(), unset, {"For a fault of a binding, its exchange.", "any"}),
      key("routing_key", fault.routing_key, short_text(), unset, {"For a fault of a binding, its key.", "any"})};
}

}  // namespace brokersim
