#include "sim/scenario/presets/spring_environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

namespace brokersim::spring {
namespace {

constexpr std::string_view on_profile = "spring.config.activate.on-profile";
constexpr std::string_view on_platform = "spring.config.activate.on-cloud-platform";
/// A file with a later extension overrides one with an earlier extension.
constexpr std::array extensions{".yaml", ".yml", ".properties"};

bool affects_clients(const Document& document) {
  return std::any_of(document.begin(), document.end(), [](const Property& each) {
    const std::string name = canonical(each.name);
    return name.starts_with("spring.rabbitmq.listener") || name.starts_with("spring.rabbitmq.template") ||
           name.starts_with("spring.rabbitmq.publisher") || name.starts_with("spring.rabbitmq.requested");
  });
}

const Property* find_in(const Document& document, std::string_view name) {
  const auto found = std::find_if(document.rbegin(), document.rend(),
                                  [&](const Property& each) { return canonical(each.name) == canonical(name); });
  return found != document.rend() ? &*found : nullptr;
}

bool is_kebab(const std::string& name) {
  return std::none_of(name.begin(), name.end(), [](unsigned char each) { return std::isupper(each) || each == '_'; });
}

/// Evaluates an expression such as `prod`, `!test` or `eu & (prod | staging)`.
class ProfileExpression {
 public:
  ProfileExpression(std::string text, const std::vector<std::string>& active, Location where)
      : text_(std::move(text)), active_(active), where_(std::move(where)) {
    std::erase(text_, ' ');
  }

  bool holds() {
    constexpr std::size_t longest = 1000;
    require(text_.size() <= longest);
    const bool value = chain();
    require(at_ == text_.size());
    return value;
  }

 private:
  void require(bool condition) const {
    if (!condition) {
      throw InputError(where_, "on-profile: expected profiles, joined by !, & and | with brackets");
    }
  }

  bool skip(char sign) {
    const bool is_next = at_ < text_.size() && text_[at_] == sign;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  bool chain() {
    bool value = operand();
    const char sign = text_[at_] == '&' ? '&' : '|';
    while (skip(sign)) {
      const bool next = operand();
      value = sign == '&' ? value && next : value || next;
    }
    return value;
  }

  bool operand() {
    if (skip('!')) {
      return !operand();
    }
    if (skip('(')) {
      const bool value = chain();
      require(skip(')'));
      return value;
    }
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of("!&|()", at_), text_.size());
    require(at_ > start);
    return std::find(active_.begin(), active_.end(), text_.substr(start, at_ - start)) != active_.end();
  }

