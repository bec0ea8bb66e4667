#include "sim/jobs/parallel/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace brokersim {
namespace {

struct Cancelled {};

void one_by_one(std::size_t count, const Task& task, const Progress& progress) {
  for (std::size_t index = 0; index < count; ++index) {
    const Progress beat = [&](double part) {
      if (progress) {
        progress((static_cast<double>(index) + std::min(part, 1.0)) / static_cast<double>(count));
      }
    };
    beat(0);
    task(index, 0, beat);
  }
}

}  // namespace

std::size_t threads_for(std::size_t jobs) {
  return std::clamp<std::size_t>(jobs > 0 ? jobs : std::thread::hardware_concurrency(), 1, most_jobs);
}

std::size_t threads_for(const Source& source, std::size_t jobs) {
  return source.handlers().empty() ? threads_for(jobs) : 1;
}

void in_parallel(std::size_t count, std::size_t threads, const Task& task, const Progress& progress) {
  if (std::min(count, threads) <= 1) {
    one_by_one(count, task, progress);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> is_cancelled = false;
  const Progress beat = [&](double /*part*/) {
    if (is_cancelled) {
      throw Cancelled{};
    }
  };
  const auto work = [&](std::size_t worker) {
    try {
      for (std::size_t index = next++; index < count && !is_cancelled; index = next++) {
        task(index, worker, beat);
        ++done;
      }
    } catch (const Cancelled&) {
      return;
    } catch (...) {
      is_cancelled = true;
      throw;
    }
  };
  // Each future waits for its thread when it is destroyed.
  std::vector<std::future<void>> workers;
  try {
    for (std::size_t worker = 0; worker < std::min(count, threads); ++worker) {
      workers.push_back(std::async(std::launch::async, work, worker));
    }
    for (std::future<void>& worker : workers) {
      do {
        if (progress) {
          progress(static_cast<double>(done) / static_cast<double>(count));
        }
      } while (worker.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready);
      worker.get();
    }
  } catch (...) {
    is_cancelled = true;
    throw;
  }
}

}  // namespace brokersim
