#include "sim/world/node/write_ahead_log.hpp"

namespace brokersim {

WriteAheadLog::WriteAheadLog(Engine& engine, Reader& reader, core::NodeId node, const Disk& disk,
                             const Parameters& parameters, const Distribution& fsync, Dice dice)
    : engine_(engine),
      reader_(reader),
      node_(node),
      disk_(disk),
      parameters_(parameters),
      fsync_(fsync),
      dice_(dice),
      timer_(engine, Callback::to<&WriteAheadLog::finish_batch>(this)) {}

void WriteAheadLog::write(core::Queue& queue, core::Position position, std::optional<std::uint32_t> message_size) {
  // When many entries come at once, only a few are there by the time an idle log wakes. A commit of 100 messages was
  // measured to take three syncs.
  constexpr std::size_t entries_while_waking = 8;
  waiting_.push({&queue, position.entries, message_size});
  if (batch_ == 0) {
    start_batch();
  } else if (started_at_ == engine_.now() && batch_ < entries_while_waking && timer_.is_set()) {
    extend_batch();
  }
}

void WriteAheadLog::start_batch() {
  const Dice dice = dice_.with(batches_++);
  started_at_ = engine_.now();
  sync_time_ = fsync_.draw(dice) + (started_at_ < disk_.slow_until ? disk_.slowness.draw(dice.with("slow")) : 0);
  write_microseconds_ = 0;
  extend_batch();
}

void WriteAheadLog::extend_batch() {
  constexpr double kib = 1024;
  for (; batch_ < std::min(waiting_.size(), limit_); ++batch_) {
    if (const auto size = waiting_[batch_].message_size) {
      write_microseconds_ += parameters_.quorum_flush_per_message + parameters_.quorum_flush_per_kib * (*size / kib);
    }
  }
  const double flush = write_microseconds_ > 0 ? parameters_.quorum_flush : parameters_.quorum_ack_flush;
  // A classic queue's flush is a write without a sync, so it tells how much of the log's flush is the write.
  const double write = write_microseconds_ + std::min(flush, parameters_.persistent_flush);
  in_page_cache_at_ = std::max(started_at_, disk_.stalled_until) + static_cast<Time>(write * microsecond);
  timer_.set(started_at_ + static_cast<Time>((write_microseconds_ + flush) * microsecond) + sync_time_);
}

void WriteAheadLog::finish_batch() {
  if (engine_.now() < disk_.stalled_until) {
    timer_.set(disk_.stalled_until);
    return;
  }
  // `batch_` stays set during this loop, so that what the queues write in response waits for the next batch.
  for (std::size_t left = batch_; left > 0; --left) {
    const Entry entry = waiting_.pop();
    if (left == 1 || waiting_.front().queue != entry.queue) {
      reader_.stored(node_, *entry.queue, entry.position);
    }
  }
  limit_ = batch_ == limit_ ? std::min(2 * limit_, largest_limit) : std::max(limit_ / 2, smallest_limit);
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
