#include "sim/cli/progress.hpp"

#include <unistd.h>

#include <iostream>
#include <string>

namespace brokersim::cli {

using namespace std::chrono_literals;

ProgressLine::ProgressLine()
    : next_update_(std::chrono::steady_clock::now() + 500ms), is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) {
    std::cerr << "\r\033[K";
  }
}

void ProgressLine::update(double fraction) {
  constexpr int width = 30;
  check_for_interrupt();
  if (const auto now = std::chrono::steady_clock::now(); is_terminal_ && now >= next_update_) {
    const auto filled = static_cast<std::size_t>(fraction * width);
    std::cerr << "\rsimulating [" << std::string(filled, '#') << std::string(width - filled, ' ') << "] "
              << static_cast<int>(fraction * 100) << "%";
    next_update_ = now + 100ms;
    is_shown_ = true;
  }
}

}  // namespace brokersim::cli
