#include "sim/jobs/serve/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>

#include "sim/formats/input/error.hpp"

namespace brokersim::serve {
namespace {

std::vector<std::string> environment_for(const Child::Launch& launch) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::string_view(*entry).find('='));
    // Unbuffered, Python writes a line in pieces, and those of two threads get mixed.
    if (!launch.environment.contains(name) && !(launch.captures_output && name == "PYTHONUNBUFFERED")) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : launch.environment) {
    entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::transform(texts.begin(), texts.end(), pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Runs in the new process, where little may be called. A failure's errno goes to `report`.
[[noreturn]] void become(const Child::Launch& launch, char** arguments, char** environment, int report) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    static_cast<void>(std::signal(number, SIG_DFL));
  }
  if (launch.captures_output) {
    dup2(launch.input >= 0 ? launch.input : open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  }
  if (launch.prepare != nullptr) {
    launch.prepare();
  }
  close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  if (launch.directory.empty() || chdir(launch.directory.c_str()) == 0) {
    environ = environment;
    execvp(*arguments, arguments);
  }
  const int error = errno;
  _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

}  // namespace

// On a terminal, programs print each line at once. Into a pipe, most would hold their marks back, and a kill would
// take those with it.
Child::Child(const Launch& launch) {
  static std::atomic<std::uint64_t> children = 0;
  birthmark_ = fmt::format("BROKERSIM_CHILD_{}_{}=1", getpid(), ++children);
  std::vector<std::string> command = launch.command;
  std::vector<std::string> environment = environment_for(launch);
  environment.push_back(birthmark_);
  std::vector<char*> arguments = pointers_to(command);
  std::vector<char*> variables = pointers_to(environment);
  termios raw{};
  cfmakeraw(&raw);
  std::array<int, 2> report{-1, -1};
  id_ = pipe2(report.data(), O_CLOEXEC) != 0 ? -1
        : launch.captures_output             ? forkpty(&terminal_, nullptr, &raw, nullptr)
                                             : fork();
  if (id_ == 0) {
    become(launch, arguments.data(), variables.data(), report[1]);
  }
  int error = errno;
  close(report[1]);
  const bool has_failed = id_ < 0 || TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error)) > 0;
  close(report[0]);
  if (has_failed) {
    close(terminal_);
    if (id_ > 0) {
      waitpid(id_, nullptr, 0);
    }
    const std::string place = launch.directory.empty() ? "" : " in " + launch.directory.string();
    throw InputError(
        fmt::format("cannot start {}{}: {}", command.front(), place, std::generic_category().message(error)));
  }
  fcntl(terminal_, F_SETFL, O_NONBLOCK);
}

Child::~Child() {
  kill();
  close(terminal_);
}

std::string Child::read_output() const {
  constexpr std::size_t most_at_once = std::size_t{1} << 20U;
  std::string output;
  std::array<char, 4096> chunk;
  for (ssize_t size = 0; output.size() < most_at_once && (size = read(terminal_, chunk.data(), chunk.size())) > 0;) {
    output.append(chunk.data(), static_cast<std::size_t>(size));
  }
  return output;
}

// The process stays a zombie until `kill`, so that nobody else can get its id, or that of its group.
std::optional<int> Child::exit_status() {
  siginfo_t end{};
  if (!exit_status_ && id_ > 0 && waitid(P_PID, static_cast<id_t>(id_), &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      end.si_pid != 0) {
    exit_status_ = end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
  }
  return exit_status_;
}

void Child::ask_to_stop() const {
  if (id_ > 0) {
    ::kill(id_, SIGTERM);
  }
}

void Child::signal(int number) const {
  if (id_ > 0) {
    ::kill(terminal_ >= 0 ? -id_ : id_, number);
  }
}

std::size_t Child::signal_descendants(int number) const {
  std::size_t count = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", error)) {
    const auto id = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    std::ifstream environment(id > 0 ? entry.path() / "environ" : "");
    for (std::string variable; std::getline(environment, variable, '\0');) {
      count += variable == birthmark_ && ::kill(id, number) == 0 ? 1 : 0;
    }
  }
  return count;
}

void Child::kill() {
  if (id_ <= 0) {
    return;
  }
  signal(SIGKILL);
  constexpr int most_rounds = 1000;
  for (int round = 0; round < most_rounds && signal_descendants(SIGKILL) > 0; ++round) {
    usleep(1000);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  id_ = 0;
  exit_status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace brokersim::serve
