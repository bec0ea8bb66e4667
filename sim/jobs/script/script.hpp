#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/amqp/value.hpp"
#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// A script and what the broker answered.
struct Transcript {
  struct Line {
    core::Table step;
    core::List frames;
  };

  std::string name;
  std::string description;
  /// The note is set if the script's RabbitMQ version is only approximated.
  std::string note;
  std::vector<Line> lines;
  /// There is a mismatch for each step whose `expect` did not hold, with the step's file and line.
  std::vector<std::string> mismatches;
};

/// Reads the whole script before it plays any of it. A `release` overrides its `version`. Throws InputError.
Transcript play_script(const std::filesystem::path& path, const std::string& release = {});
Transcript play_script(const DocumentNode& script, const std::string& release = {});

std::string to_text(const Transcript& transcript);

}  // namespace brokersim
