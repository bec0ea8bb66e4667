#include "sim/world/consumers/downstream.hpp"

namespace brokersim {

Downstream::Downstream(const DownstreamSpec& spec)
    : spec_(spec),
      is_too_slow_(spec.timeout && spec.time.center > *spec.timeout &&
                   (spec.time.is_constant() || spec.time.kind == Distribution::Kind::uniform)) {}

std::uint64_t Downstream::waiting(Time now) const {
  if (busy_until_.size() != spec_.capacity || busy_until_.top() <= now) {
    return 0;
  }
  return static_cast<std::uint64_t>((busy_until_.top() - now) / std::max<Time>(1, spec_.time.center)) *
         busy_until_.size();
}

void Downstream::go_down(Time until, std::uint64_t& refused_calls) {
  down_until_ = std::max(down_until_, until);
  refused_calls_ = &refused_calls;
}

Downstream::Answer Downstream::call(Time now, Dice dice) {
  ++statistics_.calls;
  statistics_.rate.add(now);
  Answer answer = serve(now, dice);
  if (spec_.timeout && answer.at > now + *spec_.timeout) {
    ++statistics_.timed_out;
    answer = {now + *spec_.timeout, false, answer.has_effect};
  } else if (!answer.is_success) {
    ++statistics_.refused;
  }
  return answer;
}

Downstream::Answer Downstream::serve(Time now, Dice dice) {
  if (now < down_until_) {
    ++*refused_calls_;
    return {spec_.hangs_when_down ? down_until_ : now, false, false};
  }
  Time start = now;
  if (busy_until_.size() == spec_.capacity) {
    start = std::max(now, busy_until_.top());
    if (start > now && spec_.refuses_when_full) {
      return {now, false, false};
    }
    busy_until_.pop();
  }
  const Time end = std::min(start + spec_.time.draw(dice), forever);
  if (spec_.capacity) {
    busy_until_.push(end);
  }
  statistics_.longest_wait = std::max(statistics_.longest_wait, start - now);
  return {end, true, true};
}

}  // namespace brokersim
