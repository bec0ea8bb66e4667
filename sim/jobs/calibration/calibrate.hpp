#pragma once

#include <filesystem>
#include <functional>

#include "sim/formats/output/json.hpp"

namespace brokersim::calibration {

struct Request {
  std::filesystem::path measurements;
  /// The profile that gives the defaults, or that is checked. An empty path means the built-in profile.
  std::filesystem::path profile;
  /// Whether to compare that profile with the measurements, and fit nothing.
  bool check_only = false;
  /// Called with the fraction that is done. It may throw.
  std::function<void(double)> progress = [](double /*fraction*/) {};
};

/// What `calibrate --json` prints; its `profile` is the content of a profile file. Throws InputError.
Json calibrate(const Request& request);
std::string summarize(const Json& report);

}  // namespace brokersim::calibration
