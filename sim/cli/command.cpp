#include "sim/cli/command.hpp"

#include <sstream>

#include "sim/formats/input/scalars.hpp"

namespace brokersim::cli {

std::string Invocation::text_or_empty(const char* option) const { return has(option) ? text(option) : ""; }

std::vector<std::string> Invocation::texts(const char* option) const {
  return has(option) ? values[option].as<std::vector<std::string>>() : std::vector<std::string>{};
}

std::vector<std::string> Invocation::list(const char* option) const {
  std::vector<std::string> items;
  std::istringstream stream(text_or_empty(option));
  for (std::string item; std::getline(stream >> std::ws, item, ',');) {
    items.push_back(item);
  }
  return items;
}

std::size_t Invocation::number(const char* option, std::size_t most, std::size_t otherwise) const {
  if (!has(option)) {
    return otherwise;
  }
  DocumentNode given = plain_scalar(text(option), std::string("--") + option);
  given.key = option;
  return static_cast<std::size_t>(read_integer(given, 1, static_cast<std::int64_t>(most)));
}

std::optional<Destination> Invocation::claim(const char* option, Console& console) const {
  return has(option) ? std::optional(console.claim(text(option), std::string("--") + option)) : std::nullopt;
}

options::typed_value<std::string>* takes(const char* name) { return options::value<std::string>()->value_name(name); }

options::typed_value<std::vector<std::string>>* takes_many(const char* name) {
  return options::value<std::vector<std::string>>()->value_name(name);
}

void declare_set(options::options_description_easy_init add) {
  add("set", takes_many("PATH=VALUE"), "change a key of the scenario; may be repeated");
}

Source as_set(Source source, const Invocation& invocation) {
  for (const std::string& assignment : invocation.texts("set")) {
    source.assign(assignment, "--set");
  }
  return source;
}

}  // namespace brokersim::cli
