#include "sim/results/remedies/remedy.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/formats/input/keys.hpp"

namespace brokersim::remedies {
namespace {

std::string text_of_value(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Settings with the same identity do the same, perhaps with other numbers.
std::string identity_of(const Setting& setting) {
  const Assignment& last = setting.assignments.back();
  return last.path.back() == new_item ? to_string(last) : brokersim::to_string(last.path);
}

/// The number or the time that a setting gives, or else 0.
std::int64_t number_of(const Setting& setting) {
  static const Pattern is_a_time("^[0-9]{1,12}(ms|s)$");
  const Json& value = setting.assignments.back().value;
  if (value.is_string() && is_a_time.found_in(value.get_ref<const std::string&>())) {
    return read_duration(plain_scalar(value, "a remedy"));
  }
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

std::string marked(const Setting& setting) {
  const char* anew =
      setting.assignments.back().path.front() == "exchanges" ? "needs a new exchange" : "needs a new queue";
  if (setting.parks) {
    return setting.text + " (only parks them" + (setting.needs_new_queue ? std::string(", and ") + anew : "") + ")";
  }
  return setting.needs_new_queue ? fmt::format("{} ({})", setting.text, anew) : setting.text;
}

}  // namespace

std::string Setting::kind() const {
  const Path& path = assignments.back().path;
  return path.front() + "." + path.back();
}

std::string Remedy::words() const {
  if (patch.empty()) {
    return advice.empty() ? "" : "no setting helps; " + advice;
  }
  constexpr std::size_t most_of_a_kind = 3;
  std::vector<std::string> kinds;
  std::map<std::string, std::size_t> counts;
  for (const Setting& setting : patch) {
    ++counts[kinds.emplace_back(setting.kind())];
  }
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < patch.size(); ++index) {
    if (std::size_t& count = counts[kinds[index]]; count > most_of_a_kind) {
      parts.push_back(fmt::format("{}, and likewise for {} more", marked(patch[index]), std::exchange(count, 0) - 1));
    } else if (count > 0) {
      parts.push_back(marked(patch[index]));
    }
  }
  if (!advice.empty()) {
    parts.push_back("for the rest, " + advice);
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

Json json_of(const Patch& patch) {
  Json list = Json::array();
  for (const Setting& setting : patch) {
    Json values = Json::object();
    for (const Assignment& assignment : setting.assignments) {
      values[brokersim::to_string(assignment.path)] = assignment.value;
    }
    list.push_back(object_of({{"text", setting.text},
                              {"set", std::move(values)},
                              {"needs_new_queue", setting.needs_new_queue},
                              {"parks", setting.parks}}));
  }
  return list;
}

Patch patch_from(const Json& json) {
  Patch patch;
  for (const Json& each : json) {
    Setting& setting = patch.emplace_back(Setting{each.at("text"), {}, each.at("needs_new_queue"), each.at("parks")});
    for (const auto& [path, value] : each.at("set").items()) {
      setting.assignments.push_back({parse_path(path, {}), value});
    }
  }
  return patch;
}

std::string to_string(const Assignment& assignment) {
  return brokersim::to_string(assignment.path) + "=" + text_of_value(assignment.value);
}

void apply(const Setting& setting, Source& source) {
  for (const Assignment& assignment : setting.assignments) {
    source.set(assignment.path, parse_json(text_of_value(assignment.value), "the remedy " + setting.text, false));
  }
}

void apply(const Patch& patch, Source& source) {
  for (const Setting& setting : patch) {
    remedies::apply(setting, source);
  }
}

void merge(Patch& into, const Patch& more) {
  std::map<std::string, std::size_t> places;
  for (std::size_t place = 0; place < into.size(); ++place) {
    places.emplace(identity_of(into[place]), place);
  }
  for (const Setting& setting : more) {
    if (const auto [place, is_new] = places.emplace(identity_of(setting), into.size()); is_new) {
      into.push_back(setting);
    } else if (Setting& known = into[place->second];
               std::pair(number_of(setting), setting.text) > std::pair(number_of(known), known.text)) {
      known = setting;
    }
  }
}

}  // namespace brokersim::remedies
