#include "sim/explain/strikes.hpp"

namespace brokersim {
namespace {

/// A client may notice long after the strike, and a route stays gone.
bool has_aftermath(FaultKind kind, Cause cause) {
  switch (cause) {
    case Cause::connection_reset: return kind == FaultKind::connection_reset;
    case Cause::broker_down: return stops_the_broker(kind);
    case Cause::black_hole:
    case Cause::heartbeat_timeout:
      return kind == FaultKind::black_hole || kind == FaultKind::power_loss || kind == FaultKind::broker_pause ||
             kind == FaultKind::publisher_pause;
    case Cause::not_connected:
      return kind <= FaultKind::partition || kind == FaultKind::connection_reset || kind == FaultKind::black_hole;
    case Cause::route_removed:
    case Cause::dead_letter_unroutable:
      return stops_the_broker(kind) || kind == FaultKind::queue_deleted || kind == FaultKind::binding_removed ||
             kind == FaultKind::consumer_crash || kind == FaultKind::connection_reset;
    default: return false;
  }
}

}  // namespace

std::vector<Encounter> faults_between(const World& world, Time from, Time to, Cause cause) {
  constexpr std::size_t most_strikes = 3;
  std::vector<Encounter> encounters;
  for (std::size_t index = 0; index < world.faults().size(); ++index) {
    const Fault& fault = world.faults()[index];
    Encounter encounter{&fault.spec()};
    std::optional<Fault::Strike> earlier;
    // A fault lists only its first strikes, but its schedule can be played again.
    FaultSchedule schedule(world.scenario(), index);
    for (std::uint64_t struck = 0; struck < fault.fired() && schedule.next() <= to; ++struck, schedule.advance()) {
      const Fault::Strike strike{schedule.next(), schedule.next_downtime()};
      if (strike.at + strike.downtime < from) {
        earlier = strike;
        continue;
      }
      ++encounter.count;
      encounter.strikes.resize(std::min(encounter.strikes.size(), most_strikes - 1));
      encounter.strikes.push_back(strike);
    }
    if (encounter.count == 0 && earlier && has_aftermath(fault.spec().kind, cause)) {
      encounter = {&fault.spec(), 1, {*earlier}};
    }
    if (encounter.count > 0) {
      encounters.push_back(std::move(encounter));
    }
  }
  return encounters;
}

}  // namespace brokersim
