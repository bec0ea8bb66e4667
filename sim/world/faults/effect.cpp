#include "sim/world/faults/effect.hpp"

#include "sim/world/faults/client_effect.hpp"
#include "sim/world/faults/node_effect.hpp"
#include "sim/world/faults/topology_effect.hpp"

namespace brokersim {
namespace {

class DownstreamEffect final : public Effect {
 public:
  DownstreamEffect(Deployment& deployment, const FaultSpec& spec) : deployment_(deployment), spec_(spec) {}

  void strike(Time until, Dice /*dice*/, Exposure& caught) override {
    for (Downstream& downstream : deployment_.shared.downstreams) {
      if (spec_.aims_at(downstream.name())) {
        downstream.go_down(until, caught.deliveries);
      }
    }
  }

 private:
  Deployment& deployment_;
  const FaultSpec& spec_;
};

}  // namespace

std::unique_ptr<Effect> Effect::create(Deployment& deployment, const FaultSpec& spec) {
  const auto on_nodes = [&](NodeEffect::Action action) {
    return std::make_unique<NodeEffect>(deployment, spec, action);
  };
  const auto on_clients = [&](ClientEffect::Action action) {
    return std::make_unique<ClientEffect>(deployment, spec, action);
  };
  const auto on_topology = [&](TopologyEffect::Action action) {
    return std::make_unique<TopologyEffect>(deployment, spec, action);
  };
  using enum FaultKind;
  switch (spec.kind) {
    case broker_restart:
    case broker_kill:
    case power_loss: return on_nodes(NodeEffect::Action::stop);
    case broker_pause: return on_nodes(NodeEffect::Action::freeze);
    case partition: return on_nodes(NodeEffect::Action::split_off);
    case slow_disk: return on_nodes(NodeEffect::Action::slow_disk);
    case disk_stall: return on_nodes(NodeEffect::Action::stall_disk);
    case memory_alarm:
    case disk_alarm: return on_nodes(NodeEffect::Action::raise_alarm);
    case connection_reset: return on_clients(ClientEffect::Action::reset);
    case black_hole: return on_clients(ClientEffect::Action::black_hole);
    case latency_spike: return on_clients(ClientEffect::Action::slow_down);
    case program_crash:
    case publisher_crash:
    case consumer_crash: return on_clients(ClientEffect::Action::crash);
    case publisher_pause:
    case consumer_pause: return on_clients(ClientEffect::Action::pause);
    case consumer_stop: return on_clients(ClientEffect::Action::stop);
    case queue_deleted: return on_topology(TopologyEffect::Action::delete_queues);
    case exchange_deleted: return on_topology(TopologyEffect::Action::delete_exchanges);
    case binding_removed: return on_topology(TopologyEffect::Action::remove_bindings);
    case binding_added: return on_topology(TopologyEffect::Action::add_bindings);
    case downstream_outage: return std::make_unique<DownstreamEffect>(deployment, spec);
  }
  throw std::logic_error("a fault has no kind");
}

}  // namespace brokersim
