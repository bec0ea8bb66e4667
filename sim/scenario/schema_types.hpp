#pragma once

#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim::cli {

/// The JSON Schema of a value whose `Key::type` is this. Throws std::logic_error for a type that it does not know.
Json schema_of_type(const std::string& type);

/// What those schemas refer to, for the `definitions` of the whole.
Json type_definitions();

}  // namespace brokersim::cli
