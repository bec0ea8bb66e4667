#include "sim/cli/report.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "sim/input/error.hpp"

namespace brokersim::cli {
namespace {

/// Runs Python code without the working directory on its path, where a checkout could pass for the package.
bool run_python(std::string python, const std::string& code, std::string argument = {}, const std::string& input = {}) {
  std::string option = "-c";
  std::string program = "import sys; sys.path = [entry for entry in sys.path if entry]; " + code;
  std::array<char*, 5> arguments{python.data(), option.data(), program.data(), argument.data(), nullptr};
  std::FILE* standard_input = std::tmpfile();
  if (standard_input == nullptr) {
    return false;
  }
  const bool has_input = std::fwrite(input.data(), 1, input.size(), standard_input) == input.size() &&
                         std::fseek(standard_input, 0, SEEK_SET) == 0;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(standard_input), STDIN_FILENO);
  pid_t child = 0;
  int status = 1;
  if (has_input && posix_spawnp(&child, python.c_str(), &actions, nullptr, arguments.data(), environ) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);
  static_cast<void>(std::fclose(standard_input));
  return status == 0;
}

std::string find_python() {
  std::error_code error;
  const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / "python3";
  // `pip install --user` puts the program where there is no interpreter.
  for (const std::string& python : {beside.string(), std::string("python3")}) {
    if (run_python(python, "import importlib.util; sys.exit(importlib.util.find_spec('brokersim') is None)")) {
      return python;
    }
  }
  throw InputError(
      "--report needs the brokersim Python package, which is not installed; `pip install .` in the checkout installs "
      "it");
}

}  // namespace

Report::Report(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs)
    : python_(find_python()), file_(path, inputs) {}

void Report::write(const std::string& result_json) {
  if (!run_python(python_, "from brokersim._report import main; main()", file_.draft().string(), result_json)) {
    throw InputError("the report could not be written");
  }
  file_.commit();
}

}  // namespace brokersim::cli
