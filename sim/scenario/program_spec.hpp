#pragma once

#include <array>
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
  /// It has either this, and runs in real time, or `python`, and runs in virtual time.
  std::vector<std::string> command;
  std::string python;
  std::vector<std::string> arguments;
  std::vector<std::string> preloaded;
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

/// How programs say what they did with a message. Without a pattern or a function, they call brokersim themselves.
struct Mark {
  /// For a line of their output. Its first group is the message's id.
  std::optional<Pattern> pattern{};
  /// A Python function to wrap, and an expression that gives the id from its arguments.
  std::string function{};
  std::string id{};
};

struct Marks {
  [[nodiscard]] std::array<std::pair<std::string_view, const std::optional<Mark>*>, 3> by_kind() const {
    return {{{"produced", &produced}, {"failed", &failed}, {"processed", &processed}}};
  }

  std::optional<Mark> produced;
  std::optional<Mark> processed;
  std::optional<Mark> failed;
  /// A Python expression that gives the id from a message's body.
  std::string identify;
  Pattern ignored_exchanges;
};

Keys keys_of(ProgramSpec& program);
Keys keys_of(Mark& mark);
Keys keys_of(Marks& marks);

}  // namespace brokersim
