#include "sim/scenario/schema_types.hpp"

#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "sim/scenario/presets/library.hpp"

// A keyword applies only to values of its own JSON type, so one schema can hold several forms. Editors then name the
// mistake, which they do not for `anyOf`.
namespace brokersim::cli {
namespace {

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

/// YAML parsers disagree on whether `1_000` and `1e6` are numbers, so a number may also be text.
Json quantity(const Json& types, const std::string& unit, const char* examples) {
  return {{"type", types},
          {"pattern", R"(^[+-]?[0-9._]+([eE][+-]?[0-9]+)?\s*)" + unit + "$"},
          {"patternErrorMessage", std::string("Expected ") + examples + "."}};
}

Json all_of_these(const Json& properties) {
  Json schema{{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  for (const auto& property : properties.items()) {
    schema["required"].push_back(property.key());
  }
  return schema;
}

/// Accepts the plain value, or a mapping with one key of `shapes`.
Json or_one_shape(Json plain, const Json& shapes) {
  plain["type"].push_back("object");
  plain.update({{"properties", shapes}, {"additionalProperties", false}, {"minProperties", 1}, {"maxProperties", 1}});
  return plain;
}

/// Accepts the parameters by name, or as a list in this order.
Json parameters(const Json& properties) {
  Json schema = all_of_these(properties);
  schema.update(
      {{"type", Json::array({"object", "array"})}, {"minItems", properties.size()}, {"maxItems", properties.size()}});
  for (const Json& property : properties) {
    schema["items"].push_back(property);
  }
  return schema;
}

Json or_distribution(const Json& plain, const Json& unit) {
  return or_one_shape(plain, {{"exponential", {{"anyOf", Json::array({unit, parameters({{"mean", unit}})})}}},
                              {"uniform", parameters({{"min", unit}, {"max", unit}})},
                              {"normal", parameters({{"mean", unit}, {"stddev", unit}})},
                              {"lognormal", parameters({{"median", unit}, {"sigma", reference("number")}})}});
}

Json or_arrivals(const Json& pace) {
  const Json pace_or_rest{{"anyOf", Json::array({reference("steady_rate"), {{"enum", Json::array({0, "0"})}}})}};
  return or_one_shape(
      pace, {{"poisson", reference("steady_rate")},
             {"burst", all_of_these({{"size", reference("integer")}, {"every", reference("random_time")}})},
             {"ramp", all_of_these({{"from", pace_or_rest}, {"to", pace_or_rest}, {"over", reference("time")}})},
             {"at", {{"type", Json::array({"array", "null"})}, {"items", reference("time")}}},
             {"file", reference("text")}});
}

Json or_word(const std::string& name, const char* word) {
  return {{"anyOf", Json::array({reference(name), {{"const", word}}})}};
}

}  // namespace

Json type_definitions() {
  const Json numeric = Json::array({"string", "number"});
  Json time = quantity(numeric, "[^0-9 .,_/%+-]+|^[+-]?[0._]+", "a time with a unit, such as 250ms");
  time["if"] = {{"type", "number"}};
  time["then"] = {{"const", 0}, {"errorMessage", "A time needs a unit, such as ms or s."}};
  const Json size = quantity(numeric, "[A-Za-z]*", "a size such as 100 or 1KiB");
  const Json rate = quantity(Json::array({"string"}), "([A-Za-z ]*/|[Pp][Ee][Rr])[^0-9]+", "a rate such as 2000/s");
  Json fraction = quantity(numeric, "%?", "a fraction such as 0.01 or 1%");
  fraction.update({{"minimum", 0}, {"maximum", 1}});
  return {{"text", {{"type", Json::array({"string", "number", "boolean"})}}},
          {"names",
           {{"type", Json::array({"string", "number", "boolean", "array", "null"})}, {"items", reference("text")}}},
          // Old exports write an empty table as [].
          {"mapping", {{"type", Json::array({"object", "array", "null"})}, {"maxItems", 0}}},
          {"boolean",
           {{"type", Json::array({"boolean", "string"})},
            {"pattern", "^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|[Yy][Ee][Ss]|[Nn][Oo]|[Oo][Nn]|[Oo][Ff][Ff])$"},
            {"patternErrorMessage", "Expected true or false."}}},
          {"off",
           {{"anyOf", Json::array({{{"enum", Json::array({"none", false, nullptr})}},
                                   {{"type", "string"},
                                    {"pattern", "^([Nn][Oo]([Nn][Ee])?|[Oo][Ff][Ff]|[Ff][Aa][Ll][Ss][Ee])$"}}})}}},
          {"integer", quantity(Json::array({"string", "integer"}), "", "a whole number")},
          {"number", quantity(numeric, "", "a number")},
          {"fraction", fraction},
          {"bandwidth", quantity("string", "[A-Za-z /]+", "a bandwidth such as 100MB/s or 1Gbit/s")},
          {"time", time},
          {"random_time", or_distribution(time, reference("time"))},
          {"size", size},
          {"random_size", or_distribution(size, reference("size"))},
          {"steady_rate", rate},
          {"rate", or_arrivals(rate)}};
}

Json schema_of_type(const std::string& type) {
  static const Json defined = type_definitions();
  static const std::map<std::string, Json> others{
      {"file", reference("text")},
      {"regular expression", reference("text")},
      {"name or list", reference("names")},
      {"text or list", reference("names")},
      {"list of texts", reference("names")},
      {"list of queues", reference("names")},
      {"list of classes", {{"type", Json::array({"array", "null"})}, {"items", reference("text")}}},
      {"preset", {{"enum", presets::names()}}},
      {"integer or unlimited", or_word("integer", "unlimited")},
      {"boolean or classic_before_4", or_word("boolean", "classic_before_4")},
      {"random time", reference("random_time")},
      {"random size", reference("random_size")},
      {"random time or forever", or_word("random_time", "forever")}};
  if (defined.contains(type)) {
    return reference(type);
  }
  if (const auto other = others.find(type); other != others.end()) {
    return other->second;
  }
  throw std::logic_error("the JSON Schema has no form for the type '" + type + "'");
}

}  // namespace brokersim::cli
