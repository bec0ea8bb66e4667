#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/broker_config.hpp"

namespace brokersim::core {

/// The release series that are modelled.
enum class Version : std::uint8_t { v3_13, v4_2, v4_3 };

inline constexpr Version default_version = Version::v4_2;

/// Returns a name such as "4.2".
const char* name_of(Version version);
BrokerConfig limits_of(Version version);

struct VersionMatch {
  Version version = default_version;
  /// False if `version` is only the nearest model to the release.
  bool is_exact = true;
};

/// Returns the model nearest to a release such as "3.13" or "4.1.3", or nothing if the text names no release.
std::optional<VersionMatch> match_version(std::string_view release);

}  // namespace brokersim::core
