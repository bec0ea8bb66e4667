#include "sim/cli/report.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "sim/formats/input/error.hpp"

namespace brokersim::cli {
namespace {

struct Pipe {
  using End = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "pipe");
    }
    reader.reset(fdopen(ends[0], "r"));
    writer.reset(fdopen(ends[1], "w"));
  }

  End reader{nullptr, std::fclose};
  End writer{nullptr, std::fclose};
};

/// The working directory is left off the path, because a checkout there could pass for the package. And when this
/// process is interrupted, Python is to end without a traceback.
constexpr const char* python_prelude =
    "import signal, sys; sys.path = [entry for entry in sys.path if entry];"
    "signal.signal(signal.SIGINT, signal.SIG_DFL); signal.signal(signal.SIGPIPE, signal.SIG_DFL);";

/// Returns what the code prints, or nothing if it fails. The code must read all its input before it prints.
std::optional<std::string> run_python(std::string python, const std::string& code, const std::string& input = {}) {
  std::string option = "-c";
  std::string program = python_prelude + code;
  std::array<char*, 4> arguments{python.data(), option.data(), program.data(), nullptr};
  Pipe to_child;
  Pipe from_child;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(to_child.reader.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(from_child.writer.get()), STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return std::nullopt;
  }
  to_child.reader.reset();
  from_child.writer.reset();
  // If the write fails, so does the child, whose status is checked below.
  static_cast<void>(std::fwrite(input.data(), 1, input.size(), to_child.writer.get()));
  to_child.writer.reset();
  std::string output;
  std::array<char, BUFSIZ> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), from_child.reader.get())) {
    output.append(chunk.data(), size);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0 ? std::optional(std::move(output)) : std::nullopt;
}

}  // namespace

std::string find_python(const std::string& user) {
  std::error_code error;
  const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / "python3";
  // `pip install --user` puts the program where there is no interpreter.
  for (const std::string& python : {beside.string(), std::string("python3")}) {
    if (run_python(python, "import importlib.util; sys.exit(importlib.util.find_spec('brokersim') is None)")) {
      return python;
    }
  }
  throw InputError(
      user +
      " needs the brokersim Python package, which is not installed; `pip install .` in the checkout installs "
      "it");
}

Report::Report(Destination destination) : python_(find_python("--report")), destination_(std::move(destination)) {}

void Report::write(const std::string& result_json) const {
  const auto page = run_python(python_, "from brokersim._report import main; main()", result_json);
  if (!page) {
    throw InputError("cannot write " + destination_.name.string() + ": " + python_ + " could not draw the report");
  }
  write_file(destination_, *page);
}

}  // namespace brokersim::cli
