#include "core/amqp/content.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/amqp/wire_size.hpp"
#include "core/support/user_error.hpp"

namespace brokersim::core {
namespace {

std::vector<std::string> keys_in(const Table& headers, const char* name) {
  std::vector<std::string> keys;
  for (const Value& item : find_as<List>(headers, name).value_or(List{})) {
    if (const auto* key = item.as<std::string>()) {
      keys.push_back(*key);
    }
  }
  return keys;
}

Value expiration_text(Time ttl) { return {std::to_string(ttl / millisecond)}; }

}  // namespace

const char* name_of(DeathReason reason) {
  switch (reason) {
    case DeathReason::rejected: return "rejected";
    case DeathReason::expired: return "expired";
    case DeathReason::maxlen: return "maxlen";
    default: return "delivery_limit";
  }
}

Content::Content(std::string exchange, std::string routing_key, Table properties, std::string body, Origin origin)
    : persistent_(find_as<std::int64_t>(properties, "delivery_mode") == 2),
      has_priority_(properties.contains("priority")),
      priority_(static_cast<std::uint8_t>(find_as<std::int64_t>(properties, "priority").value_or(0))),
      properties_size_(origin.encoded_properties.empty()
                           ? wire_size_of(properties)
                           : static_cast<std::uint32_t>(origin.encoded_properties.size())),
      exchange_(std::move(exchange)),
      routing_keys_{std::move(routing_key)} {
  Table headers = find_as<Table>(properties, "headers").value_or(Table{});
  if (const auto user = find_as<std::string>(properties, "user_id"); user && *user != origin.user) {
    defect_ = "user_id property set to '" + *user + "' but authenticated user was '" + std::string(origin.user) + "'";
  }
  read_copy_header(headers, "CC");
  read_copy_header(headers, "BCC");
  read_expiration(properties);

  std::vector<std::string> blind_keys = keys_in(headers, "BCC");
  const bool had_blind_copies = headers.erase("BCC") > 0;
  properties.erase("headers");
  properties.erase("expiration");
  published_ =
      std::make_shared<Published>(Published{std::move(properties), std::move(headers), std::move(blind_keys),
                                            std::move(body), std::move(origin.encoded_properties), had_blind_copies});
}

Content::~Content() {
  // A retry loop derives one content for each retry, and that chain is too long to free by recursion.
  while (!derived_.empty()) {
    const std::unique_ptr<Content> child = std::move(derived_.back());
    derived_.pop_back();
    std::move(child->derived_.begin(), child->derived_.end(), std::back_inserter(derived_));
    child->derived_.clear();
  }
}

void Content::read_copy_header(const Table& headers, const char* name) {
  if (const Value* value = find(headers, name); value != nullptr && value->as<List>() == nullptr) {
    defect_ = std::string("invalid message: the ") + name + " header must be a list";
  }
  for (std::string& key : keys_in(headers, name)) {
    routing_keys_.push_back(std::move(key));
  }
}

void Content::read_expiration(const Table& properties) {
  const auto text = find_as<std::string>(properties, "expiration");
  if (!text) {
    return;
  }
  const bool has_plus = text->starts_with('+') && !text->starts_with("+-");
  const char* end = text->data() + text->size();
  std::int64_t count = 0;
  const auto [stop, error] = std::from_chars(text->data() + (has_plus ? 1 : 0), end, count);
  if (error != std::errc{} || stop != end || count < 0 || count > longest_span / millisecond) {
    defect_ = "invalid expiration '" + *text + "'";
  } else {
    ttl_ = count * millisecond;
  }
}

const Value* Content::routing_header(std::string_view key) const {
  const Value* annotation = find(annotations_, key);
  return annotation != nullptr ? annotation : find(published_->headers, key);
}

Table Content::broker_headers(std::uint32_t delivery_count, std::uint32_t acquired_count,
                              std::optional<std::int64_t> started_at) const {
  Table headers = annotations_;
  if (delivery_count > 0) {
    headers["x-delivery-count"] = {std::int64_t{delivery_count}};
  }
  if (acquired_count > 0) {
    headers["x-acquired-count"] = {std::int64_t{acquired_count}};
  }
  List deaths;
  for (const Death& death : deaths_) {
    List keys;
    for (const std::string& key : death.routing_keys) {
      keys.push_back({key});
    }
    Table entry{{"count", {death.count}},
                {"reason", {name_of(death.reason)}},
                {"queue", {death.queue}},
                {"exchange", {death.exchange}},
                {"routing-keys", {keys}}};
    if (death.ttl != never) {
      entry["original-expiration"] = expiration_text(death.ttl);
    }
    if (started_at) {
      entry["time"] = {*started_at + death.first_at / second};
    }
    deaths.push_back({entry});
  }
  if (!deaths.empty()) {
    headers["x-death"] = {deaths};
  }

  return headers;
}

Table Content::delivered_properties(std::uint32_t delivery_count, std::uint32_t acquired_count) const {
  Table headers = broker_headers(delivery_count, acquired_count);
  headers.insert(published_->headers.begin(), published_->headers.end());
  Table properties = published_->properties;
  if (ttl_ != never) {
    properties["expiration"] = expiration_text(ttl_);
  }
  if (!headers.empty()) {
    properties["headers"] = {headers};
  }
  return properties;
}

std::int64_t Content::rejections_in(const std::string& queue) const {
  for (const Death& death : deaths_) {
    if (death.reason == DeathReason::rejected && death.queue == queue) {
      return death.count;
    }
  }
  // A dead letter that was published again, as by a shovel, has its history only in the header.
  const Value* header = deaths_.empty() ? find(published_->headers, "x-death") : nullptr;
  if (const List* entries = header != nullptr ? header->as<List>() : nullptr) {
    for (const Value& entry : *entries) {
      const Table* fields = entry.as<Table>();
      if (fields != nullptr && find_as<std::string>(*fields, "reason") == "rejected" &&
          find_as<std::string>(*fields, "queue") == queue) {
        return std::clamp<std::int64_t>(find_as<std::int64_t>(*fields, "count").value_or(0), 0, std::int64_t{1} << 62U);
      }
    }
  }
  return 0;
}

bool Content::would_cycle_into(const std::string& queue) const {
  for (const Death& death : deaths_) {
    if (death.reason == DeathReason::rejected) {
      return false;
    }
    if (death.queue == queue) {
      return true;
    }
  }
  return false;
}

Content& Content::derive() const {
  Content& child = *derived_.emplace_back(new Content);
  child.ttl_ = ttl_;
  child.persistent_ = persistent_;
  child.has_priority_ = has_priority_;
  child.priority_ = priority_;
  child.properties_size_ = properties_size_;
  child.earlier_failures_ = earlier_failures_;
  child.exchange_ = exchange_;
  child.routing_keys_ = routing_keys_;
  child.published_ = published_;
  child.deaths_ = deaths_;
  child.annotations_ = annotations_;
  return child;
}

const Content& Content::dead_lettered(const std::string& queue, DeathReason reason, const DeadLetterAddress& address,
                                      std::uint32_t failures, bool continues_header, Time now) const {
  for (const auto& child : derived_) {
    if (child->sent_to_ == address && child->earlier_failures_ == failures && child->deaths_.front().reason == reason &&
        child->deaths_.front().queue == queue) {
      return *child;
    }
  }
  Content& child = derive();
  if (continues_header && deaths_.empty()) {
    child.read_published_deaths();
  }
  child.record_death(queue, reason, now);
  child.sent_to_ = address;
  child.earlier_failures_ = failures;
  child.ttl_ = never;
  child.exchange_ = address.exchange;
  if (address.routing_key) {
    child.routing_keys_ = {*address.routing_key};
  }
  return child;
}

void Content::read_published_deaths() {
  for (const Value& item : find_as<List>(published_->headers, "x-death").value_or(List{})) {
    const Table* fields = item.as<Table>();
    const auto text = [&](const char* key) { return find_as<std::string>(*fields, key); };
    const auto count = fields != nullptr ? find_as<std::int64_t>(*fields, "count") : std::nullopt;
    const auto queue = count ? text("queue") : std::nullopt;
    using enum DeathReason;
    for (const DeathReason reason : {rejected, expired, maxlen, delivery_limit}) {
      if (count && queue && text("reason") == name_of(reason)) {
        const std::string expiration = text("original-expiration").value_or("");
        std::uint32_t ttl = 0;
        const bool has_ttl =
            std::from_chars(expiration.data(), expiration.data() + expiration.size(), ttl).ec == std::errc{};
        // The count goes up by one with each death, and must not overflow.
        deaths_.push_back({*queue, reason, std::min<std::int64_t>(*count, std::int64_t{1} << 62U),
                           text("exchange").value_or(""), keys_in(*fields, "routing-keys"),
                           has_ttl ? ttl * millisecond : never});
      }
    }
  }
}

void Content::record_death(const std::string& queue, DeathReason reason, Time now) {
  const auto annotate = [&](const std::string& prefix) {
    annotations_[prefix + "queue"] = {queue};
    annotations_[prefix + "reason"] = {name_of(reason)};
    annotations_[prefix + "exchange"] = {exchange_};
  };
  if (deaths_.empty()) {
    annotate("x-first-death-");
  }
  annotate("x-last-death-");

  auto death = std::find_if(deaths_.begin(), deaths_.end(),
                            [&](const Death& earlier) { return earlier.queue == queue && earlier.reason == reason; });
  if (death == deaths_.end()) {
    constexpr std::size_t most_deaths = 1000;
    if (deaths_.size() >= most_deaths) {
      throw UserError("a dead letter of queue '" + queue + "' is above the limit of 1,000 entries in x-death");
    }
    std::vector<std::string> keys = routing_keys_;
    for (const std::string& blind : published_->blind_keys) {
      if (const auto key = std::find(keys.begin(), keys.end(), blind); key != keys.end()) {
        keys.erase(key);
      }
    }
    death = deaths_.insert(deaths_.end(), {queue, reason, 0, exchange_, std::move(keys), ttl_, now});
  }
  ++death->count;
  std::rotate(deaths_.begin(), death, death + 1);
}

const Content& Content::after_delay() const {
  for (const auto& child : derived_) {
    if (!child->sent_to_) {
      return *child;
    }
  }
  Content& child = derive();
  child.annotations_["x-delay"] = {-requested_delay(*this) / millisecond};
  return child;
}

Time requested_delay(const Content& content) {
  const Value* header = content.routing_header("x-delay");
  std::int64_t count = 0;
  if (header == nullptr) {
    return 0;
  }
  if (const auto* integer = header->as<std::int64_t>()) {
    count = *integer;
  } else if (const auto* text = header->as<std::string>()) {
    std::from_chars(text->data(), text->data() + text->size(), count);
  }
  constexpr std::int64_t longest_timer_ms = 0xFFFF'FFFF;
  return count > 0 && count <= longest_timer_ms ? count * millisecond : 0;
}

}  // namespace brokersim::core
