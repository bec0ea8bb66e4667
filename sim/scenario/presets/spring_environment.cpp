#include "sim/scenario/presets/spring_environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace brokersim::spring {
namespace {

bool is_kebab(const std::string& name) {
  return std::none_of(name.begin(), name.end(), [](unsigned char each) { return std::isupper(each) || each == '_'; });
}

/// What a name has in common with that of the environment variable that sets it.
std::string letters_of(std::string_view name) {
  std::string letters = canonical(name);
  std::erase(letters, '.');
  return letters;
}

std::size_t closing_brace(const std::string& text, std::size_t start) {
  int depth = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    depth += text[at] == '{' ? 1 : 0;
    if (text[at] == '}' && --depth == 0) {
      return at;
    }
  }
  return std::string::npos;
}

}  // namespace

std::string shown_name(const Property& property) { return safe_part(property.name); }

InputError not_modelled(const Property& property, const std::string& why) {
  return {property.where,
          fmt::format("{0} {1}. To run without it, give the client `spring_variables: {{\"{0}\": \"\"}}`",
                      shown_name(property), why)};
}

Environment::Environment(const Document& variables, std::vector<std::string>& notes) : notes_(&notes) {
  for (const Property& variable : variables) {
    variables_[letters_of(variable.name)] = variable;
    if (canonical(variable.name).starts_with("spring.")) {
      properties_[canonical(variable.name)] = variable;
    }
  }
}

void Environment::take(const Document& document) {
  std::map<std::string, const Property*> seen;
  for (const Property& property : document) {
    const std::string name = canonical(property.name);
    const Property*& earlier = seen[name];
    if (earlier != nullptr && affects_clients(name)) {
      const bool replaces = earlier->name == property.name || (is_kebab(property.name) && !is_kebab(earlier->name));
      const Property& winner = replaces ? property : *earlier;
      note(replaces ? *earlier : property, fmt::format("has no effect: line {} sets it too", winner.where.line));
      if (!replaces) {
        continue;
      }
    }
    earlier = &property;
    properties_[name] = property;
    if (const auto variable = variables_.find(letters_of(name)); variable != variables_.end()) {
      properties_[name].value = variable->second.value;
      properties_[name].where = variable->second.where;
    }
  }
}

Environment Environment::within(const std::string& section, bool inherits) const {
  Environment inner = *this;
  if (!inherits) {
    std::erase_if(inner.properties_, [](const auto& entry) { return affects_clients(entry.first); });
  }
  for (const auto& [rest, property] : below(section)) {
    inner.properties_[rest] = *property;
  }
  return inner;
}

const Property* Environment::find(std::string_view name) const {
  if (const auto found = properties_.find(canonical(name)); found != properties_.end()) {
    return &found->second;
  }
  const auto variable = variables_.find(letters_of(name));
  return variable != variables_.end() ? &variable->second : nullptr;
}

std::optional<Property> Environment::resolved(std::string_view name) const {
  const Property* found = find(name);
  const std::string value = found != nullptr ? value_of(*found) : "";
  return value.empty() ? std::nullopt : std::optional(Property{found->name, value, found->where});
}

std::vector<std::pair<std::string, const Property*>> Environment::below(const std::string& section) const {
  const std::string start = canonical(section) + ".";
  std::vector<std::pair<std::string, const Property*>> found;
  for (auto at = properties_.lower_bound(start); at != properties_.end() && at->first.starts_with(start); ++at) {
    found.emplace_back(at->first.substr(start.size()), &at->second);
  }
  return found;
}

std::string Environment::value_of(const Property& property) const {
  int budget = 100;
  return expand(property.value, property, budget);
}

std::string Environment::expand(const std::string& text, const Property& property, int& budget) const {
  std::string plain;
  std::size_t done = 0;
  for (std::size_t start = text.find("${"); start != std::string::npos; start = text.find("${", done)) {
    const std::size_t end = closing_brace(text, start);
    if (end == std::string::npos) {
      break;
    }
    if (--budget < 0) {
      throw InputError(property.where, shown_name(property) + ": its placeholders refer to each other without end");
    }
    const std::string inside = text.substr(start + 2, end - start - 2);
    const std::size_t colon = inside.find(':');
    const std::string name = inside.substr(0, colon);
    plain += text.substr(done, start - done);
    if (const auto variable = variables_.find(letters_of(name)); variable != variables_.end()) {
      plain += variable->second.value;
    } else if (const Property* other = find(name); other != nullptr && (is_kebab(name) || other->name == name)) {
      plain += expand(other->value, property, budget);
    } else if (colon != std::string::npos) {
      note(property, fmt::format("takes the default of ${{{}}}. If production sets that, give it in `spring_variables`",
                                 safe_part(name)));
      plain += expand(inside.substr(colon + 1), property, budget);
    } else {
      throw InputError(property.where, fmt::format("{0}: ${{{1}}} has no value. Give the client `spring_variables: "
                                                   "{{{1}: VALUE}}`",
                                                   shown_name(property), safe_part(name)));
    }
    done = end + 1;
  }
  return plain + text.substr(done);
}

void Environment::note(const Property& property, const std::string& what) const {
  const Location& where = property.where;
  add_note(fmt::format("{}{} {}{}", where.line > 0 ? fmt::format("{}:{}: ", *where.source, where.line) : "",
                       shown_name(property), what, what.ends_with('?') ? "" : "."));
}

void Environment::add_note(std::string text) const {
  if (std::find(notes_->begin(), notes_->end(), text) == notes_->end()) {
    notes_->push_back(std::move(text));
  }
}

}  // namespace brokersim::spring
