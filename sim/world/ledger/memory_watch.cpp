#include "sim/world/ledger/memory_watch.hpp"

#include <algorithm>
#include <fstream>
#include <new>
#include <string>
#include <string_view>

namespace brokersim {
namespace {

constexpr std::int64_t no_limit = std::int64_t{1} << 62U;

/// Reads a size from a line such as `VmRSS: 1234 kB`.
std::int64_t bytes_of(std::string_view field, const char* path, std::int64_t otherwise) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (std::int64_t kib = 0; word == field && file >> kib) {
      return kib * 1024;
    }
  }
  return otherwise;
}

std::int64_t container_limit() {
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::int64_t bytes = 0; std::ifstream(path) >> bytes) {
      return bytes;
    }
  }
  return no_limit;
}

}  // namespace

void MemoryWatch::check() {
  // A run that has grown this little is not to blame, however little memory is left.
  constexpr std::int64_t harmless_growth = 64 << 20;
  const std::int64_t size = bytes_of("VmRSS:", "/proc/self/status", 0);
  first_size_ = first_size_.value_or(size);
  const std::int64_t growth = size - *first_size_;
  if (growth > harmless_growth &&
      growth > std::min(bytes_of("MemAvailable:", "/proc/meminfo", no_limit), container_limit() - size)) {
    throw std::bad_alloc();
  }
}

}  // namespace brokersim
