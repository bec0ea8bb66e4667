#pragma once

#include <array>
#include <string>

#include "core/version.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// A RabbitMQ release that a user or an export names, and the version that is simulated for it.
class Release {
 public:
  Release() = default;
  /// Empty: the default. Throws InputError if it names no release.
  explicit Release(std::string name);

  [[nodiscard]] core::Version version() const { return match_.version; }
  [[nodiscard]] core::BrokerConfig limits() const;
  /// A sentence if it is only approximated, or else nothing.
  [[nodiscard]] std::string note() const;

 private:
  std::string name_;
  core::VersionMatch match_;
};

/// Whether a name such as 4.1.3 is that of a release before the other. False if it names none.
bool is_older(const std::string& release, const std::array<int, 3>& other);

/// Text that `Release` accepts.
Format<std::string> release_format();

}  // namespace brokersim
