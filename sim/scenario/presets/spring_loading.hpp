#pragma once

#include <functional>

#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {

/// What an application is started with.
struct Launch {
  std::string file;
  /// The major version of Spring Boot.
  int boot_version = 0;
  /// If these are not given, the file's own settings activate profiles.
  std::optional<std::vector<std::string>> profiles;
  Document variables;
  /// Returns the documents of a file, or none if there is no such file.
  std::function<std::vector<Document>(const std::string&)> read;
};

/// The properties that count, once profiles and imports have chosen among documents and files. Throws InputError.
Environment load_environment(Launch launch, std::vector<std::string>& notes);

}  // namespace brokersim::spring
