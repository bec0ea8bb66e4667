#pragma once

#include <string>

#include "sim/formats/output/outputs.hpp"

namespace brokersim::cli {

/// Prints the text through `printable`. Throws InputError if the write fails, unless a pipe's reader has left.
void print(const std::string& text);

/// The files of a command, and what it prints beside them.
class Console {
 public:
  /// With `prints_json`, standard output is an output like the files, and none of them may share it.
  explicit Console(bool prints_json) : prints_json_(prints_json) {}

  void protect(const std::vector<std::filesystem::path>& inputs) { outputs_.protect(inputs); }
  /// See `Outputs::claim`.
  [[nodiscard]] Destination claim(const std::filesystem::path& name, const std::string& use);

  /// Prints to standard error if a file goes to standard output, so that the reader of a pipe gets that file alone.
  void print(const std::string& text) const;
  /// Prints text that is meant for people, and so is left out when the command prints JSON.
  void remark(const std::string& text) const;

 private:
  Outputs outputs_;
  bool prints_json_;
  bool is_stdout_taken_ = false;
};

}  // namespace brokersim::cli
