#include "sim/cli/program.hpp"

#include <csignal>
#include <cstdio>

#include "sim/cli/interrupts.hpp"
#include "sim/formats/input/error.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::cli {
namespace {

ExitStatus complain(ExitStatus status, const std::string& message) {
  static_cast<void>(std::fputs(("brokersim: " + escaped(without_passwords(message)) + "\n").c_str(), stderr));
  return status;
}

}  // namespace

ExitStatus run_program(const std::function<ExitStatus()>& body) {
  // A closed pipe or a limit on file size then fails the write, which can be reported.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    static_cast<void>(std::signal(signal, SIG_IGN));
  }
  handle_interrupts();
  try {
    return body();
  } catch (const UserError& error) {
    return complain(bad_input, error.what());
  } catch (const Interrupted&) {
    return complain(interrupted, "interrupted");
  } catch (const std::exception& error) {
    return complain(internal_error, std::string("internal error: ") + error.what());
  }
}

}  // namespace brokersim::cli
