#include "sim/world/faults/fault.hpp"

namespace brokersim {

Fault::Fault(Deployment& deployment, std::size_t index)
    : deployment_(deployment),
      engine_(deployment.cluster.engine()),
      spec_(deployment.cluster.scenario().faults[index]),
      schedule_(deployment.cluster.scenario(), index),
      effect_(Effect::create(deployment, spec_)),
      timer_(engine_, Callback::to<&Fault::strike>(this)),
      check_timer_(engine_, Callback::to<&Fault::check_backlog>(this)) {
  timer_.set_background(spec_.every.has_value());
  check_timer_.set_background(true);
  if (deployment.cluster.scenario().audience != Audience::programs) {
    arm();
  }
}

void Fault::arm() {
  armed_at_ = engine_.now();
  schedule();
}

void Fault::count(const ProgramSpec& program, WireEvent event, std::uint64_t times) {
  if (!spec_.when || spec_.when->event != event) {
    return;
  }
  const ProtocolMoment& moment = *spec_.when;
  const std::vector<ProgramSpec>& programs = deployment_.cluster.scenario().programs;
  const bool aims_at_programs =
      (is_client(victim_of(spec_.kind)) || victim_of(spec_.kind) == Victim::program) &&
      std::any_of(programs.begin(), programs.end(), [&](const ProgramSpec& each) { return spec_.aims_at(each.name); });
  if (moment.program.empty() ? aims_at_programs && !spec_.aims_at(program.name) : moment.program != program.name) {
    return;
  }
  // A moment that passes before the fault is armed is made up for at the next such event.
  events_ += times;
  if (events_ >= moment.count && armed_at_ != never && fired_ == 0 && !timer_.is_set()) {
    timer_.set(engine_.now());
  }
}

void Fault::schedule() {
  if (schedule_.next() != never) {
    timer_.set(armed_at_ + schedule_.next());
  }
}

void Fault::strike() {
  constexpr std::size_t most_listed = 1000;
  const Time downtime = schedule_.next_downtime();
  if (++fired_ <= most_listed) {
    strikes_.push_back({engine_.now(), downtime});
  }
  if (!backlog_before_) {
    backlog_before_ = deployment_.backlog();
  }
  over_at_ = std::max(over_at_, engine_.now() + downtime);
  effect_->strike(engine_.now() + downtime, schedule_.next_dice(), caught_);
  if (spec_.when && caught_.is_empty()) {
    ++(spec_.when->event < WireEvent::delivered ? caught_.publishes : caught_.deliveries);
  }
  check_timer_.set(over_at_);
  schedule_.advance();
  schedule();
}

void Fault::check_backlog() {
  if (!backlog_before_ || engine_.now() < over_at_) {
    return;
  }
  over_at_ = over_at();
  if (engine_.now() < over_at_) {
    check_timer_.set(std::max(over_at_, engine_.now() + 10 * millisecond));
    return;
  }
  effect_->on_over(caught_);
  const Time elapsed = engine_.now() - over_at_;
  if (deployment_.backlog() <= *backlog_before_ + deployment_.usual_traffic() && deployment_.has_recovered()) {
    longest_drain_ = std::max(longest_drain_, elapsed);
    backlog_before_.reset();
  } else {
    // The gaps grow, so that a drain of any length takes only a few hundred checks.
    check_timer_.set(engine_.now() + std::max(elapsed / 50, 10 * millisecond));
  }
}

void Fault::finish(bool has_drained) {
  over_at_ = over_at();
  effect_->on_over(caught_);
  check_backlog();
  if (has_drained && backlog_before_ && over_at_ < forever) {
    longest_drain_ = std::max(longest_drain_, engine_.now() - over_at_);
    backlog_before_.reset();
  }
}

std::optional<Time> Fault::drain_time() const {
  return fired_ > 0 && !backlog_before_ ? std::optional(longest_drain_) : std::nullopt;
}

}  // namespace brokersim
