#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace brokersim {

/// Texts of which every match of a valid PCRE pattern contains at least one. If nothing is certain, that is the empty
/// text. Where there is a choice, the texts with the fewest `sharers` are taken.
std::set<std::string> required_texts(std::string_view pattern,
                                     const std::function<std::size_t(const std::string&)>& sharers);

}  // namespace brokersim
