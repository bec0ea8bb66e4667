#include "sim/world/node/processor.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace brokersim {
namespace {

constexpr double kib = 1024;
/// From RabbitMQ's source: the size from which a body goes to the shared store, that store's buffer, and the longest
/// that a flush waits.
constexpr std::uint32_t shared_store_bytes = 4096;
constexpr std::uint64_t shared_buffer_bytes = 1 << 20;
constexpr Time longest_flush_wait = 200 * millisecond;
/// This time, worth about 50 messages, does not come from RabbitMQ's source.
constexpr Time catch_up_time = millisecond;

constexpr double nanoseconds(double microseconds) { return microseconds * microsecond; }

}  // namespace

Processor::Processor(const Parameters& parameters)
    : parameters_(parameters),
      transient_{Activity::publish_transient,
                 nanoseconds(parameters.transient_per_message),
                 nanoseconds(parameters.transient_per_kib) / kib,
                 nanoseconds(parameters.transient_per_confirm),
                 nanoseconds(parameters.transient_pause),
                 parameters.transient_pause_share},
      persistent_{Activity::publish_persistent,
                  nanoseconds(parameters.persistent_per_message),
                  nanoseconds(parameters.persistent_per_kib) / kib,
                  nanoseconds(parameters.stored_per_confirm),
                  nanoseconds(parameters.stored_pause),
                  parameters.stored_pause_share},
      quorum_{Activity::publish_quorum,
              nanoseconds(parameters.quorum_per_message),
              nanoseconds(parameters.quorum_per_kib) / kib,
              nanoseconds(parameters.stored_per_confirm),
              nanoseconds(parameters.stored_pause),
              parameters.stored_pause_share},
      classic_delivery_{Activity::consume_classic,
                        nanoseconds(parameters.classic_per_delivery),
                        nanoseconds(parameters.classic_delivery_per_kib) / kib,
                        0,
                        persistent_.pause,
                        persistent_.pause_share},
      quorum_delivery_{Activity::consume_quorum,
                       nanoseconds(parameters.quorum_per_delivery),
                       nanoseconds(parameters.quorum_delivery_per_kib) / kib,
                       0,
                       quorum_.pause,
                       quorum_.pause_share},
      share_of_node_(1 / parameters.parallelism),
      answer_delay_(static_cast<Time>(nanoseconds(parameters.answer))) {}

double Processor::time_for(const Cost& cost, std::uint32_t bytes) const {
  const auto size = static_cast<double>(bytes);
  return cost.per_message + cost.per_byte * size + parameters_.first_kib * (microsecond / kib) * std::min(size, kib);
}

void Processor::mark_busy(Time now, Work& work) {
  const Cores& cores = cores_[work.node];
  work.free_at = std::max(work.free_at, now);
  if (!work.is_counted || (cores.busy.size() > 1 && now >= cores.next_count_at)) {
    count_busy(now, work);
  }
}

// The more queues are busy, the more rarely they are counted, which keeps the cost for each message constant.
void Processor::count_busy(Time now, Work& work) {
  constexpr Time count_interval = 10 * microsecond;
  Cores& cores = cores_[work.node];
  if (!std::exchange(work.is_counted, true)) {
    cores.busy.push_back(static_cast<std::uint32_t>(&work - work_.data()));
  }
  if (cores.busy.size() > 1 && now >= cores.next_count_at) {
    std::erase_if(cores.busy, [&](std::uint32_t id) {
      work_[id].is_counted = work_[id].free_at >= now;
      return !work_[id].is_counted;
    });
    cores.next_count_at = now + count_interval * static_cast<Time>(cores.busy.size());
  }
}

double Processor::slowdown(const Work& work, double least) const {
  return std::max(least, static_cast<double>(cores_[work.node].busy.size()) * share_of_node_);
}

Time Processor::take_in(Time now, Stream& stream, const core::Route& route, const core::Message& message,
                        bool is_awaited) {
  if (route.queues.empty()) {
    return now + static_cast<Time>(time_for(transient_, message.size));
  }
  stream.is_spread |= stream.queue != nullptr && stream.queue != route.queues.front();
  stream.queue = route.queues.front();
  largest_size_ = std::max(largest_size_, message.size);
  widest_route_ = std::max(widest_route_, route.queues.size());
  for (const core::Queue* queue : route.queues) {
    Work& work = work_of(*queue);
    work.was_used = true;
    work.flushes_when_idle = is_awaited && !stream.is_spread;
    mark_busy(now, work);
  }
  // The channel hands the message to its queues one after the other.
  const double least_slowdown = 1 + parameters_.fan_out_ratio * static_cast<double>(route.queues.size() - 1);
  Time done_at = now;
  for (const core::Queue* queue : route.queues) {
    done_at = std::max(done_at, take_in(now, *queue, message, is_awaited, least_slowdown));
  }
  if (route.queues.size() > 1) {
    // No queue is idle while it waits for the slowest, since the next message is already on its way.
    for (const core::Queue* queue : route.queues) {
      work_[queue->id()].intake_free_at = done_at;
    }
  }
  return done_at;
}

