#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <system_error>

#include "sim/input/tree_builder.hpp"

namespace brokersim {
namespace {

using Kind = Node::Kind;

class YamlEvents final : public YAML::EventHandler {
 public:
  explicit YamlEvents(TreeBuilder& tree) : tree_(tree) {}

  void OnDocumentStart(const YAML::Mark& mark) override { start_line_ = mark.line + 1; }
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

  [[nodiscard]] int start_line() const { return start_line_; }

 private:
  TreeBuilder& tree_;
  int start_line_ = 0;
};

/// nlohmann's parser tells no positions, so its input counts the lines.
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
  JsonEvents(TreeBuilder& tree, const int& line) : tree_(tree), line_(line) {}

  bool null() override { return add(Kind::null, ""); }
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
    // The library quotes what it last read, which in an export may be a password hash.
    std::string reason = error.what();
    reason = reason.substr(0, reason.find("; last read"));
    throw InputError(tree_.at(line_), "not valid JSON: " + reason.substr(reason.find(": ") + 2));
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
  const int& line_;
};

}  // namespace

Node parse_yaml(const std::string& text, const std::string& source, bool has_lines) {
  TreeBuilder tree(source, has_lines);
  YamlEvents events(tree);
  std::istringstream stream(text);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(events);
    Node root = tree.finish();
    root.where = tree.at(root.where.line);
    if (parser.HandleNextDocument(events) && tree.finish().kind != Kind::null) {
      throw InputError(tree.at(events.start_line()), "a second document starts here; a file holds only one");
    }
    return root;
  } catch (const YAML::Exception& error) {
    const bool may_be_wildcard = error.msg.find("alias") != std::string::npos ||
                                 error.msg.find("anchor") != std::string::npos ||
                                 error.msg.find("flow") != std::string::npos;
    throw InputError(
        tree.at(error.mark.line + 1),
        "not valid YAML: " + error.msg + (may_be_wildcard ? ". A value that starts with * or # needs quotes" : ""));
  }
}

Node parse_json(const std::string& text, const std::string& source, bool has_lines) {
  TreeBuilder tree(source, has_lines);
  int line = 1;
  JsonEvents events(tree, line);
  nlohmann::json::sax_parse(CountingIterator{text.data(), &line}, CountingIterator{text.data() + text.size(), &line},
                            &events, nlohmann::json::input_format_t::json, true, /*ignore_comments=*/true);
  return tree.finish();
}

std::string read_file(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = std::size_t{256} << 20U;
  std::string text;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  text.reserve(error || size > max_bytes ? 0 : size);
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> chunk{};
  while (text.size() <= max_bytes && file.read(chunk.data(), chunk.size()).gcount() > 0) {
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  }
  if (text.size() > max_bytes) {
    throw InputError(path.string() + " is larger than the limit of 256 MiB");
  }
  if (!file.eof()) {
    throw InputError("cannot read " + path.string() + ": " + std::generic_category().message(errno));
  }
  return text;
}

Node read_document(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  return path.extension() == ".json" ? parse_json(text, path.string()) : parse_yaml(text, path.string());
}

}  // namespace brokersim
