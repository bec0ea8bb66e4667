#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/json.hpp"

/// The pieces that the summaries of runs, comparisons and sweeps are made of.
namespace brokersim::summary {

using Rows = std::vector<std::vector<std::string>>;

/// A summary stays short however large the scenario. The JSON has the rest.
inline constexpr std::size_t most_rows = 12;

std::string count(const Json& value);
/// Gives the rounded number, or a dash for null.
std::string number(const Json& value);
std::string word(const Json& value);
/// Such as "3 lost, 1 stuck", without the keys that are 0.
std::string counts_of(const Json& object, std::initializer_list<const char*> keys);

/// The section is empty if there are no lines.
std::string section(const std::string& title, const std::vector<std::string>& lines);
std::vector<std::string> shortened(std::vector<std::string> lines);

/// Empty if no alarm was raised.
std::string alarm_line(const Json& result);
std::string check_line(const Json& check);
std::vector<std::string> lines_on(const Json& cause);

// These lists have the worst first, and their repeats folded.
std::vector<std::string> cause_lines(const Json& result);
std::vector<std::string> pending_lines(const Json& result);
std::vector<std::string> stoppage_lines(const Json& result);
std::vector<std::string> retry_lines(const Json& result);
std::vector<std::string> fault_lines(const Json& result);
std::vector<std::string> change_lines(const Json& result);
std::vector<std::string> unmodelled_lines(const Json& result);
std::vector<std::string> assumed_lines(const Json& result);

}  // namespace brokersim::summary
