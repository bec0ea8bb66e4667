#include "sim/formats/input/plain_text.hpp"

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>

#include "sim/formats/input/error.hpp"

namespace brokersim {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";

struct OddSpace {
  std::string_view odd;
  std::string_view plain;
};

constexpr std::array odd_spaces{OddSpace{"\u00A0", " "}, OddSpace{"\u2009", " "}, OddSpace{"\u202F", " "},
                                OddSpace{"\u200B", ""}, OddSpace{byte_order_mark, ""}};

bool has_odd_spaces(std::string_view text) {
  return std::any_of(odd_spaces.begin(), odd_spaces.end(),
                     [&](const OddSpace& space) { return text.find(space.odd) != std::string_view::npos; });
}

/// Replaces only the odd spaces that `mask`, which is as long as `text`, has at the same position.
std::string respaced(std::string_view text, std::string_view mask) {
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    const auto* space = std::find_if(odd_spaces.begin(), odd_spaces.end(),
                                     [&](const OddSpace& each) { return mask.substr(at).starts_with(each.odd); });
    plain += space != odd_spaces.end() ? space->plain : text.substr(at, 1);
    at += space != odd_spaces.end() ? space->odd.size() : 1;
  }
  return plain;
}

/// Windows PowerShell writes UTF-16, always with a mark that gives the order of its bytes.
std::string as_utf8(std::string bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) {
    return bytes;
  }
  const std::size_t high = bytes.front() == '\xFF' ? 1 : 0;
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at + high]) * 256U +
                                   static_cast<unsigned char>(bytes[at + 1 - high]));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

bool may_precede_a_value(std::string_view before) {
  return before.empty() || std::string_view(" \t[{,:").find(before.back()) != std::string_view::npos ||
         std::any_of(odd_spaces.begin(), odd_spaces.end(),
                     [&](const OddSpace& space) { return before.ends_with(space.odd); });
}

}  // namespace

std::string plain_text(std::string bytes, const std::string& source) {
  bytes = as_utf8(std::move(bytes));
  if (bytes.find('\0') != std::string::npos) {
    throw InputError(source + " is not UTF-8 text; save the file as UTF-8");
  }
  bytes.erase(0, bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::size_t kept = std::min(bytes.find('\r'), bytes.size());
  for (std::size_t at = kept; at < bytes.size(); ++at) {
    if (bytes[at] != '\r' || bytes[at + 1] != '\n') {
      bytes[kept++] = bytes[at] == '\r' ? '\n' : bytes[at];
    }
  }
  bytes.resize(kept);
  return bytes;
}

std::string with_plain_spaces(std::string_view text) {
  return has_odd_spaces(text) ? respaced(text, text) : std::string(text);
}

std::string with_plain_layout(std::string text) {
  return has_odd_spaces(text) ? respaced(text, with_quotes_masked(text)) : std::move(text);
}

std::string with_quotes_masked(std::string_view text) {
  std::string mask(text);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0) {
      quote = (letter == '"' || letter == '\'') && may_precede_a_value(text.substr(0, at)) ? letter : '\0';
    } else if (const std::string_view pair = text.substr(at, 2);
               quote == '"' ? pair == "\\\"" || pair == "\\\\" : pair == "''") {
      mask.replace(at++, 2, "xx");
    } else if (letter == quote || letter == '\n') {
      quote = 0;
    } else {
      mask[at] = 'x';
    }
  }
  return mask;
}

}  // namespace brokersim
