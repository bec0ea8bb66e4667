#include "sim/jobs/guest/nursery.hpp"

#include <fmt/format.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "sim/formats/input/safe_text.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/jobs/serve/launch.hpp"

namespace brokersim::guest {
namespace {

/// Python's own sockets are virtual, so a network socket can only be that of a library in C. It ends the process with
/// SIGSYS. And with fixed addresses, a set of objects has the same order in every run.
void confine() {
  std::array<sock_filter, 7> rules{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 3),
       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET, 2, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_INET6, 1, 0),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)}};
  const sock_fprog filter{rules.size(), rules.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
  personality(ADDR_NO_RANDOMIZE);
}

std::map<std::string, const Mark*> wrapping_marks(const Marks& marks) {
  std::map<std::string, const Mark*> found;
  for (const auto& [name, mark] : marks.by_kind()) {
    if (*mark && !(*mark)->function.empty()) {
      found[std::string(name)] = &**mark;
    }
  }
  return found;
}

}  // namespace

Nursery::Nursery(const Interpreter& interpreter, const ProgramSpec& program, const Marks& marks) : name_(program.name) {
  serve::Child::Launch launch = serve::launch_of(program, broker_port);
  Json orders{{"program", program.python},
              {"arguments", launch.command},
              {"preload", program.preloaded},
              {"identify", marks.identify},
              {"marks", Json::array()}};
  for (const auto& [name, mark] : wrapping_marks(marks)) {
    orders["marks"].push_back({{"kind", name}, {"function", mark->function}, {"id", mark->id}});
  }
  // The program's folder must not stand in for a module that the nursery itself needs.
  launch.command = {interpreter.executable, "-c",
                    "import sys; sys.path = list(filter(None, sys.path)); from _brokersim.nursery import main; main()",
                    to_text(orders)};
  // Only one thread runs at a time, and a heap of its own for each would slow every start.
  launch.environment.insert({{"PYTHONHASHSEED", "0"}, {"MALLOC_ARENA_MAX", "1"}});
  if (!interpreter.path.empty()) {
    launch.environment.emplace("PYTHONPATH", interpreter.path);
  }
  auto [ours, theirs] = Descriptor::socket_pair(SOCK_SEQPACKET);
  line_ = std::move(ours);
  launch.input = theirs.get();
  launch.prepare = confine;
  try {
    child_.emplace(launch);
  } catch (const InputError& error) {
    throw InputError("program '" + name_ + "': " + error.what());
  }
}

std::vector<std::string> Nursery::wait_until_ready(const Progress& progress) {
  constexpr int milliseconds_a_look = 50;
  constexpr int most_looks = 120'000 / milliseconds_a_look;
  std::string output;
  pollfd watched{line_.get(), POLLIN, 0};
  for (int looks = 0; looks < most_looks && poll(&watched, 1, milliseconds_a_look) <= 0; ++looks) {
    output += child_ ? child_->read_output() : "";
    if (progress) {
      progress(0);
    }
  }
  std::string answer(std::size_t{1} << 16U, '\0');
  answer.resize(std::max<ssize_t>(recv(line_.get(), answer.data(), answer.size(), MSG_DONTWAIT), 0));
  if (answer.empty()) {
    output += child_ ? child_->read_output() : "";
    throw serve::ProgramError(fmt::format("program '{}': Python could not import its libraries", name_),
                              without_passwords(output));
  }
  const Json report = Json::parse(answer);
  if (report.contains("refusal")) {
    throw serve::ProgramError(fmt::format("program '{}': {}", name_, report["refusal"].get<std::string>()), "");
  }
  return report["functions"];
}

int Nursery::ask(pid_t request, const std::vector<int>& descriptors) {
  const std::size_t size = descriptors.size() * sizeof(int);
  std::vector<char> rights(size > 0 ? CMSG_SPACE(size) : 0);
  iovec body{&request, sizeof request};
  const msghdr message{
      .msg_iov = &body, .msg_iovlen = 1, .msg_control = rights.data(), .msg_controllen = rights.size()};
  if (cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    *header = {.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(CMSG_DATA(header), descriptors.data(), size);
  }
  const std::lock_guard lock(mutex_);
  int answer = -1;
  if (TEMP_FAILURE_RETRY(sendmsg(line_.get(), &message, MSG_NOSIGNAL)) > 0) {
    TEMP_FAILURE_RETRY(recv(line_.get(), &answer, sizeof answer, 0));
  }
  return answer;
}

pid_t Nursery::fork(const std::vector<int>& descriptors) {
  const pid_t process = ask(0, descriptors);
  if (process <= 0) {
    throw InputError(fmt::format("program '{}': Python could not start another process", name_));
  }
  return process;
}

int Nursery::reap(pid_t process) noexcept { return ask(process, {}); }

std::deque<Nursery> open_nurseries(const Interpreter& interpreter, const Scenario& scenario, const Progress& progress) {
  std::deque<Nursery> nurseries;
  if (!scenario.is_in_virtual_time()) {
    return nurseries;
  }
  for (const ProgramSpec& program : scenario.programs) {
    nurseries.emplace_back(interpreter, program, scenario.marks);
  }
  std::set<std::string> found;
  for (Nursery& nursery : nurseries) {
    for (const std::string& function : nursery.wait_until_ready(progress)) {
      found.insert(function);
    }
  }
  for (const auto& [name, mark] : wrapping_marks(scenario.marks)) {
    if (!found.contains(mark->function)) {
      throw InputError(fmt::format("marks.{}: no program has a `def` for '{}'", name, mark->function));
    }
  }
  return nurseries;
}

}  // namespace brokersim::guest
