#include "sim/jobs/test/supervisor.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "sim/formats/input/safe_text.hpp"

namespace brokersim::test {
namespace {

/// How `_brokersim/marks.py` begins a line.
constexpr std::string_view mark_call_prefix =
    "\x1E"
    "brokersim ";

/// A program that sees a terminal may colour its lines.
std::string without_terminal_codes(std::string line) {
  for (std::size_t start = line.find("\x1B["); start != std::string::npos; start = line.find("\x1B[", start)) {
    const std::size_t last = line.find_first_not_of("0123456789;?", start + 2);
    line.erase(start, last == std::string::npos ? last : last - start + 1);
  }
  std::erase(line, '\r');
  return line;
}

}  // namespace

Supervisor::Supervisor(Program& program, Venue& venue, std::size_t index, const Engine& engine, Listener& listener)
    : program_(program), venue_(venue), index_(index), engine_(engine), listener_(listener) {
  program.crash = [this](Time until) {
    downtime_ = until - engine_.now();
    if (child_) {
      bury(true);
      // The broker has yet to find its sockets closed, and must not take it for recovered meanwhile.
      program_.silent_until = std::max(program_.silent_until, engine_.now() + 100 * millisecond);
    }
  };
  program.stop = [this](Time until) {
    constexpr Time grace_period = 30 * second;
    if (child_ && kill_at_ == never) {
      child_->ask_to_stop();
      downtime_ = until - engine_.now();
      kill_at_ = engine_.now() + grace_period;
    }
  };
  program.pause = [this](Time until) {
    if (child_) {
      child_->set_paused(true);
      resume_at_ = resume_at_ == never ? until : std::max(resume_at_, until);
    }
  };
}

void Supervisor::start() {
  child_ = venue_.start(index_);
  ++starts_;
  started_at_ = engine_.now();
  exit_status_.reset();
  restart_at_ = never;
  downtime_ = 0;
}

void Supervisor::read_output() {
  constexpr std::size_t longest_line = std::size_t{1} << 20U;
  unfinished_line_ += child_ ? child_->read_output() : "";
  std::size_t start = 0;
  for (std::size_t end = 0; (end = unfinished_line_.find('\n', start)) != std::string::npos; start = end + 1) {
    take_line(unfinished_line_.substr(start, end - start));
  }
  unfinished_line_ = unfinished_line_.substr(start, longest_line);
}

void Supervisor::take_line(std::string line) {
  constexpr std::size_t most_lines = 80;
  constexpr std::size_t most_shown = 300;
  line = without_terminal_codes(std::move(line));
  if (const std::size_t call = line.find(mark_call_prefix); call != std::string::npos) {
    listener_.on_mark_call(line.substr(call + mark_call_prefix.size()));
    return;
  }
  listener_.on_line(line);
  last_lines_.push_back(boost::replace_all_copy(line.substr(0, most_shown), "\t", "    "));
  if (last_lines_.size() > most_lines) {
    last_lines_.pop_front();
  }
}

void Supervisor::bury(bool was_struck) {
  child_->kill();
  read_output();
  if (std::string rest = std::exchange(unfinished_line_, {}); !rest.empty() && !was_struck) {
    take_line(std::move(rest));
  }
  const int status = child_->exit_status().value_or(0);
  child_.reset();
  exit_status_ = was_struck ? std::nullopt : std::optional(status);
  resume_at_ = kill_at_ = never;
  const std::optional<Time> restart_after = program_.spec.restart_after;
  restart_at_ = restart_after && downtime_ < longest_span ? engine_.now() + std::max(*restart_after, downtime_) : never;
  program_.is_present = will_start_again();
  listener_.on_process_ended(status, was_struck);
}

void Supervisor::look() {
  const Time now = engine_.now();
  read_output();
  if (child_ && (child_->exit_status() || now >= kill_at_)) {
    bury(kill_at_ != never);
  } else if (child_ && now >= resume_at_) {
    resume_at_ = never;
    child_->set_paused(false);
  } else if (now >= restart_at_) {
    start();
  }
}

std::string Supervisor::last_output() const {
  std::string text;
  for (const std::string& line : last_lines_) {
    text += "  " + escaped(without_passwords(line)) + "\n";
  }
  return text +
         (unfinished_line_.empty() ? "" : "  " + escaped(without_passwords(unfinished_line_.substr(0, 300))) + "\n");
}

}  // namespace brokersim::test
