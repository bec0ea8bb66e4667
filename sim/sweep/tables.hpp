#pragma once

#include <string>
#include <vector>

#include "sim/output/json.hpp"

/// A described sweep, for a person and for a spreadsheet.
namespace brokersim {

/// The pieces of the summary, which the report sets in its own way.
struct SweepText {
  std::string heading;
  /// The best cell, and what qualifies that.
  std::vector<std::string> verdict;
  /// With their header.
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> legend;
  /// A line for each cell that went wrong.
  std::vector<std::string> troubles;
};

SweepText sweep_text(const Json& sweep);
std::string summarize_sweep(const Json& document);
/// A comparison, with the table over its seeds first if it has one.
std::string summarize_seeded(const Json& document);

/// A row for each cell and metric.
std::string sweep_csv(const Json& sweep);

}  // namespace brokersim
