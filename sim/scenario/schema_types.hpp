#pragma once

#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim::cli {

/// The JSON Schema of a value with this `Key::type`. Throws std::logic_error for an unknown type.
Json schema_of_type(const std::string& type);

/// The schemas that `schema_of_type` refers to, for the `definitions` of the whole schema.
Json type_definitions();

}  // namespace brokersim::cli
