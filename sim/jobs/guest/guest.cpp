#include "sim/jobs/guest/guest.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>

#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>

namespace brokersim::guest {
namespace {

Time processor_time_of(pid_t process) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(process, &clock) == 0) {
    clock_gettime(clock, &used);
  }
  return used.tv_sec * second + used.tv_nsec;
}

/// A thread that waits for the processor or for a disk is not asleep.
bool is_asleep(pid_t process) {
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process), error)) {
    std::string status;
    std::getline(std::ifstream(thread.path() / "stat"), status);
    if (const std::size_t state = status.rfind(") "); state == std::string::npos || status[state + 2] != 'S') {
      return false;
    }
  }
  return !error;
}

std::string cannot_run(std::string_view why) {
  return fmt::format("cannot run in virtual time: {}. With `command` in place of `python`, it runs in real time.", why);
}

}  // namespace

Guest::Guest(Nursery& nursery, Dice dice, std::uint32_t number, bool is_debugged)
    : nursery_(nursery), is_debugged_(is_debugged), output_(memfd_create("output", MFD_CLOEXEC)) {
  auto [ours, theirs] = Descriptor::socket_pair(SOCK_STREAM);
  line_ = std::move(ours);
  std::vector descriptors{theirs.get(), output_.get()};
  if (is_debugged) {
    descriptors.insert(descriptors.end(), {STDIN_FILENO, STDERR_FILENO});
  }
  process_ = nursery.fork(descriptors);
  tell(News::birth, number, static_cast<std::int64_t>(dice.bits() >> 1U));
}

void Guest::kill() {
  if (process_ != 0) {
    exit_status_ = nursery_.reap(std::exchange(process_, 0));
    last_output_ = read_output();
    line_ = {};
    output_ = {};
  }
}

std::string Guest::read_output() {
  std::string output = std::exchange(last_output_, {});
  std::array<char, 4096> chunk;
  for (ssize_t size = std::exchange(may_have_printed_, false) ? std::ssize(chunk) : 0; size == std::ssize(chunk);) {
    size = std::max<ssize_t>(pread(output_.get(), chunk.data(), chunk.size(), output_read_), 0);
    output.append(chunk.data(), static_cast<std::size_t>(size));
    output_read_ += size;
  }
  return output;
}

// Looks are counted, and not real time, so that a stop of this process or of the machine is no hang.
std::string Guest::wait_for_answer(const Progress& progress) {
  constexpr Time between_looks = 50 * millisecond;
  constexpr Time longest_block = second;
  constexpr Time longest_computation = 15 * second;
  pollfd watched{line_.get(), POLLIN, 0};
  Time first = never;
  while (poll(&watched, 1, between_looks / millisecond) <= 0) {
    if (progress) {
      progress(0);
    }
    const Time used = processor_time_of(process_);
    first = std::min(first, used);
    // It also sleeps once it has answered, so the line is looked at again.
    blocked_for_ += is_asleep(process_) && poll(&watched, 1, 0) == 0 ? between_looks : 0;
    if (!is_debugged_ && (blocked_for_ > longest_block || used - first > longest_computation)) {
      // It prints where its threads are, and ends.
      ::kill(process_, SIGABRT);
      poll(&watched, 1, 1000);
      kill();
      return blocked_for_ > longest_block
                 ? "it has been blocked for 1 s of real time where virtual time does not reach, as in a C driver"
                 : "it has computed for 15 s of real time without waiting for anything, as in an endless loop";
    }
  }
  return "";
}

std::string Guest::end_without_a_word() {
  kill();
  return exit_status_ == 128 + SIGSYS ? cannot_run("a C driver opened a network socket of its own") : "";
}

std::string Guest::take_turn(Time now, const Listener& listener, const Progress& progress) {
  may_have_printed_ = true;
  tell(News::now, 0, now);
  for (std::string_view rest = news_; !rest.empty();) {
    const ssize_t size = TEMP_FAILURE_RETRY(send(line_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (size < 0) {
      return end_without_a_word();
    }
    rest.remove_prefix(static_cast<std::size_t>(size));
  }
  news_.clear();
  std::string acts;
  std::array<char, std::size_t{1} << 16U> chunk;
  for (std::size_t next = 0;;) {
    Heading heading{};
    const bool has_heading = acts.size() >= next + sizeof heading;
    std::memcpy(&heading, acts.data() + next, has_heading ? sizeof heading : 0);
    if (acts.size() < next + sizeof heading + heading.size) {
      if (std::string hang = wait_for_answer(progress); !hang.empty()) {
        return cannot_run(hang);
      }
      const ssize_t size = TEMP_FAILURE_RETRY(read(line_.get(), chunk.data(), chunk.size()));
      if (size <= 0) {
        return end_without_a_word();
      }
      acts.append(chunk.data(), static_cast<std::size_t>(size));
      continue;
    }
    const std::string_view bytes = std::string_view(acts).substr(next + sizeof heading, heading.size);
    next += sizeof heading + heading.size;
    const auto act = static_cast<Act>(heading.kind);
    if (act < Act::wait) {
      listener(act, heading.number, heading.value, bytes);
    } else if (act == Act::wait) {
      wakes_at_ = std::min(Time{heading.value}, never);
      return "";
    } else {
      kill();
      exit_status_ = static_cast<int>(heading.value);
      return act == Act::refuse ? cannot_run(bytes) : act == Act::give_up ? "was ended: " + std::string(bytes) : "";
    }
  }
}

}  // namespace brokersim::guest
