#pragma once

#include <cstdint>

namespace brokersim::audit {

enum class Severity : std::uint8_t { high, medium, low };

constexpr const char* name_of(Severity severity) {
  switch (severity) {
    case Severity::high: return "high";
    case Severity::medium: return "medium";
    default: return "low";
  }
}

/// A kind of finding. Baselines hold a rule's name, so the name must never change. docs/audit.md lists the rules.
struct Rule {
  const char* name;
  const char* risk;
  const char* fix;
};

}  // namespace brokersim::audit
