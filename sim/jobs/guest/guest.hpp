#pragma once

#include <functional>

#include "sim/jobs/guest/nursery.hpp"
#include "sim/jobs/guest/parcel.hpp"

namespace brokersim::guest {

/// One start of a Python program. It runs only during its turns, and its clock is the one that it is told.
class Guest : Pinned {
 public:
  using Listener = std::function<void(Act act, std::uint32_t number, std::int64_t value, std::string_view bytes)>;

  /// Under a debugger it has this process's terminal, and any time to answer.
  Guest(Nursery& nursery, Dice dice, std::uint32_t number, bool is_debugged);
  ~Guest() { kill(); }

  /// It hears this at its next turn.
  void tell(News kind, std::uint32_t number = 0, std::int64_t value = 0, std::string_view bytes = {}) {
    append_news(news_, kind, number, value, bytes);
  }
  /// When it wants its next turn. That is at once if there is news.
  [[nodiscard]] Time due() const { return process_ == 0 || is_paused ? never : news_.empty() ? wakes_at_ : 0; }

  /// Lets it run until it has sent something, or all its threads wait. Returns nothing, or why the test
  /// must end, in words that follow the program's name.
  [[nodiscard]] std::string take_turn(Time now, const Listener& listener, const Progress& progress);

  /// None of its code runs after this.
  void kill();
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }
  std::string read_output();

  bool is_paused = false;

 private:
  /// Returns how it hangs, or nothing once there is something to read.
  std::string wait_for_answer(const Progress& progress);
  std::string end_without_a_word();

  Nursery& nursery_;
  bool is_debugged_;
  Descriptor line_;
  Descriptor output_;
  bool may_have_printed_ = false;
  off_t output_read_ = 0;
  /// What was unread when the process ended.
  std::string last_output_;
  pid_t process_ = 0;
  std::string news_;
  Time wakes_at_ = 0;
  /// In real time, over all its turns.
  Time blocked_for_ = 0;
  std::optional<int> exit_status_;
};

}  // namespace brokersim::guest
