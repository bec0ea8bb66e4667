#pragma once

#include <string>

namespace brokersim {

/// Escapes a name so that a spreadsheet reads it as one cell of text.
std::string csv_cell(const std::string& name);

}  // namespace brokersim
