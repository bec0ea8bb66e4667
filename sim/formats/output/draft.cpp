#include "sim/formats/output/draft.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <random>

namespace brokersim {
namespace {

/// A signal handler can take no lock. A draft that finds no free slot still works, but a signal would leave it behind.
std::array<std::atomic<const char*>, 256> live_drafts;

}  // namespace

Draft::Draft(const std::filesystem::path& file)
    : path_(file.parent_path() / fmt::format(".brokersim-{}-{:08x}.partial", getpid(), std::random_device()())) {
  for (std::atomic<const char*>& slot : live_drafts) {
    if (const char* none = nullptr; slot.compare_exchange_strong(none, name())) {
      slot_ = &slot;
      break;
    }
  }
}

Draft::~Draft() {
  unlink(name());
  if (slot_ != nullptr) {
    *slot_ = nullptr;
  }
}

void remove_drafts() noexcept {
  for (const std::atomic<const char*>& slot : live_drafts) {
    if (const char* name = slot; name != nullptr) {
      unlink(name);
    }
  }
}

}  // namespace brokersim
