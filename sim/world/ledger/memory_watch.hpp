#pragma once

#include <cstdint>
#include <optional>

namespace brokersim {

/// Ends a run before memory runs out, since Linux overcommits memory and then kills the process that uses it.
class MemoryWatch {
 public:
  /// Throws std::bad_alloc if the process has grown, since the first call, by more than is left. That keeps room for
  /// its largest buffer to double.
  [[gnu::noinline]] void check();

 private:
  std::optional<std::int64_t> first_size_;
};

}  // namespace brokersim
