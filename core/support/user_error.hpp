#pragma once

#include <stdexcept>

namespace brokersim {

/// The user's input cannot be used. The message is complete and meant for the user.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace brokersim
