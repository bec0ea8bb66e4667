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
  /// An empty name means the default version. Throws InputError for a name that is not a release.
  explicit Release(std::string name);

  [[nodiscard]] core::Version version() const { return match_.version; }
  [[nodiscard]] std::string name() const { return name_.empty() ? core::name_of(match_.version) : name_; }
  /// The major, minor and patch number; 0 for one that is not given.
  [[nodiscard]] std::array<int, 3> numbers() const;
  [[nodiscard]] core::BrokerConfig limits() const;
  /// Returns a sentence for the user if the release is only approximated, or else an empty text.
  [[nodiscard]] std::string note() const;

 private:
  std::string name_;
  core::VersionMatch match_;
};

/// Whether a release such as 4.1.3 came before `other`. Returns false if the text names no release.
bool is_older(const std::string& release, const std::array<int, 3>& other);

/// Text that `Release` accepts.
Format<std::string> release_format();

}  // namespace brokersim
