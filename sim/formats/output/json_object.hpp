#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string_view>

#include "sim/formats/output/json.hpp"

/// A field for `object_of` and `append`, which build objects that are large or made often. The JSON library searches
/// for each new key, makes an array of each pair in braces, and copies all values, however deep, whenever an object
/// grows. Here the caller must keep the keys distinct.
namespace brokersim {

struct Field {
  std::string_view key;
  /// The value is mutable so that it can be moved out of an initializer list.
  mutable Json value;
};

Json object_of(std::initializer_list<Field> fields);
void append(Json& object, std::initializer_list<Field> fields);
void append(Json& object, std::string_view key, Json value);

}  // namespace brokersim
