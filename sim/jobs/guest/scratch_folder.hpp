#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "core/support/pinned.hpp"
#include "sim/formats/input/error.hpp"
#include "sim/scenario/program_spec.hpp"

namespace brokersim::guest {

/// What `${SCRATCH}` stands for: a folder that outlives a crash, and not the run.
class ScratchFolder : Pinned {
 public:
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  /// It is empty for a program that does not ask for it. Throws InputError.
  std::string path_for(const ProgramSpec& program) {
    const auto asks = [](const std::string& text) { return text.find("${SCRATCH}") != std::string::npos; };
    if (std::none_of(program.arguments.begin(), program.arguments.end(), asks) &&
        std::none_of(program.environment.begin(), program.environment.end(),
                     [&](const auto& variable) { return asks(variable.second); })) {
      return "";
    }
    if (path_.empty()) {
      std::string name = std::filesystem::temp_directory_path() / "brokersim-XXXXXX";
      if (mkdtemp(name.data()) == nullptr) {
        throw InputError("cannot make the folder " + name);
      }
      path_ = name;
    }
    return path_;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace brokersim::guest
