#include "sim/scenario/json_schema.hpp"

#include <nlohmann/json.hpp>

#include "core/queue/arguments.hpp"
#include "sim/scenario/policy_keys.hpp"
#include "sim/scenario/schema.hpp"
#include "sim/scenario/schema_types.hpp"
#include "sim/scenario/topology_keys.hpp"

namespace brokersim::cli {
namespace {

/// A class inherits the keys that it leaves out from its client, so nothing is required and nothing has a default.
Json as_overrides(Json properties) {
  for (Json& property : properties) {
    property.erase("default");
    property.erase("required");
    if (property.contains("properties")) {
      property["properties"] = as_overrides(property["properties"]);
    }
  }
  return properties;
}

Json schema_of_keys(const Keys& keys);

Json schema_of_item(const Key& list) {
  Json schema =
      schema_of_keys(list.children ? list.children() : Keys{{"name", "text", required, "A class of a publisher."}});
  if (list.overrides) {
    schema["properties"].update(as_overrides(schema_of_keys(list.overrides())["properties"]));
  }
  return schema;
}

Json schema_of_value(const Key& key) {
  if (key.type == "list") {
    return {{"type", Json::array({"array", "null"})}, {"items", schema_of_item(key)}};
  }
  if (!key.choices.empty()) {
    return {{"enum", key.choices}};
  }
  if (!key.children) {
    // In draft 7, `$ref` hides the keywords beside it.
    const Json schema = schema_of_type(key.type);
    return schema.contains("$ref") ? Json{{"allOf", Json::array({schema})}} : schema;
  }
  Json section = schema_of_keys(key.children());
  section["type"] = Json::array({"object", "null"});
  if (key.fallback == unset) {
    section.erase("type");
    const std::size_t short_form = key.type.find(" or mapping");
    section["anyOf"] =
        Json::array({{{"type", "object"}},
                     schema_of_type(short_form != std::string::npos ? key.type.substr(0, short_form) : "off")});
  }
  return section;
}

Json schema_of_keys(const Keys& keys) {
  Json schema{{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
  for (const Key& key : keys) {
    Json property{{"description", key.help.sentences()}};
    if (key.fallback == required) {
      schema["required"].push_back(key.name);
    } else if (key.fallback != unset && !key.children) {
      property["default"] = Json::accept(key.fallback) ? Json::parse(key.fallback) : Json(key.fallback);
    }
    property.update(schema_of_value(key));
    schema["properties"][std::string(key.name)] = property;
  }
  return schema;
}

Json only_these_names(const auto& names) {
  Json schema{{"additionalProperties", false}};
  for (const auto& name : names) {
    schema["properties"][std::string(name)] = Json::object();
  }
  return schema;
}

/// An entry that overrides an imported object may leave out that object's keys, and repeat its unknown type or
/// arguments. So those rules move to a part of the schema that applies only without `definitions`.
void add_topology_rules(Json& schema) {
  Json& policy = schema["properties"]["policies"]["items"];
  policy["properties"]["definition"].update(only_these_names(known_policy_keys()));
  schema["if"]["required"] = Json::array({"definitions"});
  Json& alone = schema["else"]["properties"];
  alone["exchanges"]["items"]["properties"]["type"] = {{"enum", exchange_types()}};
  alone["queues"]["items"]["properties"]["arguments"] = only_these_names(core::known_queue_arguments());
  alone["policies"]["items"]["required"] = policy["required"];
  policy["required"] = Json::array({"name"});
}

}  // namespace

Json scenario_schema() {
  Scenario example;
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "brokersim scenario"}};
  schema.update(schema_of_keys(keys_of(example)));
  add_topology_rules(schema);
  schema["definitions"] = type_definitions();
  return schema;
}

}  // namespace brokersim::cli
