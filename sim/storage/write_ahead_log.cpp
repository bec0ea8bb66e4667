#include "sim/storage/write_ahead_log.hpp"

namespace brokersim {

WriteAheadLog::WriteAheadLog(Engine& engine, Reader& reader, core::NodeId node, const Disk& disk,
                             const Profile& profile, const Distribution& fsync, Dice dice)
    : engine_(engine),
      reader_(reader),
      node_(node),
      disk_(disk),
      profile_(profile),
      fsync_(fsync),
      dice_(dice),
      timer_(engine, Callback::to<&WriteAheadLog::finish_batch>(this)) {}

void WriteAheadLog::write(core::Queue& queue, core::Position position, bool has_message) {
  waiting_.push({&queue, position.entries, has_message});
  if (batch_ == 0) {
    start_batch();
  }
}

void WriteAheadLog::start_batch() {
  batch_ = std::min(waiting_.size(), limit_);
  limit_ = batch_ == limit_ ? std::min(2 * limit_, largest_limit) : std::max(limit_ / 2, smallest_limit);
  bool has_message = false;
  for (std::size_t index = 0; index < batch_ && !has_message; ++index) {
    has_message = waiting_[index].has_message;
  }
  const Profile::Costs& costs = has_message ? profile_.publish_quorum : profile_.deliver_quorum;
  // A classic queue's flush is a write without a sync, so it tells how much of this one is the write.
  in_page_cache_at_ = std::max(engine_.now(), disk_.stalled_until) + profile_.publish_persistent.per_flush;
  const Dice dice = dice_.with(batches_++);
  const Time slowness = engine_.now() < disk_.slow_until ? disk_.slowness.draw(dice.with("slow")) : 0;
  timer_.set(engine_.now() + costs.per_flush + fsync_.draw(dice) + slowness);
}

void WriteAheadLog::finish_batch() {
  if (engine_.now() < disk_.stalled_until) {
    timer_.set(disk_.stalled_until);
    return;
  }
  // `batch_` stays as it is meanwhile, so that what the queues write in response waits for the next one.
  for (std::size_t left = batch_; left > 0; --left) {
    const Entry entry = waiting_.pop();
    if (left == 1 || waiting_.front().queue != entry.queue) {
      reader_.stored(node_, *entry.queue, entry.position);
    }
  }
  batch_ = 0;
  if (!waiting_.empty()) {
    start_batch();
  }
}

std::map<const core::Queue*, core::Position> WriteAheadLog::surviving(bool power_failed) const {
  std::map<const core::Queue*, core::Position> positions;
  const bool survives = !power_failed && engine_.now() >= in_page_cache_at_;
  for (std::size_t index = 0; index < batch_ && survives; ++index) {
    positions[waiting_[index].queue] = {waiting_[index].position, 0};
  }
  return positions;
}

void WriteAheadLog::stop() {
  waiting_.clear();
  batch_ = 0;
  limit_ = smallest_limit;
  timer_.set(never);
}

}  // namespace brokersim
