#include "sim/storage/write_ahead_log.hpp"

namespace brokersim {

WriteAheadLog::WriteAheadLog(Engine& engine, core::Broker& broker, const Profile& profile, const Distribution& fsync,
                             Dice dice)
    : engine_(engine),
      broker_(broker),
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
  in_page_cache_at_ = engine_.now() + profile_.publish_persistent.per_flush;
  timer_.set(engine_.now() + costs.per_flush + fsync_.draw(dice_.with(batches_++)));
}

void WriteAheadLog::finish_batch() {
  // `batch_` stays as it is meanwhile, so that what the queues write in response waits for the next one.
  for (std::size_t left = batch_; left > 0; --left) {
    const Entry entry = waiting_.pop();
    if (left == 1 || waiting_.front().queue != entry.queue) {
      broker_.written(engine_.now(), *entry.queue, {entry.position, 0});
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
  timer_.cancel();
}

}  // namespace brokersim
