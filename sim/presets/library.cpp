#include "sim/presets/library.hpp"

#include <map>

namespace brokersim::presets {
namespace {

constexpr std::string_view origin_prefix = "preset ";

/// CMake embeds the files of data/.
const std::map<std::string, std::string>& preset_texts() {
  static const std::map<std::string, std::string> texts{
#include "preset_texts.inc"
  };
  return texts;
}

}  // namespace

const std::vector<std::string>& names() {
  static const std::vector<std::string> known = [] {
    std::vector<std::string> found;
    for (const auto& [name, text] : preset_texts()) {
      if (!name.ends_with("-common")) {
        found.push_back(name);
      }
    }
    return found;
  }();
  return known;
}

std::vector<Node> rules_of(const std::string& name, std::string_view role) {
  std::vector<Node> rules;
  for (std::string file = name; !file.empty();) {
    const Node preset = parse_yaml(preset_texts().at(file), std::string(origin_prefix) + name, false);
    const std::vector<Node>& own = preset.find(role)->items;
    rules.insert(rules.end(), own.begin(), own.end());
    file = preset.text_of("extends");
  }
  return rules;
}

bool is_from_preset(const Node& value) {
  return value.where.line == 0 && value.where.source && value.where.source->starts_with(origin_prefix);
}

}  // namespace brokersim::presets
