#pragma once

#include <amqp.h>

#include <string_view>

#include "core/amqp/error.hpp"
#include "core/amqp/value.hpp"
#include "core/support/pinned.hpp"

/// Field tables, between rabbitmq-c's form and the broker's.
namespace brokersim::wire {

inline constexpr std::size_t deepest_table = 64;

/// The memory of what rabbitmq-c decodes and encodes. It is valid until the next `recycle`.
class Pool : Pinned {
 public:
  Pool() { init_amqp_pool(&pool_, std::size_t{1} << 16U); }
  ~Pool() { empty_amqp_pool(&pool_); }

  amqp_pool_t* get() { return &pool_; }
  void recycle() { recycle_amqp_pool(&pool_); }
  template <typename T>
  T* allocate(std::size_t count) {
    return static_cast<T*>(amqp_pool_alloc(&pool_, count * sizeof(T)));
  }

 private:
  amqp_pool_t pool_{};
};

inline std::string_view text_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }
inline amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }

/// Reads a big-endian number from the start of the bytes, which must be enough.
inline std::uint64_t number_in(std::string_view bytes, std::size_t size) {
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < size; ++index) {
    number = (number << 8U) | static_cast<unsigned char>(bytes[index]);
  }
  return number;
}

/// What keeps fields from being read. RabbitMQ answers each in its own way.
enum class Flaw : std::uint8_t { none, wrong_length, bad_table, too_deep, bad_text };

/// The layout has a letter for each field: a digit for so many bytes, `s` for a short string, `u` for one that must be
/// UTF-8, `S` for a long string, and `F` for a table. rabbitmq-c ignores spare bytes, and recurses without a limit.
Flaw flaw_in(std::string_view bytes, std::string_view layout);

inline core::AmqpError too_deep() {
  return {core::ReplyCode::frame_error, "tables are nested more than " + std::to_string(deepest_table) + " deep"};
}

/// The bytes as RabbitMQ's errors quote them.
std::string erlang_binary(std::string_view bytes);

/// The broker compares values, so all widths of a number are alike here, and so are text and bytes.
core::Table table_of(const amqp_table_t& table);
/// The result points into `table`. An integer with the key `time` is a timestamp, as in x-death.
amqp_table_t encodable(const core::Table& table, Pool& pool);

}  // namespace brokersim::wire
