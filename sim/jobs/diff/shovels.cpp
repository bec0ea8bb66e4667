// Shovels are told apart by what they read, since their names mean nothing to a message.

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/diff/topologies.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule shovel_route_lost{"shovel-route-lost", "What a shovel moved no longer gets to its destination."};
constexpr Rule shovel_weaker{"weaker-shovel",
                             "A shovel loses or leaves messages in a case that it came through before."};

constexpr const char* stand_in_source = "shovel-source";
constexpr const char* stand_in_target = "shovel-destination";

auto source_of(const ShovelSpec& shovel) {
  const ShovelSpec::End& end = shovel.source;
  return std::tuple(end.is_local, end.vhost, end.queue, end.exchange);
}

auto destination_of(const ShovelSpec& shovel) {
  const ShovelSpec::End& end = shovel.destination;
  return std::tuple(end.is_local, end.vhost, end.queue, end.exchange, end.routing_key);
}

class ShovelComparison {
 public:
  /// `successors` read from the same queue or exchange after the change.
  ShovelComparison(Topologies& topologies, const ShovelSpec& shovel, std::vector<const ShovelSpec*> successors,
                   Changes& changes)
      : topologies_(topologies), shovel_(shovel), successors_(std::move(successors)), changes_(changes) {}

  void run() {
    std::stable_partition(successors_.begin(), successors_.end(),
                          [&](const ShovelSpec* each) { return each->name == shovel_.name; });
    std::stable_partition(successors_.begin(), successors_.end(),
                          [&](const ShovelSpec* each) { return destination_of(*each) == destination_of(shovel_); });
    const ShovelSpec* successor = successors_.empty() ? nullptr : successors_.front();
    if (shovel_.is_modelled && (successor == nullptr || successor->is_modelled)) {
      compare_routes();
    } else if (successor == nullptr || destination_of(*successor) != destination_of(shovel_) ||
               successor->source.routing_key != shovel_.source.routing_key) {
      add(shovel_route_lost, "",
          successor == nullptr ? "is gone, or reads elsewhere" : "has another key or destination", {});
    }
    if (successor != nullptr) {
      compare_settings(*successor);
    }
  }

 private:
  void add(const Rule& rule, const char* cause, const std::string& text, Planner planner) {
    changes_.regressions.push_back({&rule, shovel_.vhost, shovel_.name, cause,
                                    fmt::format("shovel '{}' {}", shovel_.name, text),
                                    successors_.empty() ? Location{} : successors_.front()->where, std::move(planner)});
  }

  /// The shovel that takes the message after the change, or null.
  static const ShovelSpec* mover_of(const Probe& probe, const std::vector<const ShovelSpec*>& shovels,
                                    const Vhost& from) {
    const auto found = std::ranges::find_if(shovels, [&](const ShovelSpec* each) {
      return each->source.queue || std::ranges::count(route_of(*from.surveys.after, probe).queues,
                                                      from.queue(true, each->source_queue())) > 0;
    });
    return found != shovels.end() ? *found : nullptr;
  }

  static Probe moved_by(const ShovelSpec& shovel, Probe probe) {
    std::tie(probe.exchange, probe.key) = shovel.address_for(probe.exchange, probe.key);
    return probe;
  }

  void compare_routes() {
    Vhost& from = topologies_.vhost(shovel_.source.vhost);
    Vhost& to = topologies_.vhost(shovel_.destination.vhost);
    const auto route_after = [&](const Probe& probe) {
      const ShovelSpec* mover = mover_of(probe, successors_, from);
      return mover != nullptr && mover->destination.vhost == to.name()
                 ? route_of(*to.surveys.after, moved_by(*mover, probe))
                 : core::Route{};
    };
    const bool is_same = !successors_.empty() && destination_of(*successors_.front()) == destination_of(shovel_) &&
                         successors_.front()->source.routing_key == shovel_.source.routing_key;
    std::optional<Loss> found;
    for (const auto& [kind, origin] : from.routes.arrivals_at(*from.queue(false, shovel_.source_queue()))) {
      const Passage passage{
          shovel_.address_for(origin, "").first,
          shovel_.destination.queue ? shovel_.destination.queue : shovel_.destination.routing_key,
          !is_same,
          {[&](const Probe& probe) { return route_of(*to.surveys.before, moved_by(shovel_, probe)); }, route_after}};
      to.routes.find_losses(passage, origin, kind, [&](const Loss& loss) { return !(found = loss); });
      if (found) {
        return report(*found, mover_of(found->message, successors_, from), to);
      }
    }
  }

