#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/formats/input/keys.hpp"

namespace brokersim {

struct TrafficSpec {
  std::vector<std::string> files;
  double scale = 1;
  std::optional<Time> interval;
};

Keys keys_of(TrafficSpec& traffic);

/// A value of an imported client that no file tells, and that the scenario does not set.
struct Guess {
  /// `publishers` or `consumers`.
  std::string list;
  std::string client;
  /// Such as `handler.time`.
  std::string key;
  std::string value;
};

/// What a scenario has to know of the traffic that it imported, besides the clients.
struct TrafficOrigin {
  std::vector<Guess> guesses;
  /// What else the load takes for granted, each as a clause that begins with "that".
  std::vector<std::string> premises;
  /// The names of the imported consumers.
  std::set<std::string> consumers;
};

}  // namespace brokersim
