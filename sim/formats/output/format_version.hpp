#pragma once

#include <cstdint>
#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim {

/// Of results, traces, tables and baselines. A new key or column keeps it; one that goes or changes its meaning does
/// not. tests/formats has samples of each.
inline constexpr int format_version = 1;

/// The object, with `format_version` as its first key.
Json versioned(Json object);

/// Throws InputError if a later release wrote it.
void refuse_newer_format(std::int64_t version, const std::string& what);

}  // namespace brokersim
