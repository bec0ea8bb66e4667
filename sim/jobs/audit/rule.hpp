#pragma once

#include <cstdint>

namespace brokersim::remedies {
class Draft;
}

namespace brokersim::audit {

struct Finding;

enum class Severity : std::uint8_t { high, medium, low };

constexpr const char* name_of(Severity severity) {
  switch (severity) {
    case Severity::high: return "high";
    case Severity::medium: return "medium";
    default: return "low";
  }
}

/// A kind of finding. Baselines hold a rule's name, so the name must never change. docs/reference/audit.md lists the
/// rules.
struct Rule {
  const char* name;
  const char* risk;
  /// What to do where a patch cannot: for a rule with `mend`, another way out, or nothing.
  const char* fix;
  /// Makes the patch. It is null if the cure is a decision that only the topology's owner can make.
  void (*mend)(remedies::Draft&, const Finding&) = nullptr;
};

}  // namespace brokersim::audit
