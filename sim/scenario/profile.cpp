#include "sim/scenario/profile.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "sim/formats/input/keys.hpp"

namespace brokersim {
namespace {

struct Dimension {
  const char* key;
  Extent::Span Extent::*span;
  const char* noun;
  const char* unit;
  /// Values below this floor behave alike, so a fit that reaches the floor covers them too.
  double floor = std::numeric_limits<double>::infinity();
};

constexpr std::array dimensions{Dimension{"rtt_ms", &Extent::rtt_ms, "a round trip of ", " ms", 0.5},
                                Dimension{"fsync_ms", &Extent::fsync_ms, "an fsync of ", " ms", 0},
                                Dimension{"size_bytes", &Extent::size_bytes, "messages of ", " B", 256},
                                Dimension{"window", &Extent::window, "a window or prefetch of ", ""},
                                Dimension{"clients", &Extent::clients, "", " clients"},
                                Dimension{"queues", &Extent::queues, "", " busy queues"},
                                Dimension{"fan_out", &Extent::fan_out, "a fan-out of ", ""}};

const std::vector<std::string>& activity_names() {
  static const std::vector<std::string> names{"transient publishes", "persistent publishes", "quorum publishes",
                                              "classic deliveries",  "quorum deliveries",    "replication"};
  return names;
}

std::vector<std::string> names_in(unsigned activities) {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < activity_names().size(); ++index) {
    if ((activities & bit_of(static_cast<Activity>(index))) != 0) {
      names.push_back(activity_names()[index]);
    }
  }
  return names;
}

Key mapping_of(std::string_view name, std::string_view fallback, Keys keys) {
  return {name, "mapping", fallback, "", [keys = std::move(keys)](const DocumentNode& node) { read_keys(node, keys); }};
}

Keys range_keys(Extent& range) {
  Keys keys{{"activities", "list", required, "", [&range](const DocumentNode& list) {
               for (const DocumentNode& item : items_of(list)) {
                 range.activities |= bit_of(static_cast<Activity>(formats::read_choice(item, activity_names())));
               }
             }}};
  const auto number = formats::number(0, 1e12);
  for (const Dimension& dimension : dimensions) {
    Extent::Span& span = range.*dimension.span;
    keys.push_back(mapping_of(dimension.key, required,
                              {key("min", span.min, number, required), key("max", span.max, number, required)}));
  }
  return keys;
}

Keys timing_keys(Parameters& parameters) {
  Keys keys;
  for (const Parameter& parameter : parameter_table()) {
    keys.push_back(
        key(parameter.name, parameters.*parameter.value, formats::number(parameter.min(), parameter.max()), required));
  }
  return keys;
}

}  // namespace

void Extent::cover(const Extent& other) {
  for (const Dimension& dimension : dimensions) {
    Span& span = this->*dimension.span;
    span = {std::min(span.min, (other.*dimension.span).min), std::max(span.max, (other.*dimension.span).max)};
  }
  activities |= other.activities;
}

std::vector<std::string> Extent::exceeded_by(const Extent& other) const {
  std::vector<std::string> phrases;
  for (const Dimension& dimension : dimensions) {
    const Span& fitted = this->*dimension.span;
    const Span& wanted = other.*dimension.span;
    const auto add = [&](double value, const char* side, double bound) {
      phrases.push_back(
          fmt::format("{}{:.9g}{} (fitted {} {:.9g})", dimension.noun, value, dimension.unit, side, bound));
    };
    if (wanted.max > fitted.max) {
      add(wanted.max, "up to", fitted.max);
    } else if (wanted.min < fitted.min && fitted.min > dimension.floor) {
      add(wanted.min, "from", fitted.min);
    }
  }
  for (const std::string& name : names_in(other.activities & ~activities)) {
    phrases.push_back(name + " (not measured)");
  }
  return phrases;
}

const Profile& built_in_profile() {
  static const Profile profile = read_profile(
#include "sim/scenario/built_in_profile.inc"
      , "");
  return profile;
}

Profile read_profile(const std::string& text, const std::string& file) {
  Profile profile{.file = file};
  const DocumentNode document = parse_json(text, profile.name());
  const DocumentNode* version = document.find("brokersim_profile");
  if (version == nullptr) {
    throw document.error("this is not a timing profile; `brokersim calibrate` writes one");
  }
  if (version->text != std::to_string(Profile::format_version)) {
    throw version->error(
        fmt::format("this profile has format {}, and this brokersim reads format {}; run `brokersim "
                    "calibrate` again",
                    version->text, Profile::format_version));
  }
  const auto error = formats::number(0, 1e12);
  read_keys(document, {{"brokersim_profile", "integer", required, "", [](const DocumentNode& /*node*/) {}},
                       mapping_of("parameters", required, timing_keys(profile.parameters)),
                       mapping_of("fitted_range", required, range_keys(profile.fitted_range)),
                       mapping_of("throughput_error", unset,
                                  {key("median", profile.throughput_error_median, error, required),
                                   key("p90", profile.throughput_error_p90, error, required)})});
  return profile;
}

Json json_of(const Profile& profile) {
  Json json{{"brokersim_profile", Profile::format_version}};
  for (const Parameter& parameter : parameter_table()) {
    json["parameters"][std::string(parameter.name)] = profile.parameters.*parameter.value;
  }
  for (const Dimension& dimension : dimensions) {
    const Extent::Span& span = profile.fitted_range.*dimension.span;
    json["fitted_range"][dimension.key] = {{"min", span.min}, {"max", span.max}};
  }
  json["fitted_range"]["activities"] = names_in(profile.fitted_range.activities);
  if (profile.throughput_error_median && profile.throughput_error_p90) {
    json["throughput_error"] = {{"median", *profile.throughput_error_median}, {"p90", *profile.throughput_error_p90}};
  }
  return json;
}

}  // namespace brokersim
