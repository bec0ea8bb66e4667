#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string_view>

#include "sim/formats/output/json.hpp"

/// For objects that are large, or made often. The library's own ways search for each new key, make an array of each
/// pair in braces, and copy all values, however deep, whenever an object grows. Here the caller keeps the keys
/// distinct.
namespace brokersim {

struct Field {
  std::string_view key;
  /// So that it can be moved out of a list in braces.
  mutable Json value;
};

Json object_of(std::initializer_list<Field> fields);
void append(Json& object, std::initializer_list<Field> fields);
void append(Json& object, std::string_view key, Json value);

}  // namespace brokersim