Time Processor::take_in(Time now, const core::Queue& queue, const core::Message& message, bool is_awaited,
                        double least_slowdown) {
  Work& work = work_[queue.id()];
  if (work.flush_deadline != never &&
      (work.intake_free_at < now || now >= work.flush_deadline || work.unflushed_shared_bytes >= shared_buffer_bytes)) {
    start_flush(work.intake_free_at, work);
  }
  const bool is_classic = queue.type() == core::QueueType::classic;
  // This message is assumed to pass straight through the queue if the last one did.
  const bool passes_through = std::exchange(work.passed_through, false);
  const bool is_stored = message.content->persistent() && queue.declaration().durable && !passes_through;
  const Cost& cost = !is_classic ? quorum_ : is_stored ? persistent_ : transient_;
  activities_ |= passes_through ? 0 : bit_of(cost.activity);
  work.last_size = message.size;
  const bool is_delivering = work.free_at > std::max(now, work.intake_free_at);
  work.was_idle = work.intake_free_at < now;
  work.unflushed_shared_bytes += message.size >= shared_store_bytes ? message.size : 0;

  double time = time_for(cost, message.size) + (is_awaited ? cost.per_confirm : 0);
  time *= passes_through ? parameters_.pass_through_ratio : 1;
  time =
      with_pauses(work, time, cost) * slowdown(work, least_slowdown * (is_delivering ? parameters_.overlap_ratio : 1));
  return book_intake(now, work, static_cast<Time>(time));
}

// Adds pauses for garbage collection and full write buffers. Their lengths are exponential, and spread by the golden
// ratio instead of at random, so that a short run already has the right mixture.
double Processor::with_pauses(Work& work, double time, const Cost& cost) {
  work.deferred += time * cost.pause_share;
  time -= time * cost.pause_share;
  if (work.deferred >= work.next_pause) [[unlikely]] {
    work.deferred -= work.next_pause;
    time += work.next_pause;
    const double turns = ++work.pauses * std::numbers::phi;
    work.next_pause = -cost.pause * std::log(turns - std::floor(turns));
  }
  return time;
}

// A whole prefetch of deliveries is booked at once, but intake still gets at least a third of the queue's time.
Time Processor::book_intake(Time now, Work& work, Time time) {
  const Time start = std::max(work.intake_free_at, now);
  work.free_at = std::max(work.free_at, start) + time;
  return work.intake_free_at = std::min(work.free_at, start + 3 * time);
}

Time Processor::send_out(Time now, const core::Queue& queue, const core::Message& message, bool is_acknowledged) {
  Work& work = work_of(queue);
  const bool is_classic = queue.type() == core::QueueType::classic;
  const bool is_taking_in = work.intake_free_at >= now;
  // A message passes through if it was taken in just now and nothing needs it stored.
  work.passed_through = is_classic && is_taking_in && !is_acknowledged && queue.ready() == 0;
  mark_busy(now, work);
  const Cost& cost = is_classic ? classic_delivery_ : quorum_delivery_;
  activities_ |= bit_of(cost.activity);
  double time = time_for(cost, message.size);
  time *= is_acknowledged ? 1 : parameters_.auto_ack_ratio;
  time = work.passed_through ? time * parameters_.pass_through_ratio : with_pauses(work, time, cost);
  work.free_at += static_cast<Time>(time * slowdown(work, is_taking_in ? parameters_.overlap_ratio : 1));
  return work.free_at + answer_delay_;
}

void Processor::start_flush(Time start, Work& work) {
  work.flush_deadline = never;
  work.unflushed_shared_bytes = 0;
  work.flushed_at = book_intake(start, work, work.flush_time);
}

Time Processor::flush_time(const core::Queue& queue) {
  const Work& work = work_of(queue);
  const double time =
      work.last_size < shared_store_bytes ? parameters_.persistent_flush : parameters_.persistent_large_flush;
  return static_cast<Time>(nanoseconds(time) * slowdown(work, 1));
}

Time Processor::request_flush(Time now, const core::Queue& queue) {
  Work& work = work_of(queue);
  mark_busy(now, work);
  work.flush_time = flush_time(queue);
  // The first message of a burst finds the mailbox empty, since the channel is still busy with the second. The queue
  // catches up once more before the channel gets ahead for good. So a window breaks into groups, as measured.
  const bool is_second = std::exchange(work.has_just_woken, work.was_idle);
  if (work.was_idle || work.intake_free_at < now) {
    start_flush(now, work);
    return work.flushed_at;
  }
  work.flush_deadline = now + (is_second ? catch_up_time : longest_flush_wait);
  return work.intake_free_at + work.flush_time;
}

Time Processor::flush_done_at(Time now, const core::Queue& queue) {
  Work& work = work_of(queue);
  if (work.flush_deadline != never && work.intake_free_at >= now) {
    return work.intake_free_at + work.flush_time;
  }
  if (work.flush_deadline != never) {
    start_flush(work.intake_free_at, work);
  }
  return std::max(now, work.flushed_at);
}

void Processor::describe(Extent& extent) const {
  if (widest_route_ > 0) {
    extent.size_bytes.cover(largest_size_);
    extent.fan_out.cover(static_cast<double>(widest_route_));
    extent.queues.cover(
        static_cast<double>(std::count_if(work_.begin(), work_.end(), [](const Work& work) { return work.was_used; })));
  }
  extent.activities |= activities_;
}

bool Processor::is_written_apart(const core::Queue& queue) {
  return queue.storage() == core::Queue::Storage::log ||
         (flushes_when_idle(queue) && last_size(queue) >= shared_store_bytes);
}

void Processor::clear(core::NodeId node) {
  for (const std::uint32_t id : std::exchange(cores_[node], {}).busy) {
    work_[id].is_counted = false;
  }
  for (Work& work : work_) {
    if (work.node == node) {
      work = {.is_counted = work.is_counted, .node = node, .was_used = work.was_used};
    }
  }
}

}  // namespace brokersim
