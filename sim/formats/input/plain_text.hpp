#pragma once

#include <string>
#include <string_view>

/// Takes away what editors, spreadsheets and web pages add to text.
namespace brokersim {

/// Every file is decoded here: to UTF-8, without a byte-order mark, and with \n for every line end. Throws InputError
/// if the bytes are not text.
std::string plain_text(std::string bytes, const std::string& source);

/// Turns no-break and thin spaces into plain ones, and removes zero-width spaces.
std::string with_plain_spaces(std::string_view text);
/// Like `with_plain_spaces`, for YAML or JSON: quoted text stays as it is.
std::string with_plain_layout(std::string text);

/// Replaces each byte between quotes in YAML or JSON with an x. A quote that is not closed ends with its line.
std::string with_quotes_masked(std::string_view text);

}  // namespace brokersim
