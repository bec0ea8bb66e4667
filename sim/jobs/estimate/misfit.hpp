#pragma once

#include <stdexcept>
#include <string>

namespace brokersim::theory {

/// Why an estimate does not apply to a scenario.
class Misfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void assume(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw Misfit(otherwise);
  }
}

}  // namespace brokersim::theory
