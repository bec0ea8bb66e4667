#pragma once

#include <atomic>
#include <csignal>
#include <exception>

/// A signal ends the measurement by an exception, so that its queues are deleted.
namespace brokersim::measure {

class Interrupted : public std::exception {};

inline std::atomic<bool> was_interrupted = false;

inline void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    static_cast<void>(std::signal(signal, [](int /*signal*/) { was_interrupted = true; }));
  }
}

inline void check_for_interrupt() {
  if (was_interrupted) {
    throw Interrupted();
  }
}

}  // namespace brokersim::measure
