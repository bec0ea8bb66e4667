#include "sim/jobs/wire/properties.hpp"

#include <amqp.h>
#include <amqp_framing.h>

#include <algorithm>
#include <array>

#include "core/amqp/wire_size.hpp"

namespace brokersim::wire {
namespace {

using Properties = amqp_basic_properties_t;

template <typename Type>
struct Property {
  const char* name;
  amqp_flags_t flag;
  Type Properties::*field;
};

constexpr std::array<Property<amqp_bytes_t>, 10> texts{{
    {"content_type", AMQP_BASIC_CONTENT_TYPE_FLAG, &Properties::content_type},
    {"content_encoding", AMQP_BASIC_CONTENT_ENCODING_FLAG, &Properties::content_encoding},
    {"correlation_id", AMQP_BASIC_CORRELATION_ID_FLAG, &Properties::correlation_id},
    {"reply_to", AMQP_BASIC_REPLY_TO_FLAG, &Properties::reply_to},
    {"expiration", AMQP_BASIC_EXPIRATION_FLAG, &Properties::expiration},
    {"message_id", AMQP_BASIC_MESSAGE_ID_FLAG, &Properties::message_id},
    {"type", AMQP_BASIC_TYPE_FLAG, &Properties::type},
    {"user_id", AMQP_BASIC_USER_ID_FLAG, &Properties::user_id},
    {"app_id", AMQP_BASIC_APP_ID_FLAG, &Properties::app_id},
    {"cluster_id", AMQP_BASIC_CLUSTER_ID_FLAG, &Properties::cluster_id},
}};
constexpr std::array<Property<std::uint8_t>, 2> octets{
    {{"delivery_mode", AMQP_BASIC_DELIVERY_MODE_FLAG, &Properties::delivery_mode},
     {"priority", AMQP_BASIC_PRIORITY_FLAG, &Properties::priority}}};

Flaw flaw_in_properties(std::string_view encoded) {
  constexpr std::string_view kinds = "ssF11ssss8ssss";
  const std::uint64_t flags = encoded.size() < 2 ? 0 : number_in(encoded, 2);
  std::string layout = "2";
  for (std::size_t index = 0; index < kinds.size(); ++index) {
    if ((flags & (0x8000U >> index)) != 0) {
      layout += kinds[index];
    }
  }
  return flaw_in(encoded, layout);
}

Properties* decoded(std::string_view encoded, Pool& pool) {
  pool.recycle();
  void* properties = nullptr;
  if (amqp_decode_properties(AMQP_BASIC_CLASS, pool.get(), bytes_of(encoded), &properties) != AMQP_STATUS_OK) {
    throw std::logic_error("sound properties cannot be decoded");
  }
  return static_cast<Properties*>(properties);
}

/// `size` is about what the properties take. Integers may take twice what `wire_size_of` reckons.
std::string encoded_form(Properties& properties, std::size_t size) {
  constexpr std::size_t slack = 512;
  std::string bytes(2 * size + slack, 0);
  const int written = amqp_encode_properties(AMQP_BASIC_CLASS, &properties, bytes_of(bytes));
  if (written < 0) {
    throw std::logic_error("a message's properties cannot be encoded");
  }
  bytes.resize(static_cast<std::size_t>(written));
  return bytes;
}

}  // namespace

core::Table decode_properties(std::string& encoded, Pool& pool) {
  if (const Flaw flaw = flaw_in_properties(encoded); flaw != Flaw::none) {
    throw flaw == Flaw::too_deep ? too_deep()
                                 : core::AmqpError(core::ReplyCode::internal_error, "cannot decode the properties");
  }
  encoded[1] = static_cast<char>(static_cast<unsigned char>(encoded[1]) & 0xFCU);
  const Properties* it = decoded(encoded, pool);
  core::Table properties;
  for (const auto& [name, flag, field] : texts) {
    if ((it->_flags & flag) != 0) {
      properties[name] = {std::string(text_of(it->*field))};
    }
  }
  for (const auto& [name, flag, field] : octets) {
    if ((it->_flags & flag) != 0) {
      properties[name] = {std::int64_t{it->*field}};
    }
  }
  if ((it->_flags & AMQP_BASIC_TIMESTAMP_FLAG) != 0) {
    properties["timestamp"] = {static_cast<std::int64_t>(it->timestamp)};
  }
  if ((it->_flags & AMQP_BASIC_HEADERS_FLAG) != 0) {
    properties["headers"] = {table_of(it->headers)};
  }
  return properties;
}

std::string encode_properties(const core::Table& properties, Pool& pool) {
  constexpr std::size_t longest_text = 255;
  pool.recycle();
  Properties it{};
  for (const auto& [name, flag, field] : texts) {
    if (const core::Value* value = core::find(properties, name);
        value != nullptr && value->as<std::string>() != nullptr) {
      it._flags |= flag;
      it.*field = bytes_of(std::string_view(*value->as<std::string>()).substr(0, longest_text));
    }
  }
  for (const auto& [name, flag, field] : octets) {
    if (const auto number = core::find_as<std::int64_t>(properties, name)) {
      it._flags |= flag;
      it.*field = static_cast<std::uint8_t>(*number);
    }
  }
  if (const auto time = core::find_as<std::int64_t>(properties, "timestamp")) {
    it._flags |= AMQP_BASIC_TIMESTAMP_FLAG;
    it.timestamp = static_cast<std::uint64_t>(*time);
  }
  if (const core::Value* headers = core::find(properties, "headers")) {
    it._flags |= AMQP_BASIC_HEADERS_FLAG;
    it.headers = encodable(*headers->as<core::Table>(), pool);
  }
  return encoded_form(it, core::wire_size_of(properties));
}

std::string with_text(std::string_view encoded, std::string_view name, std::string_view text, Pool& pool) {
  Properties& it = *decoded(encoded, pool);
  it.*std::find_if(texts.begin(), texts.end(), [&](const auto& each) { return each.name == name; })->field =
      bytes_of(text);
  return encoded_form(it, encoded.size());
}

std::string as_delivered(const core::Content& content, const core::Table& broker_headers, Pool& pool) {
  Properties& it = *decoded(content.encoded_properties(), pool);
  const amqp_table_t added = encodable(broker_headers, pool);
  const int published = (it._flags & AMQP_BASIC_HEADERS_FLAG) != 0 ? it.headers.num_entries : 0;
  amqp_table_t headers{0,
                       pool.allocate<amqp_table_entry_t>(broker_headers.size() + static_cast<std::size_t>(published))};
  for (int index = 0; index < published; ++index) {
    if (const std::string_view key = text_of(it.headers.entries[index].key);
        key != "BCC" && !broker_headers.contains(key)) {
      headers.entries[headers.num_entries++] = it.headers.entries[index];
    }
  }
  std::copy_n(added.entries, added.num_entries, headers.entries + headers.num_entries);
  headers.num_entries += added.num_entries;
  it.headers = headers;
  it._flags |= AMQP_BASIC_HEADERS_FLAG;
  if (content.ttl() == never) {
    it._flags &= ~static_cast<amqp_flags_t>(AMQP_BASIC_EXPIRATION_FLAG);
  }
  return encoded_form(it, content.encoded_properties().size() + core::wire_size_of({{"headers", {broker_headers}}}));
}

}  // namespace brokersim::wire
