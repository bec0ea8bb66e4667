#pragma once

#include <string>
#include <string_view>
#include <vector>

/// A file of scenarios/, which CMake embeds.
namespace brokersim {

struct Example {
  /// The file's path without the extension, such as `patterns/delay-queue`.
  std::string name;
  std::string_view text;

  /// The example's `description`, or else its opening comment up to the first line that ends a sentence.
  [[nodiscard]] std::string summary() const;
};

const std::vector<Example>& examples();

/// Throws InputError if there is no such example.
const Example& find_example(const std::string& name);

}  // namespace brokersim
