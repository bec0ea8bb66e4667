#pragma once

#include <deque>
#include <mutex>

#include "sim/jobs/guest/descriptor.hpp"
#include "sim/jobs/serve/child.hpp"
#include "sim/world/world.hpp"

namespace brokersim::guest {

/// Where a program in virtual time finds the broker. No real socket is behind it.
inline constexpr std::uint16_t broker_port = 5672;

/// The Python that brokersim is installed in.
struct Interpreter {
  std::string executable;
  /// Its PYTHONPATH, unless this is empty.
  std::string path{};
};

/// A Python process that is patched for virtual time, and has imported the libraries of one program. Each start of the
/// program is a fork of it, and so shares nothing with any other start.
class Nursery : Pinned {
 public:
  Nursery(const Interpreter& interpreter, const ProgramSpec& program, const Marks& marks);

  /// Returns the functions of `marks` that the program has. Throws ProgramError.
  std::vector<std::string> wait_until_ready(const Progress& progress);

  /// The new process inherits the descriptors, as `_brokersim/nursery.py` expects them. Any thread may call these two.
  pid_t fork(const std::vector<int>& descriptors);
  /// Kills the process, and returns its exit status as a shell gives it.
  int reap(pid_t process) noexcept;

 private:
  int ask(pid_t request, const std::vector<int>& descriptors);

  std::string name_;
  std::mutex mutex_;
  Descriptor line_;
  std::optional<serve::Child> child_;
};

/// One for each program of the scenario, in their order, and ready. Throws InputError.
std::deque<Nursery> open_nurseries(const Interpreter& interpreter, const Scenario& scenario, const Progress& progress);

}  // namespace brokersim::guest
