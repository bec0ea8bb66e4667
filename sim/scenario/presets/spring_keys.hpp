#pragma once

#include <string>
#include <vector>

#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {

inline constexpr std::string_view prefix = "spring.rabbitmq.";

/// The keys below `spring.rabbitmq.` that a version of Spring Boot binds, except those that only say where to connect.
class BoundKeys {
 public:
  BoundKeys(const Environment& environment, int boot_version);

  /// Returns null if the key is not set, or not bound.
  [[nodiscard]] const Property* find(const std::string& name) const;
  /// The properties whose names start with `section`, in the order of their lines.
  [[nodiscard]] std::vector<const Property*> properties_in(const std::string& section) const;
  /// Notes the keys that Spring ignores whatever the other settings are: unknown, misplaced or removed ones.
  void note_others() const;

 private:
  const Environment& environment_;
  int boot_version_;
  /// The names are sorted.
  std::vector<std::string> names_;
};

}  // namespace brokersim::spring