  std::string text_;
  const std::vector<std::string>& active_;
  Location where_;
  std::size_t at_ = 0;
};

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

Environment::Environment(Launch launch, std::vector<std::string>& notes) : launch_(std::move(launch)), notes_(notes) {
  std::vector<Document> documents = launch_.read(launch_.file);
  for (const Document& document : documents) {
    if (find_in(document, on_profile) == nullptr && find_in(document, on_platform) == nullptr) {
      take(document);
    }
  }
  choose_profiles();
  properties_.clear();

  const std::string stem = std::filesystem::path(launch_.file).replace_extension().string();
  for (const char* extension : extensions) {
    if (const std::string twin = stem + extension; twin != launch_.file) {
      const std::vector<Document> others = launch_.read(twin);
      if (std::any_of(others.begin(), others.end(), affects_clients)) {
        add_note(fmt::format("{} is not read, although Spring would merge it with {}.", twin, launch_.file));
      }
    }
  }
  for (const std::string& profile : profiles_) {
    bool is_known = !launch_.profiles;
    for (const char* extension : extensions) {
      const std::vector<Document> more = launch_.read(fmt::format("{}-{}{}", stem, profile, extension));
      documents.insert(documents.end(), more.begin(), more.end());
      is_known |= !more.empty();
    }
    is_known |= std::any_of(documents.begin(), documents.end(), [&](const Document& document) {
      const Property* condition = find_in(document, on_profile);
      return (condition != nullptr && condition->value.find(profile) != std::string::npos) ||
             find_in(document, "spring.profiles.group." + profile) != nullptr;
    });
    if (!is_known && profile != "default") {
      add_note(fmt::format("{} has no document and no file for the profile '{}'.", launch_.file, profile));
    }
  }
  for (const Document& document : documents) {
    if (applies(document)) {
      take(document);
    }
  }
  if (const auto first = properties_.lower_bound("spring.rabbitmq.");
      first == properties_.end() || !first->first.starts_with("spring.rabbitmq.")) {
    add_note(launch_.file + " sets no spring.rabbitmq key, so Spring's defaults apply.");
  }
  if (const Property* import = find("spring.config.import")) {
    note(*import, "is not followed, so whatever it brings in is missing here");
  }
}

void Environment::choose_profiles() {
  const auto listed = [&](std::string_view name) {
    const Property* property = find(name);
    return property != nullptr ? split_list(value_of(*property)) : std::vector<std::string>{};
  };
  for (const std::string& profile : listed("spring.profiles.include")) {
    activate(profile);
  }
  for (const std::string& profile : launch_.profiles ? *launch_.profiles : listed("spring.profiles.active")) {
    activate(profile);
  }
  if (profiles_.empty()) {
    for (const std::string& profile : listed("spring.profiles.default")) {
      activate(profile);
    }
  }
  if (profiles_.empty()) {
    activate("default");
  }
}

void Environment::activate(const std::string& profile) {
  constexpr std::size_t most_profiles = 100;
  if (profile.empty() || std::find(profiles_.begin(), profiles_.end(), profile) != profiles_.end()) {
    return;
  }
  if (profiles_.size() == most_profiles || profile.find('/') != std::string::npos) {
    throw InputError(launch_.file + ": more than 100 profiles are active, or one has a / in its name");
  }
  profiles_.push_back(profile);
  if (const Property* group = find("spring.profiles.group." + profile)) {
    for (const std::string& member : split_list(value_of(*group))) {
      activate(member);
    }
  }
}

bool Environment::applies(const Document& document) const {
  if (const Property* old = find_in(document, "spring.profiles"); old != nullptr && !old->value.empty()) {
    throw InputError(old->where, fmt::format("Spring Boot 3 and 4 refuse spring.profiles; write {}", on_profile));
  }
  const Property* condition = find_in(document, on_platform);
  if (condition == nullptr) {
    condition = find_in(document, on_profile);
    if (condition == nullptr) {
      return true;
    }
    for (const std::string& expression : split_list(condition->value)) {
      if (ProfileExpression(expression, profiles_, condition->where).holds()) {
        return true;
      }
    }
  }
  if (affects_clients(document)) {
    note(*condition, "does not hold, so its document was left out. `spring_profiles` chooses the profiles");
  }
  return false;
}

void Environment::take(const Document& document) {
  std::map<std::string, const Property*> seen;
  for (const Property& property : document) {
    const std::string name = canonical(property.name);
    const Property*& earlier = seen[name];
    if (earlier != nullptr && name.starts_with("spring.rabbitmq.")) {
      const bool replaces = earlier->name == property.name || (is_kebab(property.name) && !is_kebab(earlier->name));
      const Property& winner = replaces ? property : *earlier;
      note(replaces ? *earlier : property, fmt::format("has no effect: line {} sets it too", winner.where.line));
      if (!replaces) {
        continue;
      }
    }
    earlier = &property;
    properties_[name] = property;
  }
}

const Property* Environment::find(std::string_view name) const {
  const auto found = properties_.find(canonical(name));
  return found != properties_.end() ? &found->second : nullptr;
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
    if (const auto variable = launch_.variables.find(name); variable != launch_.variables.end()) {
      plain += variable->second;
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
  add_note(fmt::format("{}:{}: {} {}{}", *property.where.source, property.where.line, shown_name(property), what,
                       what.ends_with('?') ? "" : "."));
}

void Environment::add_note(std::string text) const {
  if (std::find(notes_.begin(), notes_.end(), text) == notes_.end()) {
    notes_.push_back(std::move(text));
  }
}

}  // namespace brokersim::spring
