#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <iostream>
#include <sstream>

#include "sim/cli/command.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::cli {
namespace {

/// A command as one way to do a job. Where the job needs only one side of it, `operands` and `purpose` say which.
struct Use {
  Command command;
  const char* operands = command.operands;
  const char* purpose = command.job;
};

struct UserJob {
  const char* title;
  std::vector<Use> uses;
};

/// The jobs are those of the README, in its order.
std::vector<UserJob> user_jobs() {
  return {{"Choose a confirm strategy", {{compare_command()}, {sweep_command()}}},
          {"Find and fix losses",
           {{audit_command()}, {run_command()}, {explain_command()}, {hunt_command()}, {fix_command()}}},
          {"Test my application", {{test_command()}, {serve_command()}}},
          {"Check a pull request", {{diff_command()}}},
          {"Plan capacity", {{limit_command()}, {estimate_command()}, {measure_command()}, {calibrate_command()}}},
          {"Rehearse a migration",
           {{audit_command(), "FILE --to TARGET", "List what blocks a move to quorum queues or a later version"},
            {run_command(), "SCENARIO", "Play the steps in a scenario's `changes` under load"},
            {script_command()}}},
          {"Write a scenario",
           {{init_command()}, {examples_command()}, {show_command()}, {keys_command()}, {schema_command()}}}};
}

std::vector<Command> commands() {
  std::vector<Command> all;
  for (const UserJob& job : user_jobs()) {
    for (const Use& use : job.uses) {
      if (std::ranges::none_of(
              all, [&](const Command& known) { return std::string_view(known.name) == use.command.name; })) {
        all.push_back(use.command);
      }
    }
  }
  return all;
}

std::string overview() {
  std::string text =
      "brokersim simulates RabbitMQ under load and faults, and accounts for every message.\n\n"
      "Usage: brokersim COMMAND [OPTIONS]\n";
  for (const UserJob& job : user_jobs()) {
    text += fmt::format("\n{}\n", job.title);
    for (const Use& use : job.uses) {
      text += fmt::format("  {:<28}  {}\n", fmt::format("{} {}", use.command.name, use.operands), use.purpose);
    }
  }
  return text +
         "\nTo begin:\n"
         "  brokersim init --out first.yaml\n"
         "  brokersim compare first.yaml --report first.html\n"
         "\n`brokersim COMMAND --help` says more. The exit status is 1 if an expectation fails or a risk is severe,\n"
         "and 2 for bad input.\n";
}

std::string usage_of(const Command& command) {
  return fmt::format("brokersim {} {}{}[OPTIONS]", command.name, command.operands, *command.operands != 0 ? " " : "");
}

std::string help_for(const Command& command, const options::options_description& visible) {
  std::ostringstream text;
  text << "Usage: " << usage_of(command) << "\n\n" << command.job << ".\n\n";
  if (command.details != nullptr) {
    text << command.details << "\n\n";
  }
  text << visible << "\nExample:\n";
  std::istringstream example(command.example);
  for (std::string line; std::getline(example, line);) {
    text << "  " << line << "\n";
  }
  return text.str();
}

ExitStatus execute(const Command& command, std::vector<std::string> arguments) {
  Invocation invocation;
  if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
      command.takes_a_command && dashes != arguments.end()) {
    invocation.command.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
    if (invocation.command.empty()) {
      throw InputError("a command must follow `--`");
    }
  }
  options::options_description visible("Options", 110);
  command.declare(visible.add_options());
  visible.add_options()("json", "print JSON instead of text")("help,h", "show this text");
  options::options_description all;
  all.add(visible).add_options()("operand", options::value(&invocation.files));
  try {
    const auto style = options::command_line_style::unix_style ^ options::command_line_style::allow_guessing;
    options::store(options::command_line_parser(arguments)
                       .options(all)
                       .style(style)
                       .positional(options::positional_options_description().add("operand", -1))
                       .run(),
                   invocation.values);
    options::notify(invocation.values);
  } catch (const options::unknown_option& error) {
    std::vector<std::string> names;
    for (const auto& option : visible.options()) {
      names.push_back("--" + option->long_name());
    }
    throw InputError(fmt::format("{}. {}", error.what(), suggestion(error.get_option_name(), names)));
  } catch (const options::error& error) {
    throw InputError(error.what());
  }

  if (invocation.has("help")) {
    print(help_for(command, visible));
    return success;
  }
  if (invocation.files.size() < command.min_files || invocation.files.size() > command.max_files) {
    throw InputError(fmt::format("usage: {}. `brokersim {} --help` has an example.", usage_of(command), command.name));
  }
  return command.execute(invocation);
}

ExitStatus dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    std::cerr << overview() << "\n";
    throw InputError("no command given");
  }
  const std::string& name = arguments.front();
  if (name == "help" && arguments.size() > 1) {
    return dispatch({arguments[1], "--help"});
  }
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? "brokersim " BROKERSIM_VERSION "\n" : overview());
    return success;
  }
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (name == command.name) {
      return execute(command, {arguments.begin() + 1, arguments.end()});
    }
    names.emplace_back(command.name);
  }
  throw InputError(fmt::format("unknown command '{}'. {}", name, suggestion(name, names)));
}

}  // namespace
}  // namespace brokersim::cli

int main(int count, char** arguments) {
  return brokersim::cli::run_program([&] { return brokersim::cli::dispatch({arguments + 1, arguments + count}); });
}
