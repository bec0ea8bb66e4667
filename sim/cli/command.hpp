#pragma once

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/variables_map.hpp>
#include <string>
#include <vector>

#include "sim/cli/exit_status.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::cli {

namespace options = boost::program_options;

struct Invocation {
  options::variables_map values;
  std::vector<std::string> files;

  [[nodiscard]] bool has(const char* option) const { return values.count(option) > 0; }
  [[nodiscard]] const std::string& text(const char* option) const { return values[option].as<std::string>(); }
  /// Of an option that may be repeated.
  [[nodiscard]] std::vector<std::string> texts(const char* option) const;
  /// From 1 to `most`. Throws InputError.
  [[nodiscard]] std::size_t number(const char* option, std::size_t most, std::size_t otherwise) const;
};

/// A subcommand. Every one also takes --json and --help.
struct Command {
  const char* name;
  const char* operands;
  const char* job;
  const char* example;
  std::size_t min_files;
  std::size_t max_files;
  void (*declare)(options::options_description_easy_init add);
  ExitStatus (*execute)(const Invocation& invocation);
};

Command run_command();
Command compare_command();
Command sweep_command();
Command hunt_command();
Command show_command();
Command explain_command();
Command script_command();
Command audit_command();
Command init_command();
Command estimate_command();
Command measure_command();
Command calibrate_command();
Command keys_command();
Command schema_command();

void declare_set(options::options_description_easy_init add);
/// The scenario in this file, as `--set` changes it.
Source source_of(const Invocation& invocation, const std::string& file);

/// Throws InputError if standard output cannot take it.
void print(const std::string& text);

}  // namespace brokersim::cli
