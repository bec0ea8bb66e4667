#include "sim/formats/output/json_object.hpp"

namespace brokersim {

Json object_of(std::initializer_list<Field> fields) {
  Json object(Json::value_t::object);
  append(object, fields);
  return object;
}

void append(Json& object, std::initializer_list<Field> fields) {
  auto& members = object.get_ref<Json::object_t&>();
  if (members.size() + fields.size() > members.capacity()) {
    Json::object_t larger;
    larger.reserve(2 * members.size() + fields.size());
    for (auto& [key, value] : members) {
      larger.emplace_back(key, std::move(value));
    }
    members.swap(larger);
  }
  for (const Field& field : fields) {
    members.emplace_back(field.key, std::move(field.value));
  }
}

void append(Json& object, std::string_view key, Json value) { append(object, {Field{key, std::move(value)}}); }

}  // namespace brokersim
