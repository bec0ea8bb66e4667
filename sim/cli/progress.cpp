#include "sim/cli/progress.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>
#include <string>

namespace brokersim::cli {
namespace {

using namespace std::chrono_literals;

volatile std::sig_atomic_t was_interrupted = 0;

extern "C" void note_interrupt(int signal) {
  was_interrupted = 1;
  // A second one ends the process whatever it is doing.
  static_cast<void>(std::signal(signal, SIG_DFL));
}

void handle_interrupts(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) {
    static_cast<void>(std::signal(signal, handler));
  }
}

}  // namespace

ProgressLine::ProgressLine()
    : next_update_(std::chrono::steady_clock::now() + 500ms), is_terminal_(isatty(STDERR_FILENO) != 0) {
  handle_interrupts(note_interrupt);
}

ProgressLine::~ProgressLine() {
  handle_interrupts(SIG_DFL);
  if (is_shown_) {
    std::cerr << "\r\033[K";
  }
}

void ProgressLine::update(double fraction) {
  constexpr int width = 30;
  if (was_interrupted != 0) {
    throw Interrupted();
  }
  if (const auto now = std::chrono::steady_clock::now(); is_terminal_ && now >= next_update_) {
    const auto filled = static_cast<std::size_t>(fraction * width);
    std::cerr << "\rsimulating [" << std::string(filled, '#') << std::string(width - filled, ' ') << "] "
              << static_cast<int>(fraction * 100) << "%";
    next_update_ = now + 100ms;
    is_shown_ = true;
  }
}

}  // namespace brokersim::cli
