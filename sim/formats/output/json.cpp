#include "sim/formats/output/json.hpp"

#include "sim/formats/input/safe_text.hpp"
#include "sim/formats/output/json_object.hpp"

namespace brokersim {
namespace {

struct Converter {
  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const auto& scalar) const { return scalar; }

  Json operator()(const core::List& list) const {
    Json array = Json::array();
    for (const core::Value& item : list) {
      array.push_back(json_of(item));
    }
    return array;
  }

  Json operator()(const core::Table& table) const {
    Json object = Json::object();
    for (const auto& [key, item] : table) {
      append(object, key, json_of(item));
    }
    return object;
  }
};

}  // namespace

Json json_of(const core::Value& value) { return std::visit(Converter{}, value.data); }

Json with_escaped_text(const Json& json) {
  if (!json.is_structured()) {
    return json.is_string() ? Json(escaped(json.get_ref<const std::string&>())) : json;
  }
  Json copy = json.is_array() ? Json::array() : Json::object();
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_array()) {
      copy.push_back(with_escaped_text(*item));
    } else {
      append(copy, escaped(item.key()), with_escaped_text(*item));
    }
  }
  return copy;
}

std::string to_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace brokersim
