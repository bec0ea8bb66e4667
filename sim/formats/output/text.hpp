#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/formats/input/safe_text.hpp"

namespace brokersim {

/// Formats 1234567 as 1,234,567.
std::string grouped(std::uint64_t number);
/// Gives `1 queue` or `2 queues`.
std::string counted(std::size_t count, const char* noun);
/// Formats a number with three significant digits, or as a whole number with commas.
std::string rounded(double number);

/// Aligns the first `left_columns` to the left and the rest to the right. Each line is indented by two.
std::string table(const std::vector<std::vector<std::string>>& rows, std::size_t left_columns = 1);

}  // namespace brokersim
