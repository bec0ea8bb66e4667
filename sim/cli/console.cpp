#include "sim/cli/console.hpp"

#include <cerrno>

#include "sim/formats/input/error.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::cli {
namespace {

void print_to(std::FILE* stream, const std::string& unsafe_text) {
  const std::string text = printable(unsafe_text);
  const bool has_failed = std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0;
  // A reader such as `head` has seen all that it wants. The command goes on, so that its files and status are right.
  if (has_failed && errno != EPIPE) {
    throw InputError("cannot write the output: " + std::generic_category().message(errno));
  }
}

}  // namespace

void print(const std::string& text) { print_to(stdout, text); }

Destination Console::claim(const std::filesystem::path& name, const std::string& use) {
  Destination destination = outputs_.claim(name, use);
  is_stdout_taken_ = outputs_.includes("/dev/stdout");
  if (is_stdout_taken_ && prints_json_) {
    throw InputError("cannot write " + name.string() + ": --json and " + use + " both go to standard output");
  }
  return destination;
}

void Console::print(const std::string& text) const { print_to(is_stdout_taken_ ? stderr : stdout, text); }

void Console::remark(const std::string& text) const { print(prints_json_ ? "" : text); }

}  // namespace brokersim::cli
