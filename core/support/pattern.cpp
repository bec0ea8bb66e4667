#include "core/support/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <stdexcept>

namespace brokersim {

Pattern::Pattern(std::string source, OnGivingUp on_giving_up)
    : source_(std::move(source)), on_giving_up_(std::move(on_giving_up)) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source_.data()), source_.size(), 0, &error, &offset, nullptr),
              pcre2_code_free);
  if (!code_) {
    std::array<char, 256> reason{};
    pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
    throw std::invalid_argument(reason.data());
  }
}

bool Pattern::found_in(std::string_view text) const { return search(text) != nullptr; }

bool Pattern::has_group() const {
  std::uint32_t groups = 0;
  pcre2_pattern_info(code_.get(), PCRE2_INFO_CAPTURECOUNT, &groups);
  return groups > 0;
}

std::optional<std::string> Pattern::group_in(std::string_view text) const {
  const std::size_t* offsets = search(text);
  if (offsets == nullptr || !has_group() || offsets[2] == PCRE2_UNSET) {
    return std::nullopt;
  }
  return std::string(text.substr(offsets[2], offsets[3] - offsets[2]));
}

const std::size_t* Pattern::search(std::string_view text) const {
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(2, nullptr), pcre2_match_data_free);
  static const auto limits = [] {
    constexpr std::uint32_t most_steps = 100'000;
    std::shared_ptr<pcre2_match_context> context(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    pcre2_set_match_limit(context.get(), most_steps);
    return context;
  }();
  const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
  const int outcome = pcre2_match(code_.get(), subject, text.size(), 0, 0, match.get(), limits.get());
  if (outcome < PCRE2_ERROR_NOMATCH && on_giving_up_) {
    on_giving_up_(text);
  }
  return outcome >= 0 ? pcre2_get_ovector_pointer(match.get()) : nullptr;
}

}  // namespace brokersim
