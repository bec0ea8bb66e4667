#pragma once

#include <exception>

#include "core/support/pinned.hpp"

namespace brokersim::cli {

class Interrupted : public std::exception {};

/// From now on Ctrl-C, SIGTERM and SIGHUP remove the drafts of output files and end the process.
void handle_interrupts();

/// Protects work that has something to save or to clean up. While this object lives, the first `count` interrupts only
/// make `check_for_interrupt` throw.
class DeferredInterrupts : Pinned {
 public:
  explicit DeferredInterrupts(int count);
  ~DeferredInterrupts();
};

/// Throws Interrupted if an interrupt was deferred.
void check_for_interrupt();

}  // namespace brokersim::cli
