#include "sim/jobs/limit/dial.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "sim/jobs/show/show.hpp"
#include "sim/scenario/json_schema.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim::limit {
namespace {

/// Adds the names of the schema's types that the rest of the path may have. `is_known` is set if it leads anywhere.
void collect_types(const Json& schema, const Json& node, std::span<const std::string> path,
                   std::vector<std::string>& types, bool& is_known) {
  is_known |= path.empty();
  if (node.contains("$ref")) {
    const std::string reference = node["$ref"];
    const std::string type = reference.substr(reference.rfind('/') + 1);
    // The numbers in arguments and policies are all whole, whatever they count.
    if (path.empty() || (type == "mapping" && path.size() == 1)) {
      types.push_back(path.empty() ? type : "integer");
    }
    collect_types(schema, schema["definitions"][type], path, types, is_known);
  }
  for (const char* list : {"allOf", "anyOf"}) {
    for (const Json& form : node.value(list, Json::array())) {
      collect_types(schema, form, path, types, is_known);
    }
  }
  if (path.empty()) {
    return;
  }
  if (node.contains("properties") && node["properties"].contains(path.front())) {
    collect_types(schema, node["properties"][path.front()], path.subspan(1), types, is_known);
  } else if (node.contains("items") && node["items"].is_object()) {
    collect_types(schema, node["items"], path.subspan(1), types, is_known);
  }
}

/// One place in a document, by the indexes of its list items and by the names that `show` gives them.
struct Place {
  Path by_index;
  Path by_name;
};

void find_marks(const DocumentNode& node, const Location& mark, const Place& place, std::vector<Place>& found) {
  if (node.kind == DocumentNode::Kind::scalar && node.where.source == mark.source) {
    found.push_back(place);
  }
  for (std::size_t index = 0; index < node.items.size(); ++index) {
    const DocumentNode& item = node.items[index];
    const bool is_listed = node.kind == DocumentNode::Kind::list;
    const bool is_client = node.key == "publishers" || node.key == "consumers";
    Place inner = place;
    inner.by_index.push_back(is_listed ? std::to_string(index) : item.key);
    const std::string name = is_listed ? item.text_of("name", std::to_string(index)) : item.key;
    inner.by_name.push_back(is_listed && !is_client ? qualified_name(item.text_of("vhost", "/"), name) : name);
    find_marks(item, mark, inner, found);
  }
}

using Shown = std::map<Path, Json>;

Shown shown_values(const Source& source) {
  Shown shown;
  Json listing = show(source);
  for (Json& row : listing["settings"]) {
    shown[parse_path(row["path"], {})] = std::move(row["value"]);
  }
  return shown;
}

/// The path may lead into a value, as into `{poisson: 100/s}`. Gives null if there is none.
Json shown_at(const Shown& shown, const Path& path) {
  for (auto end = path.end(); end != path.begin(); --end) {
    if (const auto row = shown.find({path.begin(), end}); row != shown.end()) {
      Json value = row->second;
      for (; end != path.end(); ++end) {
        value = value.contains(*end) ? Json(value[*end]) : Json();
      }
      return value;
    }
  }
  return {};
}

bool can_read(const Quantity& quantity, const DocumentNode& node) {
  try {
    static_cast<void>(quantity.read(node));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Dial::Dial(Source source, const std::string& path, const std::string& origin)
    : source_(std::move(source)), name_(path), origin_(origin + " " + path) {
  const DocumentNode mark = plain_scalar("1", origin_);
  path_ = parse_path(path, mark.where);
  if (path_.front() == "seed" || path_.front() == "expect") {
    throw mark.error("this is no setting of the system, its load or its faults");
  }
  const Json schema = cli::scenario_schema();
  std::vector<std::string> types;
  bool is_known = false;
  collect_types(schema, schema, path_, types, is_known);
  std::vector<Quantity> quantities;
  for (const std::string& type : types) {
    if (const std::optional<Quantity> quantity = Quantity::of_type(type)) {
      quantities.push_back(*quantity);
    }
  }
  if (quantities.empty() && is_known) {
    throw mark.error("this key takes no number, time, size or rate; `sweep --vary` tries values of any kind");
  }
  const Shown shown = shown_values(source_);
  source_.set(path_, mark);
  if (quantities.empty()) {
    // Reading names the nearest key.
    read_scenario(source_);
    throw mark.error("there is no such key; `brokersim show` lists the paths");
  }
  quantity_ = quantities.front();
  std::vector<Place> places;
  find_marks(source_.document(), mark.where, {}, places);
  for (Place& place : places) {
    const DocumentNode written = parse_json(shown_at(shown, place.by_name).dump(), origin_, false);
    // Where a key takes several kinds of number, the scenario's value chooses.
    const auto fitting =
        std::ranges::find_if(quantities, [&](const Quantity& each) { return can_read(each, written); });
    quantity_ = settings_.empty() && fitting != quantities.end() ? *fitting : quantity_;
    take(settings_.emplace_back(Setting{std::move(place.by_index)}), written);
  }
}

void Dial::take(Setting& setting, const DocumentNode& written) const {
  if (written.kind != DocumentNode::Kind::map) {
    // A word such as `forever` is no value to start from.
    setting.value = can_read(quantity_, written) ? std::optional(quantity_.read(written)) : std::nullopt;
    return;
  }
  const DocumentNode& shape = written.items.front();
  setting.shape = shape.key;
  if (shape.key == "poisson") {
    setting.value = quantity_.read(shape);
  } else if (is_distribution(written)) {
    const bool is_time = std::string_view(quantity_.name()) == "time";
    const Distribution random = (is_time ? formats::random_time() : formats::random_size()).parse(written);
    const double unit = is_time ? second : 1;
    const double center = static_cast<double>(random.center) / unit;
    setting.parameters = {center, shape.key == "lognormal" ? random.spread : random.spread / unit};
    setting.value = shape.key == "uniform" ? (center + setting.parameters[1]) / 2 : center;
  } else {
    throw written.error(fmt::format("a rate with `{}` is not one number; name a part of it, such as {}", shape.key,
                                    "rate.burst.size or rate.ramp.to, or give a plain rate with --set"));
  }
}

std::string Dial::text_for(const Setting& setting, double value) const {
  std::string text = quantity_.text_of(value);
  if (setting.shape.empty() || setting.value.value_or(0) == 0) {
    return text;
  }
  if (setting.shape == "poisson" || setting.shape == "exponential") {
    return fmt::format("{{{}: {}}}", setting.shape, text);
  }
  const auto scaled = [&](std::size_t index) {
    return quantity_.text_of(setting.parameters[index] * value / setting.value.value_or(1));
  };
  return fmt::format("{{{}: [{}, {}]}}", setting.shape, scaled(0),
                     setting.shape == "lognormal" ? fmt::to_string(setting.parameters[1]) : scaled(1));
}

std::vector<double> Dial::values() const {
  std::vector<double> values;
  for (const Setting& setting : settings_) {
    if (setting.value) {
      values.push_back(*setting.value);
    }
  }
  return values;
}

std::string Dial::shape() const {
  const auto shaped = std::ranges::find_if(settings_, [](const Setting& each) { return !each.shape.empty(); });
  return shaped != settings_.end() ? shaped->shape : "";
}

Source Dial::at(double value) const {
  Source source = source_;
  for (const Setting& setting : settings_) {
    source.set(setting.path, parse_value(text_for(setting, value), origin_));
  }
  return source;
}

}  // namespace brokersim::limit
