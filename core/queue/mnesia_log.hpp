#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/support/time.hpp"

namespace brokersim::core {

/// How far one node's Mnesia log has come, in records. Erlang's disk_log keeps records in the process for two seconds
/// or 64 KiB. Mnesia syncs only when it dumps the log, every 1,000 writes, so Linux's writeback usually comes first.
class MnesiaLog {
 public:
  /// Adds a change of both of the plugin's tables, and returns its number.
  std::uint64_t append(Time now, std::uint64_t bytes) {
    constexpr std::uint64_t most_cached_bytes = 65'536;
    constexpr std::uint64_t records_between_dumps = 500;
    catch_up(now);
    cached_bytes_ += bytes;
    if (++end_ % records_between_dumps == 0) {
      sync();
    } else if (cached_bytes_ > most_cached_bytes) {
      write(now);
    } else if (write_at_ == never) {
      write_at_ = now + 2 * second;
    }
    return end_ - 1;
  }

  /// The records below this number survive anything.
  [[nodiscard]] std::uint64_t synced() const { return synced_; }

  /// Ends the log with its node, and returns the number of the first record that is lost.
  std::uint64_t stop(Time now, bool is_crash, bool power_failed) {
    catch_up(now);
    const std::uint64_t surviving = !is_crash ? end_ : power_failed ? synced_ : written_;
    sync();
    write_at_ = never;
    return surviving;
  }

 private:
  void catch_up(Time now) {
    if (sync_at_ <= std::min(now, write_at_)) {
      write_back();
    }
    if (write_at_ <= now) {
      write(std::exchange(write_at_, never));
    }
    if (sync_at_ <= now) {
      write_back();
    }
  }

  void write(Time now) {
    constexpr Time dirty_expiry = 30 * second;
    constexpr Time writeback_interval = 5 * second;
    if (written_ != end_ && sync_at_ == never) {
      sync_at_ = ((now + dirty_expiry) / writeback_interval + 1) * writeback_interval;
    }
    written_ = end_;
    cached_bytes_ = 0;
  }

  void write_back() {
    synced_ = written_;
    sync_at_ = never;
  }

  void sync() {
    written_ = end_;
    cached_bytes_ = 0;
    write_back();
  }

  std::uint64_t end_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t synced_ = 0;
  std::uint64_t cached_bytes_ = 0;
  Time write_at_ = never;
  Time sync_at_ = never;
};

}  // namespace brokersim::core
