#include "sim/faults/effect.hpp"

#include "sim/faults/client_effect.hpp"
#include "sim/faults/node_effect.hpp"
#include "sim/faults/topology_effect.hpp"

namespace brokersim {
namespace {

class DownstreamEffect final : public Effect {
 public:
  DownstreamEffect(Cast& cast, const FaultSpec& spec) : cast_(cast), spec_(spec) {}

  void strike(Time until, Dice /*dice*/, Exposure& caught) override {
    for (Downstream& downstream : cast_.commons.downstreams) {
      if (spec_.aims_at(downstream.name())) {
        downstream.go_down(until, caught.deliveries);
      }
    }
  }

 private:
  Cast& cast_;
  const FaultSpec& spec_;
};

}  // namespace

std::unique_ptr<Effect> Effect::create(Cast& cast, const FaultSpec& spec) {
  switch (victim_of(spec.kind)) {
    case Victim::node: return std::make_unique<NodeEffect>(cast, spec);
    case Victim::queue:
    case Victim::binding: return std::make_unique<TopologyEffect>(cast, spec);
    case Victim::downstream: return std::make_unique<DownstreamEffect>(cast, spec);
    default: return std::make_unique<ClientEffect>(cast, spec);
  }
}

}  // namespace brokersim
