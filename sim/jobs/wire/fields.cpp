#include "sim/jobs/wire/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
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

Flaw flaw_in_table(std::string_view bytes, bool has_keys, std::size_t depth);

Flaw skip_value(std::string_view& bytes, std::size_t depth) {
  const auto bad_unless = [](bool is_sound) { return is_sound ? Flaw::none : Flaw::bad_table; };
  // Erlang has no infinity and no NaN. Their exponents are all ones.
  const auto is_finite = [&](std::uint64_t exponent) {
    return bytes.size() >= 2 && (number_in(bytes, 2) & exponent) != exponent;
  };
  const char kind = bytes.empty() ? '?' : bytes.front();
  skip(bytes, 1);
  switch (kind) {
    case 'V': return Flaw::none;
    case 't':
    case 'b':
    case 'B': return bad_unless(skip(bytes, 1));
    case 's':
    case 'u': return bad_unless(skip(bytes, 2));
    case 'I':
    case 'i': return bad_unless(skip(bytes, 4));
    case 'f': return bad_unless(is_finite(0x7F80) && skip(bytes, 4));
    case 'D': return bad_unless(skip(bytes, 5));
    case 'l':
    case 'L':
    case 'T': return bad_unless(skip(bytes, 8));
    case 'd': return bad_unless(is_finite(0x7FF0) && skip(bytes, 8));
    case 'S':
    case 'x': return bad_unless(take_sized(bytes).has_value());
    case 'A':
    case 'F': {
      const std::optional<std::string_view> inner = take_sized(bytes);
      return inner ? flaw_in_table(*inner, kind == 'F', depth + 1) : Flaw::bad_table;
    }
    default: return Flaw::bad_table;
  }
}

Flaw flaw_in_table(std::string_view bytes, bool has_keys, std::size_t depth) {
  Flaw flaw = depth > deepest_table ? Flaw::too_deep : Flaw::none;
  while (flaw == Flaw::none && !bytes.empty()) {
    flaw = has_keys && !skip(bytes, 1 + number_in(bytes, 1)) ? Flaw::bad_table : skip_value(bytes, depth);
  }
  return flaw;
}

// RabbitMQ lets surrogates pass.
bool is_utf8(std::string_view text) {
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x1'0000};
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const auto size = static_cast<std::size_t>(std::countl_one(first));
    if (size == 1 || size > 4 || size > text.size()) {
      return false;
    }
    std::uint32_t point = first & (0x7FU >> size);
    for (std::size_t index = 1; index < size; ++index) {
      const auto next = static_cast<unsigned char>(text[index]);
      if (next >> 6U != 2) {
        return false;
      }
      point = (point << 6U) | (next & 0x3FU);
    }
    if (point < least[size] || point > 0x10'FFFF) {
      return false;
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return true;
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
    case AMQP_FIELD_KIND_F32: return {double{value.f32}};
    case AMQP_FIELD_KIND_F64: return {value.f64};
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

Flaw flaw_in(std::string_view bytes, std::string_view layout) {
  Flaw flaw = Flaw::none;
  for (const char kind : layout) {
    if (kind == 'S' || kind == 'F') {
      const std::optional<std::string_view> inner = take_sized(bytes);
      if (!inner) {
        return Flaw::wrong_length;
      }
      flaw = flaw == Flaw::none && kind == 'F' ? flaw_in_table(*inner, true, 1) : flaw;
      continue;
    }
    const bool is_text = kind == 's' || kind == 'u';
    const std::string_view field = bytes;
    if (bytes.empty() || !skip(bytes, is_text ? 1 + number_in(bytes, 1) : static_cast<std::size_t>(kind - '0'))) {
      return Flaw::wrong_length;
    }
    if (flaw == Flaw::none && kind == 'u' && !is_utf8(field.substr(1, number_in(field, 1)))) {
      flaw = Flaw::bad_text;
    }
  }
  return bytes.empty() ? flaw : Flaw::wrong_length;
}

std::string erlang_binary(std::string_view bytes) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; };
  if (!bytes.empty() && std::all_of(bytes.begin(), bytes.end(), is_plain)) {
    return fmt::format("<<\"{}\">>", bytes);
  }
  std::string numbers;
  for (const char byte : bytes) {
    numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", static_cast<unsigned char>(byte));
  }
  return "<<" + numbers + ">>";
}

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
