#pragma once

#include <atomic>
#include <filesystem>

#include "core/support/pinned.hpp"

namespace brokersim {

/// The name of a hidden file in which an output collects. Whatever has that name is removed with the Draft.
class Draft : Pinned {
 public:
  /// Beside the file, because a rename is atomic only within one file system.
  explicit Draft(const std::filesystem::path& file);
  ~Draft();

  [[nodiscard]] const char* name() const { return path_.c_str(); }

 private:
  std::filesystem::path path_;
  std::atomic<const char*>* slot_ = nullptr;
};

/// For a signal handler that is about to end the process.
void remove_drafts() noexcept;

}  // namespace brokersim
