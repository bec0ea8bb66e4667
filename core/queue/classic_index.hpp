#pragma once

#include <cstdint>
#include <vector>

#include "core/broker_timer.hpp"
#include "core/queue/entry.hpp"

namespace brokersim::core {

/// Decides when a classic queue writes its persistent messages, and their removals, to the file system.
///
/// Both stay in a buffer until a confirm is waiting, the buffer is full or the queue has been idle for a second. A
/// crash therefore loses recent messages and brings back recently removed ones. A queue of version 1 has one journal
/// for both, with a larger buffer and a shorter idle time.
class ClassicIndex : Pinned {
 public:
  ClassicIndex(Runtime& runtime, Queue& queue);

  /// Entries come in the order of their sequence numbers.
  void add(const Entry& entry);
  /// Like `add`, for an entry that no crash can take. Nothing may wait to be written.
  void add_written(const Entry& entry) {
    adopt(entry);
    end_.entries = entry.sequence + 1;
    flushed_ = recovered_ = end_;
  }
  void remove(const Entry& entry);
  void flush();
  void note_activity() { last_activity_ = runtime_.now; }

  void secured(Position position);
  [[nodiscard]] std::uint64_t unjournaled_entries() const { return unjournaled_entries_; }

  /// The position that a crash leaves. `surviving` covers only the writes since the last start; older ones are safe.
  [[nodiscard]] Position kept_of(Position surviving) const {
    return {std::max(surviving.entries, recovered_.entries), std::max(surviving.removals, recovered_.removals)};
  }
  /// Returns the entries whose removal is not within `surviving`, and empties the index for the queue to fill again.
  std::vector<Entry> roll_back(Position surviving);
  /// Takes an entry that is on disk already.
  void adopt(const Entry& entry);
  void clear();

 private:
  struct Shadow {
    Entry entry;
    std::uint64_t removal;
  };

  void observe(Observation::Kind kind, const Entry& entry) const;
  [[gnu::noinline]] void drop_segment(std::uint64_t segment);
  void forget_empty_segments();
  void buffer_changed();
  [[gnu::noinline]] void append_to_journal(std::uint32_t records);
  void watch_for_idleness();
  [[nodiscard]] Time patience() const;
  void on_idle_check();

  Runtime& runtime_;
  Queue& queue_;
  /// `end_` covers all entries and removals, and `flushed_` those that the host was asked to write.
  Position end_;
  Position flushed_;
  Position recovered_;
  std::uint32_t buffered_entries_ = 0;
  std::uint32_t buffered_removals_ = 0;
  std::uint32_t journal_records_ = 0;
  std::uint64_t unjournaled_entries_ = 0;
  /// Live entries in each segment file, from `first_segment_` on.
  Ring<std::uint32_t> segments_;
  std::uint64_t first_segment_ = 0;
  Ring<Shadow> shadows_;
  Time last_activity_ = 0;
  BrokerTimer idle_timer_;
};

}  // namespace brokersim::core
