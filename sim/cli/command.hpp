#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <string>
#include <vector>

#include "sim/cli/console.hpp"
#include "sim/cli/program.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::cli {

namespace options = boost::program_options;

struct Invocation {
  options::variables_map values;
  std::vector<std::string> files;
  /// What follows `--`, for a subcommand that starts another program.
  std::vector<std::string> command{};

  [[nodiscard]] bool has(const char* option) const { return values.count(option) > 0; }
  [[nodiscard]] const std::string& text(const char* option) const { return values[option].as<std::string>(); }
  [[nodiscard]] std::string text_or_empty(const char* option) const;
  /// Returns the values of an option that may be repeated.
  [[nodiscard]] std::vector<std::string> texts(const char* option) const;
  /// Returns the items of an option that separates them by commas.
  [[nodiscard]] std::vector<std::string> list(const char* option) const;
  /// Returns a number from 1 to `most`, or `otherwise` if the option is absent. Throws InputError.
  [[nodiscard]] std::size_t number(const char* option, std::size_t most, std::size_t otherwise) const;
  /// Claims the output file that an option names.
  [[nodiscard]] std::optional<Destination> claim(const char* option, Console& console) const;
};

/// A subcommand. Every subcommand also takes --json and --help.
struct Command {
  const char* name;
  const char* operands;
  const char* job;
  /// Lines for a shell, which work in an empty folder. The tests run them.
  const char* example;
  std::size_t min_files;
  std::size_t max_files;
  void (*declare)(options::options_description_easy_init add);
  ExitStatus (*execute)(const Invocation& invocation);
  /// What a new user needs to know besides the job.
  const char* details = nullptr;
  bool takes_a_command = false;
};

Command run_command();
Command compare_command();
Command sweep_command();
Command limit_command();
Command hunt_command();
Command fix_command();
Command serve_command();
Command test_command();
Command show_command();
Command explain_command();
Command script_command();
Command audit_command();
Command diff_command();
Command init_command();
Command examples_command();
Command estimate_command();
Command measure_command();
Command calibrate_command();
Command keys_command();
Command schema_command();

/// Declares an option's value, with the name that `--help` shows for it.
options::typed_value<std::string>* takes(const char* name);
options::typed_value<std::vector<std::string>>* takes_many(const char* name);

void declare_set(options::options_description_easy_init add);
/// The scenario as `--set` changes it.
Source as_set(Source source, const Invocation& invocation);

}  // namespace brokersim::cli
