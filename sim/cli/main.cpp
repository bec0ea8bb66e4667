#include <fmt/format.h>

#include <boost/program_options/parsers.hpp>
#include <boost/program_options/positional_options.hpp>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <sstream>

#include "sim/cli/command.hpp"
#include "sim/cli/progress.hpp"
#include "sim/input/error.hpp"
#include "sim/input/scalars.hpp"
#include "sim/output/text.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::cli {
namespace {

std::vector<Command> commands() {
  return {run_command(),      compare_command(),   sweep_command(),  hunt_command(),  explain_command(),
          estimate_command(), show_command(),      script_command(), audit_command(), init_command(),
          measure_command(),  calibrate_command(), keys_command(),   schema_command()};
}

std::string overview() {
  std::vector<std::vector<std::string>> rows;
  for (const Command& command : commands()) {
    rows.push_back({fmt::format("{} {}", command.name, command.operands), command.job});
  }
  return "brokersim simulates RabbitMQ under load and faults, and accounts for every message.\n\n"
         "Usage: brokersim COMMAND [OPTIONS]\n\n" +
         table(rows, 2) +
         "\n`brokersim COMMAND --help` says more. The exit status is 1 if an expectation fails or a risk is severe,\n"
         "and 2 for bad input.\n";
}

ExitStatus execute(const Command& command, const std::vector<std::string>& arguments) {
  Invocation invocation;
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

  const std::string usage = fmt::format("brokersim {} {} [OPTIONS]", command.name, command.operands);
  if (invocation.has("help")) {
    std::ostringstream text;
    text << "Usage: " << usage << "\n\n"
         << command.job << ".\n\n"
         << visible << "\nExample: " << command.example << "\n";
    print(text.str());
    return success;
  }
  if (invocation.files.size() < command.min_files || invocation.files.size() > command.max_files) {
    throw InputError("usage: " + usage);
  }
  return command.execute(invocation);
}

ExitStatus dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    throw InputError("no command given.\n\n" + overview());
  }
  const std::string& name = arguments.front();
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

ExitStatus complain(ExitStatus status, const std::string& message) {
  static_cast<void>(std::fputs(("brokersim: " + printable(without_passwords(message)) + "\n").c_str(), stderr));
  return status;
}

}  // namespace

void declare_set(options::options_description_easy_init add) {
  add("set", options::value<std::vector<std::string>>()->value_name("PATH=VALUE"),
      "change a key of the scenario; may be repeated");
}

Source source_of(const Invocation& invocation, const std::string& file) {
  Source source = Source::from_file(file);
  if (invocation.has("set")) {
    for (const std::string& assignment : invocation.values["set"].as<std::vector<std::string>>()) {
      source.assign(assignment, "--set");
    }
  }
  return source;
}

std::vector<std::string> Invocation::texts(const char* option) const {
  return has(option) ? values[option].as<std::vector<std::string>>() : std::vector<std::string>{};
}

std::size_t Invocation::number(const char* option, std::size_t most, std::size_t otherwise) const {
  if (!has(option)) {
    return otherwise;
  }
  Node given = plain_scalar(text(option), std::string("--") + option);
  given.key = option;
  return static_cast<std::size_t>(read_integer(given, 1, static_cast<std::int64_t>(most)));
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write the output: " + std::generic_category().message(errno));
  }
}

}  // namespace brokersim::cli

int main(int count, char** arguments) {
  using namespace brokersim::cli;
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  try {
    return dispatch({arguments + 1, arguments + count});
  } catch (const brokersim::InputError& error) {
    return complain(bad_input, error.what());
  } catch (const Interrupted&) {
    return complain(interrupted, "interrupted");
  } catch (const std::exception& error) {
    return complain(internal_error, std::string("internal error: ") + error.what());
  }
}
