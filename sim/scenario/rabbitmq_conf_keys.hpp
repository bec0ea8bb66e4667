#pragma once

#include <cstdint>
#include <string_view>

/// What becomes of each key of rabbitmq.conf.
namespace brokersim::conf {

enum class Unit : std::uint8_t { word, flag, number, count, milliseconds, seconds, information };

struct Applied {
  std::string_view name;
  /// The key of the scenario's `broker`.
  std::string_view key;
  Unit unit;
};

/// Returns null if the setting is not applied.
const Applied* applied_as(std::string_view name);

/// Why a setting that is not applied may matter, as the rest of a sentence; empty if it cannot change a run.
std::string_view caveat_for(std::string_view name, std::string_view value);

}  // namespace brokersim::conf
