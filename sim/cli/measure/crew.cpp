#include "sim/cli/measure/crew.hpp"

#include <algorithm>
#include <thread>

#include "sim/cli/interrupts.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::measure {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};

bool is_over(const std::shared_future<Log>& job) {
  return job.wait_for(Clock::duration::zero()) == std::future_status::ready;
}

}  // namespace

Crew::~Crew() {
  stop_ = true;
  if (!std::all_of(jobs_.begin(), jobs_.end(), is_over)) {
    for (const Connection& connection : connections_) {
      connection.sever();
    }
  }
}

void Crew::start(const Job& job) {
  for (Connection& connection : connections_) {
    jobs_.emplace_back(std::async(std::launch::async, job, std::ref(connection), std::cref(stop_)));
  }
}

bool Crew::wait_for_any(Clock::time_point deadline) {
  while (true) {
    cli::check_for_interrupt();
    if (const auto over = std::find_if(jobs_.begin(), jobs_.end(), is_over); over != jobs_.end()) {
      over->get();
      return true;
    }
    if (Clock::now() >= deadline) {
      return false;
    }
    std::this_thread::sleep_for(poll_interval);
  }
}

std::vector<Log> Crew::finish() {
  stop_ = true;
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(20);
  std::vector<Log> logs;
  for (const auto& job : jobs_) {
    while (job.wait_for(poll_interval) != std::future_status::ready) {
      cli::check_for_interrupt();
      if (Clock::now() > deadline) {
        throw InputError("the broker has not answered for 20 s; it may have a memory or disk alarm");
      }
    }
    logs.push_back(job.get());
  }
  return logs;
}

}  // namespace brokersim::measure
