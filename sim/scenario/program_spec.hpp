#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/support/pattern.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// A real program, which `brokersim test` starts.
struct ProgramSpec {
  std::string name;
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;
  /// Reading the scenario makes this absolute.
  std::filesystem::path directory;
  std::string vhost;
  std::string node;
  std::optional<Time> start;
  std::optional<Time> restart_after;
  Time patience = 0;

  [[nodiscard]] bool is_service() const { return restart_after.has_value(); }
};

/// The lines by which programs say what they did with a message. The first group of each is the message's id.
struct Marks {
  std::optional<Pattern> produced;
  std::optional<Pattern> processed;
  std::optional<Pattern> failed;
  Pattern ignored_exchanges;
};

Keys keys_of(ProgramSpec& program);
Keys keys_of(Marks& marks);

}  // namespace brokersim
