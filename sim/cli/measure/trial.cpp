#include "sim/cli/measure/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "sim/cli/interrupts.hpp"
#include "sim/cli/measure/crew.hpp"
#include "sim/cli/measure/temporary_queues.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::measure {
namespace {

using Seconds = std::chrono::duration<double>;
using Milliseconds = std::chrono::duration<double, std::milli>;

double quantile_ms(std::vector<Clock::duration> times, double share) {
  if (times.empty()) {
    return 0;
  }
  const auto nth = times.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(times.size()));
  std::nth_element(times.begin(), nth, times.end());
  return Milliseconds(*nth).count();
}

double round_trip_ms(Connection& connection) {
  const Clock::time_point enough = Clock::now() + std::chrono::milliseconds(25);
  std::vector<Clock::duration> times;
  while (times.size() < 5 || (times.size() < 100 && Clock::now() < enough)) {
    const Clock::time_point start = Clock::now();
    connection.set_prefetch(0);
    times.push_back(Clock::now() - start);
  }
  return quantile_ms(times, 0.5);
}

/// The most messages for each publisher, or for each queue that is filled.
std::size_t allowance(const Load& load) {
  const int shares = load.drains() ? load.queues : load.publishers * (load.fan_out ? load.queues : 1);
  return std::min(most_messages, most_bytes / static_cast<std::size_t>(std::max(load.size, 1))) /
         static_cast<std::size_t>(shares);
}

/// The part of a run that counts: all clients are at work, and the first quarter is left to warm up.
struct Span {
  Span(Clock::time_point start, Clock::time_point stop) : from(start + (stop - start) / 4), to(stop) {}

  /// The rate is taken over whole windows, because the messages of a window come in a bunch.
  [[nodiscard]] double rate(const std::vector<Log>& logs, int window) const {
    const std::ptrdiff_t step = std::max(window, 1);
    double sum = 0;
    for (const Log& log : logs) {
      const auto [first, end] = indexes(log);
      const std::ptrdiff_t count = (end - 1 - first) / step * step;
      const auto times = log.done_at.begin() + first;
      sum += count > 0 && times[count] > times[0]
                 ? static_cast<double>(count) / Seconds(times[count] - times[0]).count()
                 : static_cast<double>(end - first) / Seconds(to - from).count();
    }
    return sum;
  }

  [[nodiscard]] std::pair<std::ptrdiff_t, std::ptrdiff_t> indexes(const Log& log) const {
    const auto& times = log.done_at;
    return {std::lower_bound(times.begin(), times.end(), from) - times.begin(),
            std::upper_bound(times.begin(), times.end(), to) - times.begin()};
  }

  Clock::time_point from;
  Clock::time_point to;
};

class Run {
 public:
  Run(const Endpoint& endpoint, const Load& load, Clock::duration length)
      : endpoint_(endpoint),
        load_(load),
        length_(length),
        queues_(endpoint, load.queues, load.queue == Load::Queue::quorum) {
    for (int index = 0; index < load.publishers; ++index) {
      prepare_publisher(publishers_.connect(endpoint), load,
                        load.fan_out ? queues_.names() : std::vector{queue_of(index)});
    }
    for (int index = 0; index < load.consumers; ++index) {
      consumers_.connect(endpoint);
    }
    trial_.rtt_ms = round_trip_ms(load.drains() ? consumers_.front() : publishers_.front());
    length_ = std::max(length, std::chrono::duration_cast<Clock::duration>(Milliseconds(12 * trial_.rtt_ms)));
  }

  Trial drain() {
    const std::size_t backlog = fill();
    const auto sharers = static_cast<std::size_t>((load_.consumers + load_.queues - 1) / load_.queues);
    const Clock::time_point start = Clock::now();
    start_consumers(backlog / sharers);
    consumers_.wait_for_any(start + length_);
    const std::vector<Log> logs = consumers_.finish();
    trial_.per_second = Span(start, first_end(logs)).rate(logs, load_.n);
    check_nothing_dropped(backlog * queues_.names().size(), count_in(logs));
    return trial_;
  }

  Trial feed() {
    start_consumers(std::numeric_limits<std::size_t>::max());
    const Clock::time_point start = Clock::now();
    start_publishers(publishers_, load_, allowance(load_));
    publishers_.wait_for_any(start + length_);
    const Clock::time_point stop = Clock::now();
    const std::vector<Log> logs = publishers_.finish();
    Span span(start, std::min(stop, first_end(logs)));
    if (load_.confirms()) {
      trial_.per_second = span.rate(logs, load_.n);
      note_latencies(logs, span);
    } else {
      // A send shows only that the socket took the message. The broker replies once it has read all earlier frames.
      publishers_.for_each([&](Connection& connection) { connection.ready_in(queues_.names().front()); });
      span.to = Clock::now();
      for (const Log& log : logs) {
        trial_.per_second += static_cast<double>(log.done_at.size()) / Seconds(span.to - start).count();
      }
    }
    const std::vector<Log> deliveries = consumers_.finish();
    trial_.delivered_per_second = span.rate(deliveries, load_.n);
    check_nothing_dropped(count_in(logs) * (load_.fan_out ? queues_.names().size() : 1), count_in(deliveries));
    return trial_;
  }

