#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/formats/input/documents.hpp"
#include "sim/formats/input/plain_text.hpp"
#include "sim/formats/input/syntax_hints.hpp"
#include "sim/formats/input/tree_builder.hpp"

namespace brokersim {
namespace {

using Kind = DocumentNode::Kind;

bool is_in_curly_quotes(std::string_view text) {
  const auto is_one_of = [](std::string_view letter, std::initializer_list<std::string_view> quotes) {
    return std::find(quotes.begin(), quotes.end(), letter) != quotes.end();
  };
  constexpr std::size_t width = 3;
  return text.size() >= 2 * width && is_one_of(text.substr(0, width), {"“", "”", "„", "‘", "’"}) &&
         is_one_of(text.substr(text.size() - width), {"“", "”", "‘", "’"});
}

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma, yaml-cpp finds one empty document after another.
    if (mark.pos == start_.pos) {
      throw YAML::ParserException(mark, "this belongs to no list or mapping");
    }
    start_ = mark;
  }

  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    tree_.add(Kind::null, "", false, mark.line + 1, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { tree_.alias(anchor, mark.line + 1); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    try {
      if (std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte > 0x7F; })) {
        static_cast<void>(nlohmann::json(text).dump());
      }
    } catch (const nlohmann::json::type_error&) {
      throw InputError(tree_.at(mark.line + 1), "this is not UTF-8 text; save the file as UTF-8");
    }
    if (tag.size() > 1 && tag.starts_with('!')) {
      throw InputError(tree_.at(mark.line + 1), "a value that starts with ! needs quotes");
    }
    if (tag == "?" && is_in_curly_quotes(text)) {
      throw InputError(tree_.at(mark.line + 1), "curly quotes would be part of the text; use straight ones");
    }
    tree_.add(Kind::scalar, text, tag == "!" || tag == "tag:yaml.org,2002:str", mark.line + 1, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    tree_.open(Kind::list, mark.line + 1, anchor);
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    tree_.open(Kind::map, mark.line + 1, anchor);
  }

  void OnSequenceEnd() override { tree_.close(); }
  void OnMapEnd() override { tree_.close(); }

  [[nodiscard]] int start_line() const { return start_.line + 1; }

 private:
  TreeBuilder& tree_;
  YAML::Mark start_ = YAML::Mark::null_mark();
};

/// yaml-cpp holds all tokens between a pair of brackets at once, and takes some 200 bytes for each.
void check_yaml_size(const std::string& text, const std::string& source) {
  constexpr std::size_t most_bytes = std::size_t{32} << 20U;
  constexpr std::ptrdiff_t most_marks = 3'000'000;
  const auto is_mark = [](char letter) { return letter == ',' || letter == '[' || letter == '{' || letter == ':'; };
  if (text.size() > most_bytes || std::count_if(text.begin(), text.end(), is_mark) > most_marks) {
    throw InputError(source +
                     " is above the limit for YAML, of 32 MiB and 3,000,000 commas, colons and brackets. JSON, in a "
                     "file whose name ends in .json, may have 256 MiB");
  }
}

std::string prepared(std::string text, const std::string& source) {
  text = plain_text(std::move(text), source);
  check_yaml_size(text, source);
  text = with_plain_layout(std::move(text));
  // yaml-cpp overlooks a quote that is never closed if the text ends with a line end.
  return text.ends_with('\n') ? text + '#' : text;
}

}  // namespace

std::vector<DocumentNode> parse_yaml_stream(std::string text, const std::string& source, bool has_lines) {
  text = prepared(std::move(text), source);
  TreeBuilder tree(source, has_lines);
  YamlEvents events(tree);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    std::vector<DocumentNode> documents;
    while (parser.HandleNextDocument(events)) {
      if (DocumentNode document = tree.finish(); document.kind != Kind::null) {
        document.where = documents.empty() ? document.where : tree.at(events.start_line());
        documents.push_back(std::move(document));
      }
    }
    return documents;
  } catch (const YAML::Exception& error) {
    const int line = error.mark.line + 1;
    if (const std::optional<SyntaxHint> slip = find_yaml_syntax_hint(text, line)) {
      throw InputError(tree.at(slip->line), "not valid YAML. " + slip->advice);
    }
    const char* advice = error.msg.find("anchor") != std::string::npos   ? ". A value that starts with * needs quotes"
                         : error.msg.find("escape") != std::string::npos ? ". Put backslashes in single quotes"
                                                                         : "";
    throw InputError(tree.at(line), "not valid YAML: " + error.msg + advice);
  }
}

DocumentNode the_only(std::vector<DocumentNode> documents, const Location& start) {
  if (documents.size() > 1) {
    throw documents[1].error("a second document starts here; a file holds only one");
  }
  return documents.empty() ? DocumentNode{.where = start} : std::move(documents.front());
}

DocumentNode parse_yaml(std::string text, const std::string& source, bool has_lines) {
  return the_only(parse_yaml_stream(std::move(text), source, has_lines),
                  {std::make_shared<const std::string>(source), has_lines ? 1 : 0});
}

}  // namespace brokersim
