#include "sim/formats/input/syntax_hints.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "core/support/pattern.hpp"
#include "sim/formats/input/plain_text.hpp"

namespace brokersim {
namespace {

struct Symptom {
  /// The pattern is matched against a line whose quoted text is masked.
  Pattern pattern;
  /// How many lines after the mistake a parser may notice it.
  int delay;
  const char* advice;
};

constexpr int long_after = 10'000;
constexpr const char* fence_advice = "Remove the ``` lines, which belong to Markdown";

std::optional<SyntaxHint> find_syntax_hint(std::string_view text, int line, const std::vector<Symptom>& symptoms) {
  constexpr std::size_t longest_line = 1000;
  std::vector<std::optional<SyntaxHint>> found(symptoms.size());
  std::size_t start = 0;
  for (int number = 1; number <= line && start < text.size(); ++number) {
    const std::string_view content = text.substr(start, text.find('\n', start) - start);
    start += content.size() + 1;
    for (std::size_t index = 0; index < symptoms.size() && content.size() <= longest_line; ++index) {
      const Symptom& symptom = symptoms[index];
      if (!found[index] && number >= line - symptom.delay && symptom.pattern.found_in(with_quotes_masked(content))) {
        found[index] = {number, symptom.advice};
      }
    }
  }
  const auto first = std::find_if(found.begin(), found.end(), [](const auto& slip) { return slip.has_value(); });
  return first != found.end() ? *first : std::nullopt;
}

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

}  // namespace

std::optional<SyntaxHint> find_yaml_syntax_hint(std::string_view text, int line) {
  static const std::vector<Symptom> symptoms{
      {Pattern("^```"), 1, fence_advice},
      {Pattern(R"(^ *\t\s*[^\s#])"), 0, "Indent with spaces, not with tabs"},
      {Pattern(R"(^[^#]*[:,\[-]\s+\*(?!\w))"), 0, "A value that starts with * needs quotes"},
      {Pattern(R"(^[^#]*\{[^#]*:\s+#[^\s]*(\s*\}|,))"), long_after, "A value that starts with # needs quotes"},
      {Pattern(R"(^[^#]*[:,\[-]\s+["']x*$)"), long_after, "A quote is not closed"},
      {Pattern(R"(^[^#]*:\s+[@%`])"), 0, "A value that starts with @, % or ` needs quotes"}};
  return find_syntax_hint(text, line, symptoms);
}

std::optional<SyntaxHint> find_json_syntax_hint(std::string_view text, int line) {
  static const std::vector<Symptom> symptoms{
      {Pattern("^```"), 0, fence_advice},
      {Pattern("“|”|'x*'"), 0, "Text needs straight double quotes"},
      {Pattern(R"(\b(NaN|Infinity)\b)"), 0, "JSON has no NaN or Infinity"},
      {Pattern(R"(\b(True|False|None)\b)"), 0, "JSON spells these true, false and null"},
      {Pattern(R"(^\s*#)"), 0, "A comment in JSON starts with //"}};
  return find_syntax_hint(text, line, symptoms);
}

void refuse_broken_pairs(const DocumentNode& node) {
  const DocumentNode* previous = nullptr;
  for (const DocumentNode& item : node.items) {
    if (item.kind == DocumentNode::Kind::null && !item.quoted) {
      if (previous != nullptr && !previous->quoted && !previous->text.empty() && is_digit(previous->text.back()) &&
          is_digit(item.key[0])) {
        throw previous->error(previous->key + ": a comma ends the value here; write 1000 or 1_000, and 0.5");
      }
      if (item.key.find_first_of(":=") != std::string::npos) {
        throw item.error("a key needs a colon and a space before its value");
      }
    }
    refuse_broken_pairs(item);
    previous = &item;
  }
}

}  // namespace brokersim
