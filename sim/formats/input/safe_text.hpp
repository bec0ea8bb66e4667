#pragma once

#include <string>
#include <string_view>

/// Makes what users wrote fit to be shown.
namespace brokersim {

/// For a name or a sentence: line ends, other control characters and marks of direction become `\n` or `\u009b`, so
/// that it can neither steer a terminal nor pass for a line of its own.
std::string escaped(std::string_view text);
/// The same for a whole text, whose line ends stay. JSON keeps its meaning.
std::string printable(std::string_view text);

/// For a message that may quote a misplaced AMQP URL: hides all from its scheme to the last @, and its query.
std::string without_passwords(std::string text);

}  // namespace brokersim
