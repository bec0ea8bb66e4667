#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/amqp/value.hpp"

namespace brokersim {

using Json = nlohmann::ordered_json;

Json json_of(const core::Value& value);

/// Indented. Bytes that are not UTF-8, as in the name of a file, are replaced.
std::string to_text(const Json& json);

/// With every key and string `escaped`. Text for people is made from this, so that no name can break its lines.
Json with_escaped_text(const Json& json);

}  // namespace brokersim
