#pragma once

#include <string>
#include <string_view>

/// Makes text from users safe to display.
namespace brokersim {

/// Escapes line ends, other control characters and direction marks in a name or a sentence, as `\n` or `\u009b`, so
/// that the text can neither steer a terminal nor pass for a line of its own.
std::string escaped(std::string_view text);
/// Like `escaped`, for a whole text, whose line ends stay. JSON keeps its meaning.
std::string printable(std::string_view text);

/// A message may quote a misplaced AMQP URL, so this hides all from the URL's scheme to the last @, and its query.
std::string without_passwords(std::string text);

}  // namespace brokersim
