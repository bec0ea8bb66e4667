#include <fmt/format.h>

#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <iostream>
#include <sstream>

#include "sim/cli/command.hpp"
#include "sim/formats/input/error.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim::cli {
namespace {

std::vector<Command> commands() {
  return {init_command(),     examples_command(), run_command(),       compare_command(), sweep_command(),
          limit_command(),    hunt_command(),     test_command(),      serve_command(),   explain_command(),
          estimate_command(), show_command(),     script_command(),    audit_command(),   diff_command(),
          fix_command(),      measure_command(),  calibrate_command(), keys_command(),    schema_command()};
}

std::string overview() {
  std::vector<std::vector<std::string>> rows;
  for (const Command& command : commands()) {
    rows.push_back({fmt::format("{} {}", command.name, command.operands), command.job});
  }
  return "brokersim simulates RabbitMQ under load and faults, and accounts for every message.\n\n"
         "Usage: brokersim COMMAND [OPTIONS]\n\n" +
         table(rows, 2) +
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
