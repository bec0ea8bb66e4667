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

/// Who published a message, and its properties as they were on the wire. Only a real client's messages have those.
struct Origin {
  std::string_view user = "guest";
  std::string encoded_properties{};
};

/// The address, properties and history of a message. A Content never changes, so any number of messages can share one.
/// It belongs to one virtual host, owns the contents that derive from it, and must outlive its messages.
class Content {
 public:
  /// `properties` has the names of AMQP's basic properties, with `headers` as a table.
  Content(std::string exchange, std::string routing_key, Table properties, std::string body = {}, Origin origin = {});
  ~Content();
  Content(const Content&) = delete;
  Content& operator=(const Content&) = delete;

  [[nodiscard]] const std::string& exchange() const { return exchange_; }
  /// The routing key, followed by the keys in the CC and BCC headers.
  [[nodiscard]] const std::vector<std::string>& routing_keys() const { return routing_keys_; }
  [[nodiscard]] const std::string& body() const { return published_->body; }
  [[nodiscard]] const std::string& encoded_properties() const { return published_->encoded_properties; }
  /// Whether the broker has neither added a header nor removed one.
  [[nodiscard]] bool is_as_published() const { return annotations_.empty() && !published_->had_blind_copies; }
  [[nodiscard]] bool persistent() const { return persistent_; }
  [[nodiscard]] std::uint8_t priority() const { return priority_; }
  [[nodiscard]] std::uint8_t priority_or(std::uint8_t otherwise) const { return has_priority_ ? priority_ : otherwise; }
  /// The bytes that the published properties take on the wire.
  [[nodiscard]] std::uint32_t properties_size() const { return properties_size_; }
  /// The TTL is `never` if the message has no expiration.
  [[nodiscard]] Time ttl() const { return ttl_; }
  /// The failed deliveries that earlier queues counted before they dead-lettered the message.
  [[nodiscard]] std::uint32_t earlier_failures() const { return earlier_failures_; }
  [[nodiscard]] bool is_dead_letter() const { return !deaths_.empty(); }
  /// Why the broker refuses to publish the message; empty if the message is valid.
  [[nodiscard]] const std::string& defect() const { return defect_; }

  /// Returns a header as exchanges see it: the broker's own headers hide the publisher's.
  [[nodiscard]] const Value* routing_header(std::string_view key) const;
  [[nodiscard]] const Value* property(std::string_view key) const { return find(published_->properties, key); }
  /// The properties as a consumer sees them, with the headers that the broker adds.
  [[nodiscard]] Table delivered_properties(std::uint32_t delivery_count, std::uint32_t acquired_count = 0) const;
  /// Only the headers that the broker adds. With the Unix time of the broker's start, each death has its `time`.
  [[nodiscard]] Table broker_headers(std::uint32_t delivery_count, std::uint32_t acquired_count,
                                     std::optional<std::int64_t> started_at = {}) const;

  [[nodiscard, gnu::noinline]] std::int64_t rejections_in(const std::string& queue) const;
  /// Whether the message was dead-lettered from `queue` before, with no rejection since.
  [[nodiscard]] bool would_cycle_into(const std::string& queue) const;

  /// With `continues_header`, the dead letter's history continues the x-death header that the publisher sent.
  [[nodiscard]] const Content& dead_lettered(const std::string& queue, DeathReason reason,
                                             const DeadLetterAddress& address, std::uint32_t failures,
                                             bool continues_header = false, Time now = 0) const;
  /// What a delayed-message exchange publishes when the delay is over.
  [[nodiscard]] const Content& after_delay() const;

  [[nodiscard]] Route& cached_route() const { return route_; }
  /// A number that the host may attach to the content, 0 until then. The broker never reads it.
  [[nodiscard]] std::uint32_t label() const { return label_; }
  void set_label(std::uint32_t label) const { label_ = label; }

 private:
  struct Published {
    Table properties;
    Table headers;
    std::vector<std::string> blind_keys;
    std::string body;
    std::string encoded_properties;
    bool had_blind_copies;
  };

  struct Death {
    std::string queue;
    DeathReason reason;
    std::int64_t count;
    std::string exchange;
    std::vector<std::string> routing_keys;
    Time ttl;
    /// A content that many messages share has the time of the first.
    Time first_at = 0;
  };

  Content() = default;
  Content& derive() const;
  void read_copy_header(const Table& headers, const char* name);
  void read_expiration(const Table& properties);
  void read_published_deaths();
  void record_death(const std::string& queue, DeathReason reason, Time now);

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
  /// The latest death comes first.
  std::vector<Death> deaths_;
  /// Headers that the broker sets. They hide the publisher's.
  Table annotations_;
  /// Set if a dead-lettering made this content.
  std::optional<DeadLetterAddress> sent_to_;
  mutable std::vector<std::unique_ptr<Content>> derived_;
};

/// The bytes that a message counts for against max-length-bytes.
inline std::uint64_t weight_of(const Message& message, bool with_properties) {
  return std::uint64_t{message.size} + (with_properties ? message.content->properties_size() : 0);
}

/// How long a delayed-message exchange holds the message; 0 if the message is routed at once.
Time requested_delay(const Content& content);

}  // namespace brokersim::core
