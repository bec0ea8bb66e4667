#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/support/pinned.hpp"

namespace brokersim::serve {

/// A process that was started here. It ends with this object at the latest, and so do all that it has started.
class Child : Pinned {
 public:
  struct Launch {
    std::vector<std::string> command;
    /// These are added to this process's environment.
    std::map<std::string, std::string> environment;
    std::filesystem::path directory;
    /// Otherwise the child shares this process's terminal and its input.
    bool captures_output = false;
    /// With `captures_output`, a descriptor that takes the place of an empty standard input.
    int input = -1;
    /// It runs in the new process, where little may be called.
    void (*prepare)() = nullptr;
  };

  /// Throws InputError.
  explicit Child(const Launch& launch);
  ~Child();

  /// What it has printed since the last call, to standard output and to standard error.
  [[nodiscard]] std::string read_output() const;
  /// As a shell gives it: 128 more than the number of a signal that ended it. Nothing while it runs.
  std::optional<int> exit_status();
  /// Sends SIGTERM to the first process alone, as a container runtime does.
  void ask_to_stop() const;
  /// Signals all its processes.
  void signal(int number) const;
  /// Kills all its processes, and waits until they are gone.
  void kill();

 private:
  /// Returns how many there were.
  [[nodiscard]] std::size_t signal_descendants(int number) const;

  /// An entry of the environment, which every descendant inherits even if it leaves the process group.
  std::string birthmark_;
  pid_t id_ = 0;
  int terminal_ = -1;
  std::optional<int> exit_status_;
};

}  // namespace brokersim::serve
