#pragma once

#include <map>

#include "sim/formats/output/json.hpp"
#include "sim/jobs/explain/biography.hpp"
#include "sim/world/world.hpp"

namespace brokersim {

struct MessageName {
  std::int32_t publisher;
  std::uint64_t number;

  bool operator<(const MessageName& other) const {
    return std::tie(number, publisher) < std::tie(other.number, other.publisher);
  }
};

/// Writes the biographies of messages from the trace of their run.
class Biographer final : public TraceSink {
 public:
  /// Ignores all other messages.
  explicit Biographer(const std::vector<MessageName>& names) {
    for (const MessageName& name : names) {
      lives_[name];
    }
  }
  /// Follows every message of a run that cannot be repeated, and keeps its trace.
  Biographer() : follows_all_(true) {}

  [[nodiscard]] const std::map<MessageName, Biography>& lives() const { return lives_; }
  [[nodiscard]] const Biography& life_of(const MessageName& name) const { return lives_.at(name); }
  [[nodiscard]] bool is_done() const { return decided_ == lives_.size(); }
  [[nodiscard]] const std::deque<TraceRow>& rows() const { return rows_; }

  void begin(const TraceNames& /*names*/) override {}
  void write(const TraceRow& row) override {
    if (Biography* life = find(row)) {
      life->add(row);
    }
    if (follows_all_) {
      rows_.push_back(row);
    }
  }
  void blame(const TraceRow& row, const std::string& trigger) override {
    if (Biography* life = find(row)) {
      life->blame(row.time, trigger);
    }
  }
  void repeat(const TraceRow& row, Repeat why) override {
    if (Biography* life = find(row)) {
      life->repeat(why);
    }
  }
  [[nodiscard]] bool wants_verdict(const TraceRow& row) const override {
    return lives_.contains({row.publisher, row.number});
  }
  void close_message(const TraceRow& row, const Record& record, const DebtFate& worst,
                     const std::vector<DebtFate>& debts) override {
    find(row)->close(
        {{record.kind, record.number, record.produced_at, record.was_sent, record.is_confirmed, record.is_looping()},
         worst,
         debts});
    ++decided_;
  }

 private:
  Biography* find(const TraceRow& row) {
    if (follows_all_) {
      return &lives_[{row.publisher, row.number}];
    }
    const auto found = lives_.find({row.publisher, row.number});
    return found != lives_.end() ? &found->second : nullptr;
  }

  std::map<MessageName, Biography> lives_;
  std::size_t decided_ = 0;
  std::deque<TraceRow> rows_;
  bool follows_all_ = false;
};

/// The story of a message whose life has ended, as `explain --json` prints it.
Json describe_story(World& world, const Biography& life);

}  // namespace brokersim
