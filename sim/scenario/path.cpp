#include "sim/scenario/path.hpp"

#include <algorithm>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

Path parse_path(const std::string& text, const Location& where) {
  const auto malformed = [&] {
    return InputError(
        where, "'" + text + R"(' is not a path such as publishers.shop.rate, queues["a.b"].ready or faults[0].at)");
  };
  Path path;
  for (std::size_t at = 0; at < text.size() || path.empty();) {
    if (text[at] == '[') {
      // A shell may have taken the quotes away.
      const std::string quote = text[at + 1] == '"' || text[at + 1] == '\'' ? text.substr(at + 1, 1) : "";
      const std::size_t start = at + 1 + quote.size();
      const std::size_t end = text.find(quote + ']', start);
      if (end == std::string::npos) {
        throw malformed();
      }
      path.push_back(text.substr(start, end - start));
      at = end + quote.size() + 1;
      continue;
    }
    if (!path.empty() && text[at++] != '.') {
      throw malformed();
    }
    const std::size_t end = std::min(text.find_first_of(".[", at), text.size());
    if (end == at) {
      throw malformed();
    }
    path.push_back(text.substr(at, end - at));
    at = end;
  }
  if (path.size() > deepest_nesting) {
    throw InputError(where, "a path has at most " + std::to_string(deepest_nesting) + " parts");
  }
  return path;
}

bool has_wildcard(const std::string& part) { return part.find('*') != std::string::npos; }

bool matches(std::string_view pattern, std::string_view name) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos || !name.starts_with(pattern.substr(0, star))) {
    return pattern == name;
  }
  for (std::size_t at = star; true; at += star) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) {
      return name.substr(at).ends_with(pattern);
    }
    at = name.find(pattern.substr(0, star), at);
    if (at == std::string_view::npos) {
      return false;
    }
  }
}

std::string suggest_part(const std::string& part, const std::vector<std::string>& candidates) {
  const auto dotted = std::find_if(candidates.begin(), candidates.end(),
                                   [&](const std::string& name) { return name.starts_with(part + "."); });
  return dotted != candidates.end() ? "A name with dots is written in brackets: " + to_string(Path{*dotted})
                                    : suggestion(part, candidates);
}

std::string to_string(const Path& path) {
  std::string text;
  for (const std::string& part : path) {
    if (part == new_item && &part == &path.back()) {
      text += "[+]";
    } else if (part.empty() || part.find_first_of(".[]= ") != std::string::npos) {
      text += part.find("\"]") == std::string::npos ? "[\"" + part + "\"]" : "['" + part + "']";
    } else {
      text += (text.empty() ? "" : ".") + part;
    }
  }
  return text;
}

}  // namespace brokersim
