#pragma once

#include "sim/cli/command.hpp"

/// What `hunt` and `test --hunt` share.
namespace brokersim::cli {

/// The options of the command line, as `hunt::read_options` takes them.
DocumentNode hunt_options(const Invocation& invocation);

/// Where `--out` puts the scenarios of findings. Construct this before the work.
class FindingFiles {
 public:
  FindingFiles(const Invocation& invocation, Console& console);
  /// `command` is the one that replays them.
  void save(std::size_t findings, const std::function<Source(std::size_t)>& source_of, const std::string& command);

 private:
  void claim_next_in_directory();

  Console& console_;
  /// Empty unless `--out` names a directory.
  std::filesystem::path directory_;
  std::vector<Destination> files_;
};

}  // namespace brokersim::cli
