#include "sim/jobs/wire/fields.hpp"

#include <cmath>

namespace brokersim::wire {
namespace {

constexpr std::size_t length_bytes = 4;

/// Splits off what a length of four bytes announces.
std::optional<std::string_view> take_sized(std::string_view& bytes) {
  if (bytes.size() < length_bytes || bytes.size() - length_bytes < number_in(bytes, length_bytes)) {
    return std::nullopt;
  }
  const std::string_view inner = bytes.substr(length_bytes, number_in(bytes, length_bytes));
  bytes.remove_prefix(length_bytes + inner.size());
  return inner;
}

bool skip(std::string_view& bytes, std::size_t count) {
  const bool has_them = bytes.size() >= count;
  bytes.remove_prefix(has_them ? count : 0);
  return has_them;
}

bool skip_fields(std::string_view& outer, bool have_keys, std::size_t depth);

bool skip_value(std::string_view& bytes, std::size_t depth) {
  const char kind = bytes.empty() ? '?' : bytes.front();
  skip(bytes, 1);
  switch (kind) {
    case 'V': return true;
    case 't':
    case 'b':
    case 'B': return skip(bytes, 1);
    case 's':
    case 'u': return skip(bytes, 2);
    case 'I':
    case 'i':
    case 'f': return skip(bytes, 4);
    case 'D': return skip(bytes, 5);
    case 'l':
    case 'L':
    case 'd':
    case 'T': return skip(bytes, 8);
    case 'S':
    case 'x': return take_sized(bytes).has_value();
    case 'A':
    case 'F': return skip_fields(bytes, kind == 'F', depth + 1);
    default: return false;
  }
}

bool skip_fields(std::string_view& outer, bool have_keys, std::size_t depth) {
  const std::optional<std::string_view> inner = take_sized(outer);
  if (!inner || depth > deepest_table) {
    return false;
  }
  for (std::string_view bytes = *inner; !bytes.empty();) {
    if ((have_keys && !skip(bytes, 1 + number_in(bytes, 1))) || !skip_value(bytes, depth)) {
      return false;
    }
  }
  return true;
}

// A NaN would break the order of bindings.
core::Value real_value(double number) {
  return std::isnan(number) ? core::Value{std::string("NaN")} : core::Value{number};
}

core::Value value_of(const amqp_field_value_t& field) {
  const auto integer = [](auto number) { return core::Value{static_cast<std::int64_t>(number)}; };
  const auto& value = field.value;
  switch (field.kind) {
    case AMQP_FIELD_KIND_BOOLEAN: return {value.boolean != 0};
    case AMQP_FIELD_KIND_I8: return integer(value.i8);
    case AMQP_FIELD_KIND_U8: return integer(value.u8);
    case AMQP_FIELD_KIND_I16: return integer(value.i16);
    case AMQP_FIELD_KIND_U16: return integer(value.u16);
    case AMQP_FIELD_KIND_I32: return integer(value.i32);
    case AMQP_FIELD_KIND_U32: return integer(value.u32);
    case AMQP_FIELD_KIND_I64: return integer(value.i64);
    case AMQP_FIELD_KIND_U64:
    case AMQP_FIELD_KIND_TIMESTAMP: return integer(value.u64);
    case AMQP_FIELD_KIND_F32: return real_value(value.f32);
    case AMQP_FIELD_KIND_F64: return real_value(value.f64);
    case AMQP_FIELD_KIND_DECIMAL: return {value.decimal.value / std::pow(10.0, value.decimal.decimals)};
    case AMQP_FIELD_KIND_UTF8:
    case AMQP_FIELD_KIND_BYTES: return {std::string(text_of(value.bytes))};
    case AMQP_FIELD_KIND_TABLE: return {table_of(value.table)};
    case AMQP_FIELD_KIND_ARRAY: {
      core::List list;
      for (int index = 0; index < value.array.num_entries; ++index) {
        list.push_back(value_of(value.array.entries[index]));
      }
      return {std::move(list)};
    }
    default: return {};
  }
}

amqp_field_value_t encodable(const core::Value& value, Pool& pool) {
  if (const auto* flag = value.as<bool>()) {
    return {AMQP_FIELD_KIND_BOOLEAN, {.boolean = *flag ? 1 : 0}};
  }
  if (const auto* integer = value.as<std::int64_t>()) {
    return {AMQP_FIELD_KIND_I64, {.i64 = *integer}};
  }
  if (const auto* real = value.as<double>()) {
    return {AMQP_FIELD_KIND_F64, {.f64 = *real}};
  }
  if (const auto* text = value.as<std::string>()) {
    return {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of(*text)}};
  }
  if (const auto* table = value.as<core::Table>()) {
    return {AMQP_FIELD_KIND_TABLE, {.table = wire::encodable(*table, pool)}};
  }
  if (const auto* list = value.as<core::List>()) {
    amqp_array_t array{0, pool.allocate<amqp_field_value_t>(list->size())};
    for (const core::Value& item : *list) {
      array.entries[array.num_entries++] = encodable(item, pool);
    }
    return {AMQP_FIELD_KIND_ARRAY, {.array = array}};
  }
  return {AMQP_FIELD_KIND_VOID, {}};
}

}  // namespace

bool begins_with_table(std::string_view bytes) { return skip_fields(bytes, true, 1); }

core::Table table_of(const amqp_table_t& table) {
  core::Table fields;
  for (int index = 0; index < table.num_entries; ++index) {
    fields.emplace(text_of(table.entries[index].key), value_of(table.entries[index].value));
  }
  return fields;
}

amqp_table_t encodable(const core::Table& table, Pool& pool) {
  constexpr std::size_t longest_key = 255;
  amqp_table_t fields{0, pool.allocate<amqp_table_entry_t>(table.size())};
  for (const auto& [key, value] : table) {
    amqp_table_entry_t& entry = fields.entries[fields.num_entries++];
    entry = {bytes_of(std::string_view(key).substr(0, longest_key)), encodable(value, pool)};
    if (key == "time" && entry.value.kind == AMQP_FIELD_KIND_I64) {
      entry.value.kind = AMQP_FIELD_KIND_TIMESTAMP;
    }
  }
  return fields;
}

}  // namespace brokersim::wire
