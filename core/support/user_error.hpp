#pragma once

#include <stdexcept>

namespace brokersim {

/// What the user gave cannot be used. The message is complete and meant for them.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace brokersim
