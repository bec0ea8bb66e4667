#pragma once

#include <chrono>

#include "core/support/pinned.hpp"
#include "sim/cli/interrupts.hpp"

namespace brokersim::cli {

/// While this object lives, a terminal shows the progress of a long run.
class ProgressLine : Pinned {
 public:
  ProgressLine();
  ~ProgressLine();

  /// Throws Interrupted if an interrupt was deferred.
  void update(double fraction);

 private:
  std::chrono::steady_clock::time_point next_update_;
  bool is_terminal_;
  bool is_shown_ = false;
};

template <typename Work>
auto with_progress(Work work) {
  ProgressLine line;
  return work([&line](double fraction) { line.update(fraction); });
}

/// Like `with_progress`, for work that keeps what it has finished, so that the first Ctrl-C is no error.
template <typename Work>
void until_interrupted(Work work) {
  const DeferredInterrupts deferred(1);
  try {
    with_progress(work);
  } catch (const Interrupted&) {
    return;
  }
}

}  // namespace brokersim::cli
