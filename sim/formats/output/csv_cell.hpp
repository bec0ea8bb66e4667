#pragma once

#include <string>

namespace brokersim {

/// Text that a spreadsheet takes for text.
std::string csv_cell(const std::string& name);

}  // namespace brokersim
