#pragma once

#include <string>

#include "sim/formats/output/json.hpp"

/// The forms of what `Diff::describe` gives.
namespace brokersim::diff {

/// Unless `lists_all`, only the first few of each rule are spelt out.
std::string text_of(const Json& account, bool lists_all);
/// For a comment on a pull request, whose length is limited.
std::string markdown_of(const Json& account);
/// SARIF 2.1.0. Files in the working directory have relative addresses.
std::string sarif_of(const Json& account);

}  // namespace brokersim::diff
