#include "sim/scenario/presets/spring_syntax.hpp"

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <charconv>
#include <sstream>

#include "core/support/pattern.hpp"
#include "sim/formats/input/document_node.hpp"
#include "sim/formats/input/plain_text.hpp"

namespace brokersim::spring {
namespace {

/// Takes a run of \uXXXX escapes off the front of `text`. Two escapes may stand for one character.
std::string take_unicode_escapes(std::string_view& text) {
  constexpr std::size_t width = 6;
  std::u16string units;
  for (std::uint16_t unit = 0; text.size() >= width && text.starts_with("\\u") &&
                               std::from_chars(&text[2], text.data() + width, unit, 16).ptr == text.data() + width;
       text.remove_prefix(width)) {
    units += static_cast<char16_t>(unit);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string unescaped(std::string_view text) {
  std::string plain = take_unicode_escapes(text);
  while (!text.empty()) {
    const bool is_escape = text.size() > 1 && text.front() == '\\';
    const char letter = text[is_escape ? 1 : 0];
    const std::size_t control = std::string_view("tnrf").find(letter);
    plain += is_escape && control != std::string_view::npos ? "\t\n\r\f"[control] : letter;
    text.remove_prefix(is_escape ? 2 : 1);
    plain += take_unicode_escapes(text);
  }
  return plain;
}

bool is_continued(const std::string& line) { return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1; }

Property split_property(const std::string& line, const Location& where) {
  std::size_t end = 0;
  while (end < line.size() && std::string_view("=: \t\f").find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' && end + 1 < line.size() ? 2 : 1;
  }
  std::string value = boost::trim_left_copy(line.substr(end));
  if (value.starts_with('=') || value.starts_with(':')) {
    value.erase(0, 1);
  }
  return {unescaped(line.substr(0, end)), unescaped(boost::trim_copy(value)), where};
}

std::vector<Document> parse_properties(const std::vector<std::string>& lines, const std::string& file) {
  const auto source = std::make_shared<const std::string>(file);
  std::vector<Document> documents(1);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const Location where{source, static_cast<int>(index) + 1};
    std::string line = boost::trim_left_copy(lines[index]);
    if (const std::string marker = boost::trim_right_copy(lines[index]); marker == "#---" || marker == "!---") {
      documents.emplace_back();
    } else if (!line.empty() && !line.starts_with('#') && !line.starts_with('!')) {
      while (is_continued(line) && index + 1 < lines.size()) {
        line.pop_back();
        line += boost::trim_left_copy(lines[++index]);
      }
      documents.back().push_back(split_property(line, where));
    }
  }
  return documents;
}

void flatten(const DocumentNode& node, const std::string& name, Document& document) {
  constexpr std::size_t most_properties = 50'000;
  constexpr std::size_t longest_name = 1000;
  if (document.size() >= most_properties || name.size() > longest_name) {
    throw node.error("a document may have 50,000 properties, with names of 1,000 bytes");
  }
  if (node.kind == DocumentNode::Kind::map) {
    for (const DocumentNode& item : node.items) {
      flatten(item, name.empty() ? item.key : name + "." + item.key, document);
    }
    return;
  }
  std::string value = node.text;
  for (const DocumentNode& item : node.items) {
    value += (value.empty() ? "" : ",") + item.text;
  }
  document.push_back({name, value, node.where});
}

/// Maven fills in `@name@`, which is not valid YAML until then, so it is rewritten as a Spring placeholder.
std::string with_maven_placeholder(std::string line) {
  const std::size_t start = line.find(": @");
  const std::size_t end = start == std::string::npos ? start : line.find('@', start + 3);
  return end == std::string::npos ? line : line.replace(end, 1, "}").replace(start + 2, 1, "${");
}

Document parse_yaml_document(const std::string& text, const std::string& file) {
  DocumentNode root;
  try {
    root = parse_yaml(text, file);
  } catch (const InputError& error) {
    // After a further colon the parser quotes what it met, which may be part of a password.
    const std::string message = error.what();
    const std::string_view reason = "not valid YAML: ";
    const std::size_t start = message.find(reason);
    throw InputError(message.substr(0, start == std::string::npos ? start : message.find(':', start + reason.size())));
  }
  Document document;
  if (root.kind == DocumentNode::Kind::map) {
    flatten(root, "", document);
  } else if (root.kind != DocumentNode::Kind::null) {
    throw root.error("expected Spring's keys in YAML. A file of key=value lines needs a name that ends in .properties");
  }
  return document;
}

std::vector<Document> parse_yaml_documents(const std::vector<std::string>& lines, const std::string& file) {
  constexpr std::size_t most_documents = 1000;
  std::vector<Document> documents;
  std::string text;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    if (line == "---" || line.starts_with("--- ") || line.starts_with("---\t")) {
      documents.push_back(parse_yaml_document(text, file));
      // Blank lines replace the earlier documents, so that lines keep their numbers.
      text.assign(index, '\n');
    }
    // Spring would take a no-break space for part of the key, and so ignore the setting.
    if (const std::string start = line.substr(0, line.find_first_of(":#"));
        with_plain_spaces(start) != start && line[start.size()] == ':') {
      throw InputError({std::make_shared<const std::string>(file), static_cast<int>(index) + 1},
                       "there is a no-break space before this key or in it, which Spring does not take for a space");
    }
    if (documents.size() > most_documents) {
      throw InputError(file + " holds more than 1000 documents");
    }
    text += (line.starts_with("%YAML") ? "" : with_maven_placeholder(line)) + '\n';
  }
  documents.push_back(parse_yaml_document(text, file));
  return documents;
}

}  // namespace

std::vector<Document> parse_documents(std::string text, const std::string& file) {
  constexpr std::size_t most_bytes = 1U << 20U;
  if (text.size() > most_bytes) {
    throw InputError(file + " is larger than the limit of 1 MiB for a Spring file");
  }
  std::vector<std::string> lines;
  boost::split(lines, plain_text(std::move(text), file), boost::is_any_of("\n"));
  return canonical(file).ends_with(".properties") ? parse_properties(lines, file) : parse_yaml_documents(lines, file);
}

std::string canonical(std::string_view name) {
  std::string plain;
  for (const char letter : name_from(name, 0)) {
    if (letter != '-' && letter != '_') {
      plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  return plain;
}

std::string name_from(std::string_view name, std::size_t first) {
  std::string rest;
  std::size_t part = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_part = name[at] == '.' || (name[at] == '[' && at > 0 && name[at - 1] != '.');
    if (part >= first && (starts_part || (name[at] != '[' && name[at] != ']'))) {
      rest += starts_part ? '.' : name[at];
    }
    part += starts_part ? 1 : 0;
  }
  return rest;
}

bool affects_clients(std::string_view name) {
  static const Pattern deciding(
      R"(^(spring\.cloud\.stream\.binders\.[^.]+\.environment\.)?spring\.()"
      R"(rabbitmq\.(listener\.|template\.|publisher|requested|cache\.|virtualhost|dynamic|channelrpc|maxinbound)|)"
      R"(lifecycle\.timeoutpershutdownphase|cloud\.function\.definition|)"
      R"(cloud\.stream\.((rabbit\.)?(bindings|default)\.|function\.|instance|defaultbinder|(in|out)putbindings|pollablesource|)"
      R"(binders\.[^.]+\.(type|inheritenvironment|defaultcandidate)$)))");
  static const Pattern secret("(password|secret)[^.]*$");
  return deciding.found_in(name) && (!secret.found_in(name) || name.starts_with("spring.cloud.stream.function."));
}

std::string safe_part(const std::string& name) {
  const auto end = std::find_if(name.begin(), name.end(), [](unsigned char letter) {
    return std::isalnum(letter) == 0 &&
           std::string_view(".-_[]").find(static_cast<char>(letter)) == std::string_view::npos;
  });
  return {name.begin(), end};
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string> items;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream >> std::ws, item, ',');) {
    items.push_back(boost::trim_copy(item));
  }
  return items;
}

}  // namespace brokersim::spring
