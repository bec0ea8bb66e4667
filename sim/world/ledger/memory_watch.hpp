#pragma once

#include <cstdint>
#include <optional>

namespace brokersim {

/// Linux promises memory that it does not have, and kills the process that uses it. This ends the run before that.
class MemoryWatch {
 public:
  /// Throws std::bad_alloc if the process has grown, since the first call, by more than is left. That keeps room for
  /// its largest buffer to double.
  [[gnu::noinline]] void check();

 private:
  std::optional<std::int64_t> first_size_;
};

}  // namespace brokersim
