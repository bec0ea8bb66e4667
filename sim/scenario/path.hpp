#pragma once

#include <string>
#include <vector>

#include "sim/formats/input/error.hpp"

namespace brokersim {

/// Where something is in a scenario or a result: `publishers.shop.rate`, `queues["a.b"].ready`, `faults[0].at`.
using Path = std::vector<std::string>;

/// As the last part of a path, this stands for an item that is added to a list: `queues[+]`.
inline constexpr const char* new_item = "+";

Path parse_path(const std::string& text, const Location& where);
std::string to_string(const Path& path);

/// In the name of an item, `*` stands for any text.
bool has_wildcard(const std::string& part);
bool matches(std::string_view pattern, std::string_view name);

/// Like `suggestion`, for a part of a path, which may be the start of a name with dots.
std::string suggest_part(const std::string& part, const std::vector<std::string>& candidates);

}  // namespace brokersim
