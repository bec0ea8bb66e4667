#pragma once

#include "core/broker.hpp"
#include "sim/engine/deadline.hpp"
#include "sim/world/node/disk.hpp"
#include "sim/world/node/processor.hpp"

namespace brokersim {

/// A classic queue's files. A write takes its data from the process to the page cache, and nothing syncs it: it
/// reaches the disk when Linux writes the file back, 30 to 35 s after it became dirty.
/// A queue with a journal does sync each write, except for the bodies that are too large for the journal.
class IndexFile : Pinned {
 public:
  /// Unless `power_can_fail`, the page cache is as good as the disk.
  IndexFile(Engine& engine, core::Broker& broker, core::Queue& queue, const Disk& disk, Processor& processor,
            bool power_can_fail, const Distribution& fsync, Dice dice)
      : engine_(engine),
        broker_(broker),
        queue_(queue),
        disk_(disk),
        processor_(processor),
        power_can_fail_(power_can_fail),
        fsync_(fsync),
        dice_(dice),
        write_timer_(engine, Callback::to<&IndexFile::finish_write>(this)),
        writeback_timer_(engine, Callback::to<&IndexFile::write_back>(this)) {
    writeback_timer_.set_background(true);
  }

  void write(core::Position position) {
    in_process_ = position;
    if (!write_timer_.is_set()) {
      start_write();
    }
  }

  [[nodiscard]] core::NodeId node() const { return queue_.node(); }
  [[nodiscard]] core::Position surviving(bool power_failed) const { return power_failed ? on_disk_ : in_page_cache_; }

  void stop() {
    write_timer_.set(never);
    writeback_timer_.cancel();
  }

 private:
  [[gnu::noinline]] void start_write() {
    being_written_ = in_process_;
    const bool has_journal = queue_.settings().has_journal;
    waits_for_idle_ = !has_journal && processor_.flushes_when_idle(queue_);
    write_timer_.set(waits_for_idle_ ? processor_.request_flush(engine_.now(), queue_)
                                     : engine_.now() + processor_.flush_time(queue_) + (has_journal ? sync_time() : 0));
  }

  Time sync_time() {
    const Dice dice = dice_.with(syncs_++);
    return fsync_.draw(dice) + (engine_.now() < disk_.slow_until ? disk_.slowness.draw(dice.with("slow")) : 0);
  }

  void finish_write() {
    constexpr Time dirty_expiry = 30 * second;
    constexpr Time writeback_interval = 5 * second;
    const Time done_at =
        std::max(disk_.stalled_until, waits_for_idle_ ? processor_.flush_done_at(engine_.now(), queue_) : 0);
    if (engine_.now() < done_at) {
      write_timer_.set(done_at);
      return;
    }
    being_written_ = waits_for_idle_ ? in_process_ : being_written_;
    in_page_cache_ = being_written_;
    if (in_process_ != being_written_) {
      start_write();
    }
    broker_.written(engine_.now(), queue_, in_page_cache_);
    const bool has_journal = queue_.settings().has_journal;
    if (!power_can_fail_ || (has_journal && queue_.unjournaled_entries() <= on_disk_.entries)) {
      secure();
      return;
    }
    if (has_journal) {
      on_disk_.removals = in_page_cache_.removals;
      core::Broker::secured(queue_, on_disk_);
    }
    if (!writeback_timer_.is_set()) {
      writeback_timer_.set(((engine_.now() + dirty_expiry) / writeback_interval + 1) * writeback_interval);
    }
  }

  void write_back() {
    if (engine_.now() < disk_.stalled_until) {
      writeback_timer_.set(disk_.stalled_until);
    } else {
      secure();
    }
  }

  void secure() {
    on_disk_ = in_page_cache_;
    core::Broker::secured(queue_, on_disk_);
  }

  Engine& engine_;
  core::Broker& broker_;
  core::Queue& queue_;
  const Disk& disk_;
  Processor& processor_;
  bool power_can_fail_;
  bool waits_for_idle_ = false;
  const Distribution& fsync_;
  Dice dice_;
  std::uint64_t syncs_ = 0;
  core::Position in_process_;
  core::Position being_written_;
  core::Position in_page_cache_;
  core::Position on_disk_;
  Deadline write_timer_;
  Timer writeback_timer_;
};

}  // namespace brokersim
