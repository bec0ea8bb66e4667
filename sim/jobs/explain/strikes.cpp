#include "sim/jobs/explain/strikes.hpp"

namespace brokersim {
namespace {

/// Whether a fault can bring about `cause` after it is over: a client may notice late, and a route stays gone.
bool has_aftermath(FaultKind kind, Cause cause) {
  const bool met_silence = cause == Cause::black_hole || cause == Cause::heartbeat_timeout;
  const bool had_no_connection = cause == Cause::not_connected;
  const bool had_no_route = cause == Cause::route_removed || cause == Cause::dead_letter_unroutable;
  using enum FaultKind;
  switch (kind) {
    case broker_restart:
    case broker_kill: return cause == Cause::broker_down || had_no_connection || had_no_route;
    case power_loss: return cause == Cause::broker_down || met_silence || had_no_connection || had_no_route;
    case broker_pause:
    case black_hole: return met_silence || had_no_connection;
    case partition: return had_no_connection;
    case connection_reset: return cause == Cause::connection_reset || had_no_connection || had_no_route;
    case publisher_pause: return met_silence;
    case program_crash:
    case consumer_crash:
    case consumer_stop:
    case queue_deleted:
    case binding_removed: return had_no_route;
    case exchange_deleted: return had_no_route || cause == Cause::channel_error || cause == Cause::bystander;
    case slow_disk:
    case disk_stall:
    case memory_alarm:
    case disk_alarm:
    case latency_spike:
    case publisher_crash:
    case consumer_pause:
    case binding_added:
    case downstream_outage: break;
  }
  return false;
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
    for (std::uint64_t struck = 0; struck < fault.fired(); ++struck, schedule.advance()) {
      const Fault::Strike strike = struck < fault.strikes().size()
                                       ? fault.strikes()[struck]
                                       : Fault::Strike{schedule.next(), schedule.next_downtime()};
      if (strike.at > to) {
        break;
      }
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
