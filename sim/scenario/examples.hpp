#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The files of scenarios/, which CMake embeds.
namespace brokersim {

struct Example {
  /// Its path without the extension, such as `patterns/delay-queue`.
  std::string name;
  std::string_view text;

  /// Its `description`, or else its opening comment, as far as the first line that ends a sentence.
  [[nodiscard]] std::string summary() const;
};

const std::vector<Example>& examples();

/// Throws InputError.
const Example& find_example(const std::string& name);

}  // namespace brokersim
