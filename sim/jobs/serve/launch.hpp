#pragma once

#include "sim/formats/input/error.hpp"
#include "sim/jobs/serve/child.hpp"
#include "sim/scenario/program_spec.hpp"

namespace brokersim::serve {

/// A program could not be tested.
class ProgramError : public InputError {
 public:
  ProgramError(const std::string& message, std::string last_output)
      : InputError(message), output(std::move(last_output)) {}

  std::string output;
};

/// How to start a program whose broker is at the port. For a Python program, the command is only its arguments.
Child::Launch launch_of(const ProgramSpec& program, std::uint16_t port);

}  // namespace brokersim::serve
