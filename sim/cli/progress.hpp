#pragma once

#include <chrono>
#include <exception>

#include "core/support/pinned.hpp"

namespace brokersim::cli {

class Interrupted : public std::exception {};

/// While it lives, a terminal shows how far a long run is, and Ctrl-C ends the run by an exception, so that no
/// half-written file is left.
class ProgressLine : Pinned {
 public:
  ProgressLine();
  ~ProgressLine();

  /// Throws Interrupted.
  void update(double fraction);

 private:
  std::chrono::steady_clock::time_point next_update_;
  bool is_terminal_;
  bool is_shown_ = false;
};

}  // namespace brokersim::cli
