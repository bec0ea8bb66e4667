#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <new>

#include "core/support/pinned.hpp"

namespace brokersim::bindings {

/// Memory that grows without being copied, and in huge pages once it is large. With a vector, the copies and page
/// faults of a long trace cost more than half as much as the run.
class GrowingBlock : Pinned {
 public:
  GrowingBlock() = default;

  ~GrowingBlock() {
    if (start_ != nullptr) {
      munmap(start_, capacity_);
    }
  }

  [[nodiscard]] const void* data() const { return start_; }

  /// Adds room for `count` values at the end. The pointer is valid until the next call.
  template <typename Value>
  Value* extend(std::size_t count) {
    const std::size_t used = size_;
    if (used + count * sizeof(Value) > capacity_) {
      grow(used + count * sizeof(Value));
    }
    size_ += count * sizeof(Value);
    return static_cast<Value*>(start_) + used / sizeof(Value);
  }

 private:
  void grow(std::size_t needed) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t capacity = (std::max(needed, 2 * capacity_) + huge_page - 1) / huge_page * huge_page;
    void* start = start_ != nullptr
                      ? mremap(start_, capacity_, capacity, MREMAP_MAYMOVE)
                      : mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): that is how the system defines it.
      throw std::bad_alloc();
    }
    start_ = start;
    capacity_ = capacity;
    if (capacity > huge_page) {
      madvise(start, capacity, MADV_HUGEPAGE);
    }
  }

  void* start_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace brokersim::bindings