 private:
  [[nodiscard]] const std::string& queue_of(int client) const {
    return queues_.names()[static_cast<std::size_t>(client % load_.queues)];
  }

  static std::size_t count_in(const std::vector<Log>& logs) {
    std::size_t count = 0;
    for (const Log& log : logs) {
      count += log.done_at.size();
    }
    return count;
  }

  /// AMQP does not show policies, and a queue confirms what it drops. So every copy must be delivered or still there.
  void check_nothing_dropped(std::size_t published, std::size_t delivered) {
    constexpr auto patience = std::chrono::seconds(2);
    consumers_.for_each([](Connection& connection) { connection.cancel(); });
    Connection counter(endpoint_);
    std::size_t most_found = 0;
    // Without confirms, a queue may still be taking messages in.
    for (Clock::time_point give_up = Clock::now() + patience; Clock::now() < give_up;) {
      cli::check_for_interrupt();
      consumers_.for_each([&](Connection& connection) {
        while (connection.receive(std::chrono::microseconds(0))) {
          ++delivered;
        }
      });
      std::size_t found = delivered;
      for (const std::string& queue : queues_.names()) {
        found += counter.ready_in(queue);
      }
      if (found >= published) {
        return;
      }
      give_up = found > most_found ? Clock::now() + patience : give_up;
      most_found = std::max(most_found, found);
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    throw InputError(fmt::format(
        "{}: the broker dropped {} of {} messages of {}, so the figures would be false. A policy or operator policy "
        "with max-length, max-length-bytes or message-ttl applies to the queues brokersim.measure.*; use a vhost "
        "without one",
        endpoint_.address(), published - most_found, published, load_.describe()));
  }

  static Clock::time_point first_end(const std::vector<Log>& logs) {
    Clock::time_point end = Clock::now();
    for (const Log& log : logs) {
      end = log.done_at.empty() ? end : std::min(end, log.done_at.back());
    }
    return end;
  }

  static void prepare_publisher(Connection& connection, const Load& load, const std::vector<std::string>& queues) {
    cli::check_for_interrupt();
    connection.prepare_message(queues, load.size, load.queue != Load::Queue::classic_transient);
    if (load.strategy == Load::Strategy::transaction) {
      connection.select_transactions();
    } else if (load.confirms()) {
      connection.select_confirms();
    }
  }

  static void start_publishers(Crew& crew, const Load& load, std::size_t most) {
    crew.start(
        [load, most](Connection& connection, const auto& stop) { return publish(connection, load, most, stop); });
  }

  void start_consumers(std::size_t most) {
    int index = 0;
    consumers_.for_each([&](Connection& connection) {
      connection.set_prefetch(load_.consumer_prefetch());
      connection.consume(queue_of(index++), load_.consumers_ack());
    });
    consumers_.start([load = load_, most](Connection& connection, const auto& stop) {
      return consume(connection, load, most, stop);
    });
  }

  /// Fills the queues with no more than the consumers can take in the time. Returns how many messages each queue has.
  std::size_t fill() {
    const double windows = Milliseconds(length_).count() / trial_.rtt_ms * load_.consumers / load_.queues;
    const std::size_t most =
        load_.n == 0 ? allowance(load_) : std::min(allowance(load_), static_cast<std::size_t>(windows * load_.n));
    const Load filling{load_.queue, Load::Strategy::async, 1000, load_.size};
    Crew filler;
    prepare_publisher(filler.connect(endpoint_), filling, queues_.names());
    start_publishers(filler, filling, most);
    filler.wait_for_any(Clock::now() + length_);
    return filler.finish().front().done_at.size();
  }

  void note_latencies(const std::vector<Log>& logs, const Span& span) {
    std::vector<Clock::duration> latencies;
    double messages = 0;
    double frames = 0;
    for (const Log& log : logs) {
      const auto [first, end] = span.indexes(log);
      latencies.insert(latencies.end(), log.latencies.begin() + first, log.latencies.begin() + end);
      messages += static_cast<double>(log.done_at.size());
      frames += static_cast<double>(log.confirm_frames);
    }
    trial_.p50_ms = quantile_ms(latencies, 0.5);
    trial_.p99_ms = quantile_ms(latencies, 0.99);
    trial_.per_confirm_frame = frames > 0 ? messages / frames : 0;
  }

  const Endpoint& endpoint_;
  Load load_;
  Clock::duration length_;
  /// The queues are declared before the crews, so that they outlive them.
  TemporaryQueues queues_;
  Crew publishers_;
  Crew consumers_;
  Trial trial_;
};

}  // namespace

void check_bounds(const Load& load) {
  if (allowance(load) < 4 * static_cast<std::size_t>(std::max(load.n, 1))) {
    throw InputError(fmt::format("{} is too large to measure: a run stores at most {} MiB and {} messages",
                                 load.describe(), most_bytes >> 20U, most_messages));
  }
}

Trial run_trial(const Endpoint& endpoint, const Load& load, Clock::duration length) {
  cli::check_for_interrupt();
  Run run(endpoint, load, length);
  const Trial trial = load.drains() ? run.drain() : run.feed();
  if (trial.per_second <= 0) {
    throw InputError(load.describe() + " moved no message in the time; try a larger --seconds");
  }
  return trial;
}

}  // namespace brokersim::measure
