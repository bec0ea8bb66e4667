#include "sim/formats/input/safe_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace brokersim {
namespace {

bool is_control(char32_t letter) {
  const auto is_within = [&](char32_t first, char32_t last) { return letter >= first && letter <= last; };
  const bool sets_direction =
      letter == 0x061C || is_within(0x200E, 0x200F) || is_within(0x202A, 0x202E) || is_within(0x2066, 0x2069);
  return letter < ' ' || is_within(0x7F, 0x9F) || is_within(0x2028, 0x2029) || sets_direction;
}

std::string with_escapes(std::string_view text, bool keeps_line_ends) {
  std::string shown;
  shown.reserve(text.size());
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    const char* start = std::find_if(at, end, [](char letter) { return letter < ' ' || letter > '~'; });
    shown.append(at, static_cast<std::size_t>(start - at));
    if (at = start; at == end) {
      break;
    }
    const char32_t letter = boost::locale::utf::utf_traits<char>::decode(at, end);
    if (!boost::locale::utf::is_valid_codepoint(letter)) {
      // The decoder has taken the byte after a broken sequence too, and that may be a control character.
      at = start + 1;
      shown += *start;
    } else if (letter == '\n') {
      shown += keeps_line_ends ? "\n" : "\\n";
    } else if (is_control(letter)) {
      shown += fmt::format("\\u{:04x}", static_cast<unsigned>(letter));
    } else {
      shown.append(start, at);
    }
  }
  return shown;
}

}  // namespace

std::string escaped(std::string_view text) { return with_escapes(text, false); }
std::string printable(std::string_view text) { return with_escapes(text, true); }

std::string without_passwords(std::string text) {
  const std::size_t scheme = text.find("://");
  if (scheme == std::string::npos) {
    return text;
  }
  if (const std::size_t host = text.rfind('@'); host != std::string::npos && scheme < host) {
    text.replace(scheme + 3, host - scheme - 3, "***");
  }
  const std::size_t query = text.find_first_of("? '", scheme);
  if (query != std::string::npos && text[query] == '?') {
    text.replace(query + 1, text.find_first_of(" '", query) - query - 1, "***");
  }
  return text;
}

}  // namespace brokersim