  void report(const Loss& loss, const ShovelSpec* mover, const Vhost& to) {
    const auto planner = [loss, &to, shovels = Both<const ShovelSpec*>{&shovel_, mover}](bool is_after) {
      audit::Experiment plan = to.publish_to(is_after, loss.queue->name());
      const core::Queue* target = std::exchange(plan.queue, nullptr);
      plan.message = {"", stand_in_source, loss.message.headers};
      plan.new_queues = {stand_in_source};
      target != nullptr ? plan.other_routes.push_back({"", target->name()})
                        : plan.new_queues.push_back(loss.queue->name());
      if (const ShovelSpec* shovel = shovels.on(is_after);
          shovel != nullptr && shovel->destination.vhost == to.name()) {
        const Probe& copy = plan.other_routes.emplace_back(moved_by(*shovel, loss.message));
        if (plan.survey->vhost().find_exchange(copy.exchange) == nullptr) {
          plan.new_exchanges.push_back(copy.exchange);
        }
        plan.shovel = fmt::format(
            "name: mover, component: shovel, value: {{src-queue: {}, dest-exchange: {}, dest-exchange-key: {}}}",
            stand_in_source, yaml::quote(copy.exchange), yaml::quote(copy.key));
      }
      read_all(plan, target != nullptr ? *target : *loss.queue);
      return std::vector{plan.tell("A plain queue stands in for the shovel's source.")};
    };
    add(shovel_route_lost, "",
        fmt::format("no longer brings a message with {} to queue '{}'", describe(loss.message), loss.queue->name()),
        planner);
  }

  /// Both sides move `count` messages between stand-ins.
  [[nodiscard]] Planner between_stand_ins(const ShovelSpec& successor, std::uint64_t count, const char* rate,
                                          const char* fault) const {
    return [=, &vhost = topologies_.vhost(shovel_.vhost),
            shovels = Both<const ShovelSpec*>{&shovel_, &successor}](bool is_after) {
      const ShovelSpec& shovel = *shovels.on(is_after);
      audit::Experiment plan = vhost.publish_to(is_after, stand_in_source);
      plan.new_queues = {stand_in_source, stand_in_target};
      plan.shovel = fmt::format(
          "name: mover, component: shovel, value: {{src-queue: {}, dest-queue: {}, ack-mode: {}, reconnect-delay: "
          "{}{}}}",
          stand_in_source, stand_in_target, name_of(shovel.ack_mode), shovel.reconnect_delay / second,
          shovel.delete_after ? ", src-delete-after: 1" : "");
      plan.count = count;
      plan.publisher += fmt::format(", rate: {}", rate);
      plan.faults = {fault};
      plan.duration = 10 * minute;
      plan.consumers.push_back(fmt::format("{{name: worker, queue: {}}}", stand_in_target));
      plan.expect({"processed"}, std::to_string(count)).tell("Two plain queues stand in for its ends.");
      audit::Experiment refusal = plan;
      refusal.new_queues.pop_back();
      refusal.shovel.insert(refusal.shovel.size() - 1,
                            ", dest-queue-args: {x-max-length: 1, x-overflow: reject-publish}");
      refusal.consumers = {fmt::format("{{name: worker, queue: {}, start: 50ms}}", stand_in_target)};
      refusal.faults.clear();
      return std::vector{plan.tell("It loses its connection."), refusal.tell("Its destination is full for a moment.")};
    };
  }

  void compare_settings(const ShovelSpec& successor) {
    constexpr const char* outage = "{kind: connection_reset, target: shovel/mover, at: 5ms, for: 1s}";
    if (successor.ack_mode > shovel_.ack_mode) {
      add(shovel_weaker, "ack-mode",
          fmt::format("has the ack-mode {}, and had {}", name_of(successor.ack_mode), name_of(shovel_.ack_mode)),
          between_stand_ins(successor, 100, "10000/s", outage));
    }
    if (successor.reconnect_delay == 0 && shovel_.reconnect_delay > 0) {
      add(shovel_weaker, "reconnect-delay", "no longer reconnects", between_stand_ins(successor, 3, "1/s", outage));
    }
    if (successor.delete_after && !shovel_.delete_after) {
      add(shovel_weaker, "src-delete-after", "now deletes itself", between_stand_ins(successor, 3, "1/s", outage));
    }
  }

  Topologies& topologies_;
  const ShovelSpec& shovel_;
  std::vector<const ShovelSpec*> successors_;
  Changes& changes_;
};

}  // namespace

void compare_shovels(Topologies& topologies, Changes& changes) {
  std::map<decltype(source_of({})), std::vector<const ShovelSpec*>> successors;
  for (const ShovelSpec& shovel : topologies.files().after.topology.shovels) {
    if (shovel.lacks.empty()) {
      successors[source_of(shovel)].push_back(&shovel);
    }
  }
  for (const ShovelSpec& shovel : topologies.files().before.topology.shovels) {
    // One that deletes itself is meant to be gone from a later export.
    if (shovel.lacks.empty() && !shovel.step && (!shovel.delete_after || successors.contains(source_of(shovel)))) {
      ShovelComparison(topologies, shovel, successors[source_of(shovel)], changes).run();
    }
  }
}

}  // namespace brokersim::diff
