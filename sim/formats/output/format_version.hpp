#pragma once

#include <cstdint>
#include <string>

#include "sim/formats/output/json.hpp"

namespace brokersim {

/// The format version of results, traces, tables and baselines. It stays when a key or column is added, and rises when
/// one is removed or changes its meaning. tests/formats has samples of each.
inline constexpr int format_version = 1;

/// Returns the object with `format_version` as its first key.
Json versioned(Json object);

/// Throws InputError if `version` is newer than this release's format.
void refuse_newer_format(std::int64_t version, const std::string& what);

}  // namespace brokersim
