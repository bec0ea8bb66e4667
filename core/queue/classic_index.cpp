#include "core/queue/classic_index.hpp"

#include <utility>

#include "core/queue/queue.hpp"

namespace brokersim::core {
namespace {

constexpr std::uint32_t segment_entries = 4096;
constexpr std::uint32_t most_journal_records = 32768;
constexpr std::uint32_t smallest_unjournaled_body = 4096;

}  // namespace

ClassicIndex::ClassicIndex(Runtime& runtime, Queue& queue)
    : runtime_(runtime), queue_(queue), idle_timer_(runtime, Callback::to<&ClassicIndex::on_idle_check>(this)) {}

void ClassicIndex::observe(Observation::Kind kind, const Entry& entry) const {
  runtime_.host.observe({.kind = kind, .message = entry.message, .queue = &queue_});
}

void ClassicIndex::adopt(const Entry& entry) {
  const std::uint64_t segment = entry.sequence / segment_entries;
  if (segments_.empty()) {
    first_segment_ = segment;
  }
  while (first_segment_ + segments_.size() <= segment) {
    segments_.push(0);
  }
  ++segments_.back();
}

void ClassicIndex::add(const Entry& entry) {
  adopt(entry);
  end_.entries = entry.sequence + 1;
  if (queue_.settings().has_journal) [[unlikely]] {
    unjournaled_entries_ = entry.message.size >= smallest_unjournaled_body ? end_.entries : unjournaled_entries_;
    // The journal records the message as published and, at once, as delivered.
    append_to_journal(2);
    return;
  }
  ++buffered_entries_;
  buffer_changed();
}

void ClassicIndex::remove(const Entry& entry) {
  const std::uint64_t segment = entry.sequence / segment_entries;
  const bool was_flushed = entry.sequence < flushed_.entries;
  if (queue_.settings().has_journal) [[unlikely]] {
    --segments_[segment - first_segment_];
    forget_empty_segments();
    if (was_flushed) {
      observe(Observation::Kind::shadowed, entry);
      shadows_.push({entry, end_.removals++});
    }
    append_to_journal(1);
    return;
  }
  buffered_entries_ -= was_flushed ? 0 : 1;
  if (--segments_[segment - first_segment_] == 0) {
    drop_segment(segment);
  } else if (was_flushed) {
    observe(Observation::Kind::shadowed, entry);
    shadows_.push({entry, end_.removals++});
    ++buffered_removals_;
    buffer_changed();
  }
}

// A segment's file is deleted with its last message, which makes every removal in the segment final.
void ClassicIndex::drop_segment(std::uint64_t segment) {
  shadows_.erase_if([&](const Shadow& shadow) {
    if (shadow.entry.sequence / segment_entries != segment) {
      return false;
    }
    buffered_removals_ -= shadow.removal >= flushed_.removals ? 1 : 0;
    observe(Observation::Kind::forgotten, shadow.entry);
    return true;
  });
  forget_empty_segments();
}

void ClassicIndex::forget_empty_segments() {
  while (!segments_.empty() && segments_.front() == 0) {
    segments_.pop();
    ++first_segment_;
  }
}

void ClassicIndex::buffer_changed() {
  if (buffered_removals_ >= segment_entries / 2) {
    buffered_removals_ = 0;
    flushed_.removals = end_.removals;
    runtime_.host.write(queue_, flushed_, false);
  } else if (buffered_entries_ + buffered_removals_ >= segment_entries) {
    flush();
  } else {
    watch_for_idleness();
  }
}

void ClassicIndex::append_to_journal(std::uint32_t records) {
  journal_records_ += records;
  if (journal_records_ > most_journal_records) {
    journal_records_ = 0;
    flush();
  } else {
    watch_for_idleness();
  }
}

void ClassicIndex::watch_for_idleness() {
  if (idle_timer_.due() == never) {
    idle_timer_.set(runtime_.now + patience(), BrokerTimer::Urgency::housekeeping);
  }
}

Time ClassicIndex::patience() const { return queue_.settings().has_journal ? 200 * millisecond : second; }

void ClassicIndex::flush() {
  buffered_entries_ = 0;
  buffered_removals_ = 0;
  if (flushed_ != end_) {
    const bool has_message = std::exchange(flushed_.entries, end_.entries) != end_.entries;
    flushed_.removals = end_.removals;
    runtime_.host.write(queue_, flushed_, has_message);
  }
}

void ClassicIndex::on_idle_check() {
  if (runtime_.now < last_activity_ + patience()) {
    idle_timer_.set(last_activity_ + patience(), BrokerTimer::Urgency::housekeeping);
  } else {
    flush();
  }
}

void ClassicIndex::secured(Position position) {
  while (!shadows_.empty() && shadows_.front().removal < position.removals) {
    observe(Observation::Kind::forgotten, shadows_.pop().entry);
  }
}

std::vector<Entry> ClassicIndex::roll_back(Position surviving) {
  std::vector<Entry> restored;
  shadows_.erase_if([&](const Shadow& shadow) {
    if (shadow.removal < surviving.removals || shadow.entry.sequence >= surviving.entries) {
      return false;
    }
    observe(Observation::Kind::restored, shadow.entry);
    restored.push_back(shadow.entry);
    return true;
  });
  clear();
  return restored;
}

void ClassicIndex::clear() {
  while (!shadows_.empty()) {
    observe(Observation::Kind::forgotten, shadows_.pop().entry);
  }
  segments_.clear();
  flushed_ = recovered_ = end_;
  buffered_entries_ = 0;
  buffered_removals_ = 0;
  journal_records_ = 0;
  unjournaled_entries_ = 0;
  idle_timer_.clear();
}

}  // namespace brokersim::core
