#include <nlohmann/json.hpp>

#include "sim/formats/input/plain_text.hpp"
#include "sim/formats/input/syntax_hints.hpp"
#include "sim/formats/input/tree_builder.hpp"

namespace brokersim {
namespace {

using Kind = DocumentNode::Kind;

/// nlohmann's parser reports no positions, so its input iterator counts the lines.
struct CountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *at; }
  bool operator==(const CountingIterator& other) const { return at == other.at; }
  CountingIterator& operator++() {
    *line += *at++ == '\n' ? 1 : 0;
    return *this;
  }

  const char* at;
  int* line;
};

class JsonEvents final : public nlohmann::json::json_sax_t {
 public:
  JsonEvents(TreeBuilder& tree, std::string_view text, const int& line) : tree_(tree), text_(text), line_(line) {}

  bool null() override { return add(Kind::null, "", true); }
  bool boolean(bool value) override { return add(Kind::scalar, value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return add(Kind::scalar, std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(Kind::scalar, std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return add(Kind::scalar, text); }
  bool string(string_t& text) override { return add(Kind::scalar, text, true); }
  bool key(string_t& text) override { return add(Kind::scalar, text, true); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Kind::map); }
  bool start_array(std::size_t /*size*/) override { return open(Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    if (const std::optional<SyntaxHint> slip = find_json_syntax_hint(text_, line_)) {
      throw InputError(tree_.at(slip->line), "not valid JSON. " + slip->advice);
    }
    // The library quotes what it last read, which in an export may be a password hash.
    std::string reason = error.what();
    reason = reason.substr(0, reason.find("; last read"));
    reason.erase(0, reason.find(reason.find(": ") != std::string::npos ? ": " : "] ") + 2);
    if (reason.find("key - unexpected '}'") != std::string::npos ||
        reason.find("value - unexpected ']'") != std::string::npos) {
      reason = "there is a comma before a closing bracket";
    }
    throw InputError(tree_.at(line_), "not valid JSON: " + reason);
  }

 private:
  bool add(Kind kind, std::string_view text, bool quoted = false) {
    tree_.add(kind, text, quoted, line_);
    return true;
  }

  bool open(Kind kind) {
    tree_.open(kind, line_);
    return true;
  }

  bool close() {
    tree_.close();
    return true;
  }

  TreeBuilder& tree_;
  std::string_view text_;
  const int& line_;
};

}  // namespace

DocumentNode parse_json(std::string text, const std::string& source, bool has_lines) {
  text = with_plain_layout(plain_text(std::move(text), source));
  TreeBuilder tree(source, has_lines);
  int line = 1;
  JsonEvents events(tree, text, line);
  nlohmann::json::sax_parse(CountingIterator{text.data(), &line}, CountingIterator{text.data() + text.size(), &line},
                            &events, nlohmann::json::input_format_t::json, true, /*ignore_comments=*/true);
  return tree.finish();
}

}  // namespace brokersim
