#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/broker_timer.hpp"
#include "core/queue/queue.hpp"

namespace brokersim::core {

/// At-least-once dead-lettering: keeps a quorum queue's dead letters until every target has confirmed them.
class DeadLetterWorker final : public Sender {
 public:
  /// `on_progress` is called after dead letters have left the source queue.
  DeadLetterWorker(Runtime& runtime, Queue& source, Callback on_progress);

  /// These dead letters still count against the queue's length limit.
  [[nodiscard]] std::uint64_t size() const { return waiting_.size() + sent_.size(); }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }
  void for_each_copy(const CopyVisitor& visit) const;

  void take(const Entry& entry, DeathReason reason);
  /// Sends as many waiting dead letters as the window of unconfirmed ones has room for.
  void pump() {
    if (!waiting_.empty()) [[unlikely]] {
      fill_window();
    }
  }
  /// Makes all unconfirmed dead letters wait to be sent again, because the node stopped or the leader was lost.
  void rewind();
  void clear();

  void confirmed(std::uint64_t sequence, Queue& queue) override;
  void refused(std::uint64_t sequence, Queue& queue) override;
  [[nodiscard]] const Queue* source() const override { return &source_; }

 private:
  struct Letter {
    Entry entry;
    DeathReason reason;
  };

  struct Attempt {
    Letter letter;
    Time sent_at = never;
    bool was_refused = false;
    std::vector<Queue*> unconfirmed{};
    std::vector<Queue*> confirmed{};
  };

  void fill_window();
  void send(std::uint64_t sequence, Attempt& attempt);
  void retry();
  void finish(std::uint64_t sequence);
  [[nodiscard]] Message outgoing(const Letter& letter) const;

  Runtime& runtime_;
  Queue& source_;
  Callback on_progress_;
  Ring<Letter> waiting_;
  std::map<std::uint64_t, Attempt> sent_;
  std::uint64_t next_sequence_ = 1;
  std::uint64_t bytes_ = 0;
  BrokerTimer retry_timer_;
};

}  // namespace brokersim::core
