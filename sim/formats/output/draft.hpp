#pragma once

#include <atomic>
#include <filesystem>

#include "core/support/pinned.hpp"

namespace brokersim {

/// The name of a hidden file that holds an output until it is complete. The destructor removes the file.
class Draft : Pinned {
 public:
  /// The draft lies beside `file`, because a rename is atomic only within one file system.
  explicit Draft(const std::filesystem::path& file);
  ~Draft();

  [[nodiscard]] const char* name() const { return path_.c_str(); }

 private:
  std::filesystem::path path_;
  std::atomic<const char*>* slot_ = nullptr;
};

/// Removes the files of all drafts. It is meant for a signal handler that is about to end the process.
void remove_drafts() noexcept;

}  // namespace brokersim
