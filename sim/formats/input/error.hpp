#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/user_error.hpp"

namespace brokersim {

/// Where the user wrote something: a file and a line, or an option such as `--set`, with line 0.
struct Location {
  std::shared_ptr<const std::string> source;
  int line = 0;
};

/// A mistake in the input, usually with its location. The message is one line, without the passwords of URIs.
class InputError : public UserError {
 public:
  explicit InputError(const std::string& message);
  InputError(const Location& where, const std::string& message);
};

/// A sentence that names the candidate nearest to `word`, and lists the others if that one is far off.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// The candidate that `word` is most likely a typo for; empty if none is close.
std::string likely_meant(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace brokersim
