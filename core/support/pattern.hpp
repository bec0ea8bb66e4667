#pragma once

#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace brokersim {

/// A regular expression in the dialect that RabbitMQ's policies use (PCRE).
class Pattern {
 public:
  /// Throws std::invalid_argument with PCRE's reason.
  explicit Pattern(std::string source);
  Pattern() : Pattern("") {}

  [[nodiscard]] bool found_in(std::string_view text) const;
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  std::string source_;
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace brokersim
