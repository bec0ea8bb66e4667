#include "core/support/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <stdexcept>

namespace brokersim {

Pattern::Pattern(std::string source) : source_(std::move(source)) {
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

bool Pattern::found_in(std::string_view text) const {
  thread_local const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
  return pcre2_match(code_.get(), subject, text.size(), 0, 0, match.get(), nullptr) >= 0;
}

}  // namespace brokersim
