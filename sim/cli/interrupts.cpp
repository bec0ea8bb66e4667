#include "sim/cli/interrupts.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <string_view>

#include "sim/cli/program.hpp"
#include "sim/formats/output/draft.hpp"

namespace brokersim::cli {
namespace {

std::atomic<int> interrupts_received = 0;
std::atomic<int> interrupts_deferred = 0;

extern "C" void on_interrupt(int /*signal*/) {
  if (++interrupts_received <= interrupts_deferred) {
    return;
  }
  remove_drafts();
  // On a terminal the message needs a new line, because the current one has a progress bar or a ^C.
  const std::string_view message = "\nbrokersim: interrupted\n";
  const std::size_t start = isatty(STDERR_FILENO) != 0 ? 0 : 1;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data() + start, message.size() - start);
  _exit(interrupted);
}

}  // namespace

void handle_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // SIGHUP stays ignored if nohup has asked for that.
    if (std::signal(signal, on_interrupt) == SIG_IGN && signal == SIGHUP) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
}

DeferredInterrupts::DeferredInterrupts(int count) { interrupts_deferred = count; }

DeferredInterrupts::~DeferredInterrupts() {
  interrupts_deferred = 0;
  interrupts_received = 0;
}

void check_for_interrupt() {
  if (interrupts_received > 0) {
    throw Interrupted();
  }
}

}  // namespace brokersim::cli
