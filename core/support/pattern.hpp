#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace brokersim {

/// A regular expression in the dialect that RabbitMQ's policies use (PCRE).
class Pattern {
 public:
  /// Called with a text on which the search backtracked too long and was given up. The callback may throw.
  using OnGivingUp = std::function<void(std::string_view text)>;

  /// Throws std::invalid_argument with PCRE's reason.
  explicit Pattern(std::string source, OnGivingUp on_giving_up = {});
  Pattern() : Pattern("") {}

  [[nodiscard]] bool found_in(std::string_view text) const;
  [[nodiscard]] bool has_group() const;
  /// What the first group in parentheses matches, if the pattern is found.
  [[nodiscard]] std::optional<std::string> group_in(std::string_view text) const;
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  /// Returns the offsets of the match and of its first group, or null. They are valid until the next search.
  [[nodiscard]] const std::size_t* search(std::string_view text) const;

  std::string source_;
  OnGivingUp on_giving_up_;
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace brokersim
