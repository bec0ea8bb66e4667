#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/amqp/value.hpp"

namespace brokersim {

using Json = nlohmann::ordered_json;

Json json_of(const core::Value& value);

/// Writes indented JSON. Bytes that are not UTF-8, as in the name of a file, are replaced.
std::string to_text(const Json& json);

/// Applies `escaped` to every key and string. Summaries are made from the result, so that no name can break a line.
Json with_escaped_text(const Json& json);

}  // namespace brokersim
