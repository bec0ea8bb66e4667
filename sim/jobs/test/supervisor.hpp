#pragma once

#include <deque>

#include "sim/jobs/serve/child.hpp"
#include "sim/world/clients/program.hpp"

namespace brokersim::test {

/// Starts one program, reads its output, lets faults strike its process, and starts it again if it is a service.
class Supervisor : Pinned {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_line(const std::string& line) = 0;
    /// All of the process's output has been read.
    virtual void on_process_ended(int exit_status, bool was_struck) = 0;
  };

  Supervisor(Program& program, const Engine& engine, Listener& listener);

  /// Throws InputError.
  void start(std::uint16_t port);
  void read_output();
  /// Notices an exit, and does whatever is due.
  void look();
  /// Keeps a service from being started again.
  void retire() {
    restart_at_ = never;
    program_.is_present = false;
  }

  [[nodiscard]] bool is_running() const { return child_.has_value(); }
  [[nodiscard]] bool will_start_again() const { return restart_at_ != never; }
  [[nodiscard]] std::uint64_t starts() const { return starts_; }
  [[nodiscard]] Time started_at() const { return started_at_; }
  /// How its latest process ended, unless a fault ended it or it is still running.
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }
  /// Its last lines, indented.
  [[nodiscard]] std::string last_output() const;

 private:
  void take_line(std::string line);
  void bury(bool was_struck);

  Program& program_;
  const Engine& engine_;
  Listener& listener_;
  std::uint16_t port_ = 0;
  std::optional<serve::Child> child_;
  std::string unfinished_line_;
  std::deque<std::string> last_lines_;
  std::uint64_t starts_ = 0;
  Time started_at_ = 0;
  std::optional<int> exit_status_;
  Time restart_at_ = never;
  Time resume_at_ = never;
  /// These are set while the process has been asked to stop.
  Time kill_at_ = never;
  Time downtime_ = 0;
};

}  // namespace brokersim::test
