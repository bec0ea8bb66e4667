#pragma once

#include <deque>

#include "sim/jobs/test/venue.hpp"
#include "sim/world/clients/program.hpp"

namespace brokersim::test {

/// Starts one program, reads its output, lets faults strike its process, and starts it again if it is a service.
class Supervisor : Pinned {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    virtual void on_line(const std::string& line) = 0;
    /// The kind of a mark that was made by a call or a wrapped function, a space, and the id.
    virtual void on_mark_call(const std::string& call) = 0;
    /// All of the process's output has been read.
    virtual void on_process_ended(int exit_status, bool was_struck) = 0;
  };

  /// `index` is the program's in the venue.
  Supervisor(Program& program, Venue& venue, std::size_t index, const Engine& engine, Listener& listener);

  /// Throws InputError.
  void start();
  void read_output();
  /// Notices an exit, and does whatever is due.
  void look();
  /// When `look` has something to do, unless the process ends before.
  [[nodiscard]] Time due() const { return std::min({restart_at_, resume_at_, kill_at_}); }
  /// Keeps a service from being started again.
  void retire() {
    restart_at_ = never;
    program_.is_present = false;
  }

  [[nodiscard]] bool is_running() const { return child_ != nullptr; }
  /// Whether there is an exit for `look` to notice.
  [[nodiscard]] bool has_exited() const { return child_ && child_->exit_status(); }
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
  Venue& venue_;
  std::size_t index_;
  const Engine& engine_;
  Listener& listener_;
  std::unique_ptr<Process> child_;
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
