#pragma once

#include <array>
#include <vector>

#include "core/partition.hpp"
#include "core/queue/queue.hpp"
#include "core/routing/route.hpp"
#include "sim/scenario/profile.hpp"

namespace brokersim {

/// Shares out the nodes' processor time. A call books work and says when it will be done, so no events are needed.
///
/// A queue is one process, which takes in, flushes and delivers one thing at a time. When more queues are busy than
/// their node can run at once, all slow down alike.
class Processor {
 public:
  /// Where one connection's messages have gone.
  struct Stream {
    const core::Queue* queue = nullptr;
    /// The messages have gone to more than one queue. The connection then goes on while a queue flushes, since that
    /// queue has a mailbox.
    bool is_spread = false;
  };

  explicit Processor(const Parameters& parameters);

  /// Returns when every queue on the route will have taken the message. `is_awaited` means that a confirm or a commit
  /// will follow.
  Time take_in(Time now, Stream& stream, const core::Route& route, const core::Message& message, bool is_awaited);
  /// Returns the time at which the delivery leaves.
  Time send_out(Time now, const core::Queue& queue, const core::Message& message, bool is_acknowledged);
  /// How long a confirm takes to leave.
  [[nodiscard]] Time answer_delay() const { return answer_delay_; }

  /// A classic queue that owes confirms flushes once it has nothing more to take in, and does nothing else meanwhile.
  /// So the flush covers all that it has taken by its end.
  [[nodiscard]] bool flushes_when_idle(const core::Queue& queue) { return work_of(queue).flushes_when_idle; }
  /// The earliest that the flush can be done.
  Time request_flush(Time now, const core::Queue& queue);
  /// Call this at the time that `request_flush` gave. It returns `now`, or a later time if more messages have come in.
  Time flush_done_at(Time now, const core::Queue& queue);

  /// How long a flush takes. Unless the queue flushes when idle, the flush runs alongside the queue's other work.
  [[nodiscard]] Time flush_time(const core::Queue& queue);

  /// The size of the message that the queue took in last.
  [[nodiscard]] std::uint32_t last_size(const core::Queue& queue) { return work_of(queue).last_size; }

  /// Whether a process other than the queue writes the queue's latest message.
  [[nodiscard]] bool is_written_apart(const core::Queue& queue);

  /// Adds the sizes, queues and kinds of work that the processor has seen.
  void describe(Extent& extent) const;

  /// Forgets the work that was booked on a node that has stopped.
  void clear(core::NodeId node);

 private:
  /// The times are in nanoseconds.
  struct Cost {
    Activity activity;
    double per_message;
    double per_byte;
    double per_confirm = 0;
    double pause = 0;
    double pause_share = 0;
  };

  struct Work {
    Time free_at = -1;
    bool is_counted = false;
    core::NodeId node = 0;
    bool was_used = false;
    /// This is earlier than `free_at` if deliveries are booked further ahead.
    Time intake_free_at = -1;
    bool was_idle = false;
    bool has_just_woken = false;
    bool passed_through = false;
    bool flushes_when_idle = false;
    std::uint32_t last_size = 0;
    std::uint64_t unflushed_shared_bytes = 0;
    Time flush_time = 0;
    /// Set while a flush waits for its turn.
    Time flush_deadline = never;
    Time flushed_at = 0;
    /// Work that is put off until there is enough for the next pause.
    double deferred = 0;
    double next_pause = 0;
    std::uint32_t pauses = 0;
  };

  struct Cores {
    /// The ids of the busy queues. Those that have become idle stay until the next count.
    std::vector<std::uint32_t> busy;
    Time next_count_at = 0;
  };

  Work& work_of(const core::Queue& queue) {
    if (queue.id() >= work_.size()) [[unlikely]] {
      add_work(queue);
    }
    Work& work = work_[queue.id()];
    work.node = queue.node();
    return work;
  }

  [[gnu::noinline]] void add_work(const core::Queue& queue) { work_.resize(queue.id() + 1); }
  [[nodiscard]] double time_for(const Cost& cost, std::uint32_t bytes) const;
  void mark_busy(Time now, Work& work);
  [[gnu::noinline]] void count_busy(Time now, Work& work);
  [[nodiscard]] double slowdown(const Work& work, double least) const;
  Time take_in(Time now, const core::Queue& queue, const core::Message& message, bool is_awaited,
               double least_slowdown);
  static double with_pauses(Work& work, double time, const Cost& cost);
  static Time book_intake(Time now, Work& work, Time time);
  static void start_flush(Time start, Work& work);

  Parameters parameters_;
  Cost transient_;
  Cost persistent_;
  Cost quorum_;
  Cost classic_delivery_;
  Cost quorum_delivery_;
  double share_of_node_;
  Time answer_delay_;
  unsigned activities_ = 0;
  std::uint32_t largest_size_ = 0;
  std::size_t widest_route_ = 0;
  /// By the queue's id.
  std::vector<Work> work_;
  std::array<Cores, core::most_nodes> cores_;
};

}  // namespace brokersim
