#include "sim/scenario/examples.hpp"

#include <sstream>

#include "sim/formats/input/document_node.hpp"

namespace brokersim {

std::string Example::summary() const {
  std::string comment;
  std::istringstream lines{std::string(text)};
  for (std::string line; !comment.ends_with('.') && std::getline(lines, line) && line.starts_with("# ");) {
    comment += line.substr(comment.empty() ? 2 : 1);
  }
  return parse_yaml(std::string(text), name).text_of("description", comment);
}

const std::vector<Example>& examples() {
  static const std::vector<Example> all{
#include "example_texts.inc"
  };
  return all;
}

const Example& find_example(const std::string& name) {
  std::vector<std::string> names;
  for (const Example& example : examples()) {
    if (example.name == name) {
      return example;
    }
    names.push_back(example.name);
  }
  // Without its folder, a name is too far from the right one to count as a typo.
  std::string meant = likely_meant(name, names);
  const std::string in_a_folder = "/" + name;
  for (const std::string& each : names) {
    meant = each.ends_with(in_a_folder) ? each : meant;
  }
  throw InputError("there is no example '" + name + "'. " + (meant.empty() ? "" : "Did you mean '" + meant + "'? ") +
                   "`brokersim examples` lists them");
}

}  // namespace brokersim
