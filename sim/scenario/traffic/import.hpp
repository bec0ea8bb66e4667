#pragma once

#include <mutex>

#include "sim/scenario/source.hpp"
#include "sim/scenario/traffic/load.hpp"

namespace brokersim::traffic {

/// Works out the load that a source's `traffic` stands for, once for the source and all its copies.
class Import {
 public:
  /// Null if the source has no `traffic`. Throws InputError.
  const Load* load_of(const Source& source);

 private:
  std::mutex mutex_;
  std::optional<Load> load_;
};

}  // namespace brokersim::traffic
