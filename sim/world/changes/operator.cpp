#include "sim/world/changes/operator.hpp"

namespace brokersim {

Operator::Operator(Deployment& deployment)
    : engine_(deployment.cluster.engine()),
      ledger_(deployment.ledger),
      due_timer_(engine_, Callback::to<&Operator::look>(this)),
      look_timer_(engine_, Callback::to<&Operator::look>(this)) {
  for (const ChangeSpec& spec : deployment.cluster.scenario().changes) {
    steps_.emplace_back(deployment, spec);
    due_timer_.set(std::min(due_timer_.due(), due_of(steps_.size() - 1)));
  }
}

Time Operator::due_of(std::size_t index) const {
  const Change& step = steps_[index];
  if (step.status() != Change::Status::not_begun) {
    return step.ended_at() == never ? step.rests_until() : never;
  }
  const Time free_at = index == 0 ? 0 : steps_[index - 1].ended_at();
  return step.spec().at.value_or(free_at == never ? never : free_at + step.spec().after.value_or(0));
}

void Operator::look() {
  constexpr Time between_looks = 10 * millisecond;
  const Time now = engine_.now();
  Time next_due = never;
  bool is_waiting = false;
  bool has_acted = false;
  for (std::size_t index = first_open_; index < steps_.size(); ++index) {
    while (due_of(index) <= now && steps_[index].can_proceed()) {
      steps_[index].proceed();
      has_acted = true;
    }
    const Time due = due_of(index);
    is_waiting |= due <= now;
    next_due = due > now ? std::min(next_due, due) : next_due;
    first_open_ += index == first_open_ && steps_[index].ended_at() != never ? 1 : 0;
  }
  due_timer_.set(next_due);
  look_timer_.set(is_waiting ? now + between_looks : never, true);
  if (has_acted) {
    const std::vector<Totals::Queue>& queues = ledger_.totals().queues;
    copies_.resize(queues.size());
    std::transform(queues.begin(), queues.end(), copies_.begin(), std::mem_fn(&Totals::Queue::copies));
  }
}

Time Operator::next_fruitful_look() const {
  for (std::size_t index = first_open_; index < steps_.size(); ++index) {
    if (due_of(index) <= engine_.now() && steps_[index].can_proceed()) {
      return look_timer_.due();
    }
  }
  return never;
}

bool Operator::is_still_fed(Account account) const {
  return ledger_.totals().queues[account].copies > (account < copies_.size() ? copies_[account] : 0);
}

}  // namespace brokersim
