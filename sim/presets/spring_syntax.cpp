#include "sim/presets/spring_syntax.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <charconv>
#include <sstream>

#include "sim/input/node.hpp"

namespace brokersim::spring {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines{""};
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\n' && text[at] != '\r') {
      lines.back() += text[at];
    } else if (text.compare(at, 2, "\r\n") != 0) {
      lines.emplace_back();
    }
  }
  return lines;
}

std::string unescaped(const std::string& text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || ++at == text.size()) {
      plain += text.substr(at, 1);
      continue;
    }
    const std::string hex = text.substr(at + 1, 4);
    unsigned code = 0;
    if (text[at] == 'u' && std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr == hex.data() + 4) {
      at += 4;
      if (code >= 0x800) {
        plain += {static_cast<char>(0xE0U | code >> 12U), static_cast<char>(0x80U | (code >> 6U & 0x3FU))};
      } else if (code >= 0x80) {
        plain += static_cast<char>(0xC0U | code >> 6U);
      }
      plain += static_cast<char>(code < 0x80 ? code : 0x80U | (code & 0x3FU));
    } else {
      const std::size_t control = std::string_view("tnrf").find(text[at]);
      plain += control == std::string_view::npos ? text[at] : "\t\n\r\f"[control];
    }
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

void flatten(const Node& node, const std::string& name, Document& document) {
  if (node.kind == Node::Kind::map) {
    for (const Node& item : node.items) {
      flatten(item, name.empty() ? item.key : name + "." + item.key, document);
    }
    return;
  }
  std::string value = node.text;
  for (const Node& item : node.items) {
    value += (value.empty() ? "" : ",") + item.text;
  }
  document.push_back({name, value, node.where});
}

/// `@name@` is for Maven to fill in, and is not YAML until it has.
std::string with_maven_placeholder(std::string line) {
  const std::size_t start = line.find(": @");
  const std::size_t end = start == std::string::npos ? start : line.find('@', start + 3);
  return end == std::string::npos ? line : line.replace(end, 1, "}").replace(start + 2, 1, "${");
}

Document parse_yaml_document(const std::string& text, const std::string& file) {
  Node root;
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
  if (root.kind == Node::Kind::map) {
    flatten(root, "", document);
  } else if (root.kind != Node::Kind::null) {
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
      // So that lines keep their numbers.
      text.assign(index, '\n');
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
  if (text.find('\0') != std::string::npos) {
    throw InputError(file + " is not UTF-8 text; save the file as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  return canonical(file).ends_with(".properties") ? parse_properties(lines_of(text), file)
                                                  : parse_yaml_documents(lines_of(text), file);
}

std::string canonical(std::string_view name) {
  std::string plain;
  for (const char letter : name) {
    if (letter != '-' && letter != '_') {
      plain += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  return plain;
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
