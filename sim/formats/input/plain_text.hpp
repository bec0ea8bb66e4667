#pragma once

#include <string>
#include <string_view>

/// Takes away what editors, spreadsheets and web pages add to text.
namespace brokersim {

/// Every file is decoded here: to UTF-8, without a byte-order mark, and with \n for every line end. Throws InputError
/// for what is no text.
std::string plain_text(std::string bytes, const std::string& source);

/// No-break and thin spaces become spaces, and those without width go.
std::string with_plain_spaces(std::string_view text);
/// The same for YAML or JSON, where what is in quotes stays as it is.
std::string with_plain_layout(std::string text);

/// YAML or JSON with an x for each byte between quotes. A quote that is not closed ends with its line.
std::string with_quotes_masked(std::string_view text);

}  // namespace brokersim
