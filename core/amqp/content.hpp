#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/amqp/message.hpp"
#include "core/amqp/value.hpp"
#include "core/routing/route.hpp"
#include "core/support/time.hpp"

namespace brokersim::core {

enum class DeathReason : std::uint8_t { rejected, expired, maxlen, delivery_limit };

const char* name_of(DeathReason reason);

/// Where a queue sends its dead letters.
struct DeadLetterAddress {
  std::string exchange;
  std::optional<std::string> routing_key;

  bool operator==(const DeadLetterAddress&) const = default;
};

/// The address, properties and history of a message. It never changes, so any number of messages share one.
/// It belongs to one virtual host, owns the contents that derive from it, and must outlive its messages.
class Content {
 public:
  /// `properties` has the names of AMQP's basic properties, with `headers` as a table.
  Content(std::string exchange, std::string routing_key, Table properties, std::string body = {});
  ~Content();
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;

  [[nodiscard]] const std::string& exchange() const { return exchange_; }
  /// The routing key, then those of the CC and BCC headers.
  [[nodiscard]] const std::vector<std::string>& routing_keys() const { return routing_keys_; }
  [[nodiscard]] const std::string& body() const { return published_->body; }
  [[nodiscard]] bool persistent() const { return persistent_; }
  [[nodiscard]] std::uint8_t priority() const { return priority_; }
  [[nodiscard]] std::uint8_t priority_or(std::uint8_t otherwise) const { return has_priority_ ? priority_ : otherwise; }
  /// On the wire, as it was published.
  [[nodiscard]] std::uint32_t properties_size() const { return properties_size_; }
  /// `never` without an expiration.
  [[nodiscard]] Time ttl() const { return ttl_; }
  /// Failed deliveries that queues counted before they dead-lettered it.
  [[nodiscard]] std::uint32_t earlier_failures() const { return earlier_failures_; }
  [[nodiscard]] bool is_dead_letter() const { return !deaths_.empty(); }
  /// Why the broker refuses to publish it; empty if it does not.
  [[nodiscard]] const std::string& defect() const { return defect_; }

  /// A header as exchanges see it.
  [[nodiscard]] const Value* routing_header(std::string_view key) const;
  [[nodiscard]] const Value* property(std::string_view key) const { return find(published_->properties, key); }
  /// The properties as a consumer sees them, with the headers that the broker adds.
  [[nodiscard]] Table delivered_properties(std::uint32_t delivery_count, std::uint32_t acquired_count = 0) const;

  [[nodiscard]] std::int64_t rejections_in(const std::string& queue) const;
  /// Whether it died in `queue` before, with no rejection since.
  [[nodiscard]] bool would_cycle_into(const std::string& queue) const;

  /// With `continues_header`, its history goes on from the x-death header that it was published with.
  [[nodiscard]] const Content& dead_lettered(const std::string& queue, DeathReason reason,
                                             const DeadLetterAddress& address, std::uint32_t failures,
                                             bool continues_header = false) const;
  /// What a delayed-message exchange publishes when the delay is over.
  [[nodiscard]] const Content& after_delay() const;

  [[nodiscard]] Route& cached_route() const { return route_; }
  /// The host's note on it, which is 0 until the host sets it. The broker never reads it.
  [[nodiscard]] std::uint32_t label() const { return label_; }
  void set_label(std::uint32_t label) const { label_ = label; }

 private:
  struct Published {
    Table properties;
    Table headers;
    std::vector<std::string> blind_keys;
    std::string body;
  };

  struct Death {
    std::string queue;
    DeathReason reason;
    std::int64_t count;
    std::string exchange;
    std::vector<std::string> routing_keys;
    Time ttl;
  };

  Content() = default;
  Content& derive() const;
  void read_copy_header(const Table& headers, const char* name);
  void read_expiration(const Table& properties);
  void read_published_deaths();
  void record_death(const std::string& queue, DeathReason reason);

  Time ttl_ = never;
  bool persistent_ = false;
  bool has_priority_ = false;
  std::uint8_t priority_ = 0;
  std::uint32_t properties_size_ = 0;
  std::uint32_t earlier_failures_ = 0;
  mutable std::uint32_t label_ = 0;
  mutable Route route_;
  std::string defect_;
  std::string exchange_;
  std::vector<std::string> routing_keys_;
  std::shared_ptr<const Published> published_;
  /// The latest first.
  std::vector<Death> deaths_;
  /// Headers that the broker sets. They hide the publisher's.
  Table annotations_;
  /// Set if a dead-lettering made this content.
  std::optional<DeadLetterAddress> sent_to_;
  mutable std::vector<std::unique_ptr<Content>> derived_;
};

/// What it counts for against max-length-bytes.
inline std::uint64_t weight_of(const Message& message, bool with_properties) {
  return std::uint64_t{message.size} + (with_properties ? message.content->properties_size() : 0);
}

/// How long a delayed-message exchange holds it; 0 if it routes it at once.
Time requested_delay(const Content& content);

}  // namespace brokersim::core
