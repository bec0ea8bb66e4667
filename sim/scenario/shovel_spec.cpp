#include "sim/scenario/shovel_spec.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <set>

#include "sim/scenario/path.hpp"
#include "sim/scenario/policy_keys.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {
namespace {

std::string percent_decoded(const std::string& text) {
  std::string plain;
  for (std::size_t index = 0; index < text.size(); ++index) {
    unsigned char byte = 0;
    const char* digits = text.data() + index + 1;
    const bool is_escape = text[index] == '%' && index + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[index];
    index += is_escape ? 2 : 0;
  }
  return plain;
}

/// The URIs have lost their credentials by now. One without a path means the vhost "/", wherever the shovel is defined.
void read_uris(const DocumentNode& node, ShovelSpec::End& end) {
  static const std::set<std::string> own_hosts{
      "",           "localhost",  "localhost:5672", "localhost:5671", "[::1]",
      "[::1]:5672", "[::1]:5671", "127.0.0.1",      "127.0.0.1:5672", "127.0.0.1:5671"};
  std::set<std::string> vhosts;
  for (const DocumentNode& uri : node.kind == DocumentNode::Kind::list ? node.items : std::vector{node}) {
    const std::size_t scheme = uri.text.find("://");
    const std::string rest = scheme == std::string::npos ? "" : uri.text.substr(scheme + 3);
    const std::size_t path = rest.find('/');
    end.is_local &= scheme != std::string::npos && own_hosts.contains(rest.substr(0, path));
    end.vhost = path == std::string::npos ? "/" : percent_decoded(rest.substr(path + 1));
    vhosts.insert(end.vhost);
  }
  end.is_local &= vhosts.size() == 1;
}

Key uri_key(std::string_view name, ShovelSpec::End& end) {
  return {name, "URI or list", unset, {"", "the parameter's vhost on this broker"}, [&end](const DocumentNode& node) {
            read_uris(node, end);
          }};
}

Format<std::optional<std::int64_t>> delete_after_format() {
  return {"never, queue-length or integer", [](const DocumentNode& node) -> std::optional<std::int64_t> {
            if (node.text == "never") {
              return std::nullopt;
            }
            return node.text == "queue-length" ? ShovelSpec::queue_length
                                               : read_integer(node, 0, formats::largest_count);
          }};
}

/// The plugin takes a delay that is no whole number for 0.
Format<Time> reconnect_delay_format() {
  return {"seconds", [](const DocumentNode& node) {
            const double seconds = read_number(node, 0, to_seconds(longest_span));
            return seconds == std::floor(seconds) ? static_cast<Time>(seconds) * second : 0;
          }};
}

/// An export writes an empty mapping as an empty list.
Format<core::Table> shovel_table() {
  return {"mapping", [](const DocumentNode& node) {
            return node.kind == DocumentNode::Kind::list && node.items.empty() ? core::Table{} : read_settings(node);
          }};
}

/// The queue that an AMQP 1.0 address of RabbitMQ names.
std::string queue_at(const std::string& address) {
  for (const std::string_view prefix : {"/queues/", "/amq/queue/", "/queue/"}) {
    if (address.starts_with(prefix)) {
      return percent_decoded(address.substr(prefix.size()));
    }
  }
  return address;
}

void check_shovel(const DocumentNode& value, const ShovelSpec& shovel) {
  if (shovel.source.queue.has_value() == shovel.source.exchange.has_value()) {
    throw value.error("a shovel needs either a src-queue or a src-exchange");
  }
  if (shovel.destination.queue && shovel.destination.exchange) {
    throw value.error("a shovel cannot have both a dest-queue and a dest-exchange");
  }
  if (shovel.ack_mode == ShovelSpec::AckMode::no_ack && shovel.delete_after.value_or(-1) >= 0) {
    throw value.error("a shovel with no-ack cannot have a number as its src-delete-after");
  }
  if (shovel.source.exchange && shovel.start > 0) {
    throw value.error("a shovel with a `start` needs a src-queue");
  }
}

}  // namespace

std::string ShovelSpec::client_name() const { return "shovel/" + qualified_name(vhost, name); }

std::string ShovelSpec::source_queue() const {
  return source.queue.value_or("(shovel " + (vhost == source.vhost ? name : qualified_name(vhost, name)) + ")");
}

std::pair<std::string, std::string> ShovelSpec::address_for(const std::string& exchange,
                                                            const std::string& routing_key) const {
  if (destination.queue) {
    return {"", *destination.queue};
  }
  return {destination.exchange.value_or(exchange), destination.routing_key.value_or(routing_key)};
}

core::Table ShovelSpec::properties_for(core::Table delivered) const {
  for (const char* property : {"delivery_mode", "priority", "expiration"}) {
    if (const core::Value* value = core::find(publish_properties, property)) {
      const auto* count = value->as<std::int64_t>();
      const bool needs_text = count != nullptr && std::string_view(property) == "expiration";
      delivered[property] = needs_text ? core::Value{std::to_string(*count)} : *value;
    }
  }
  return delivered;
}

const std::vector<std::string>& shovel_ack_modes() {
  static const std::vector<std::string> names{"on-confirm", "on-publish", "no-ack"};
  return names;
}

const std::string& name_of(ShovelSpec::AckMode mode) { return shovel_ack_modes().at(static_cast<std::size_t>(mode)); }

// An old spelling comes before the key that replaced it, which therefore wins.
Keys keys_of(ShovelSpec& shovel) {
  using namespace formats;
  ShovelSpec::End& from = shovel.source;
  ShovelSpec::End& to = shovel.destination;
  Keys keys{
      uri_key("src-uri", from),
      uri_key("dest-uri", to),
      key("src-protocol", from.protocol, text(), "amqp091", "Only `amqp091` is simulated."),
      key("dest-protocol", to.protocol, text(), "amqp091", "The same."),
      {"src-address", "text", unset, "The source in AMQP 1.0.",
       [&from](const DocumentNode& node) { from.queue = queue_at(read_text(node)); }},
      key("src-queue", from.queue, short_text(), unset, "The queue that it consumes."),
      key("src-exchange", from.exchange, short_text(), unset, "It binds an exclusive queue to this instead."),
      key("src-exchange-key", from.routing_key, short_text(), unset, {"The key of that binding.", "empty"}),
      key("dest-queue", to.queue, short_text(), unset, "It publishes to this through the default exchange."),
      key("dest-exchange", to.exchange, short_text(), unset, {"", "the exchange of the delivery"}),
      key("dest-exchange-key", to.routing_key, short_text(), unset, {"", "the key of the delivery"}),
      key("ack-mode", shovel.ack_mode, choice<ShovelSpec::AckMode>(shovel_ack_modes()), "on-confirm",
          "When it acknowledges a delivery."),
      key("prefetch-count", shovel.prefetch, integer(0, 0xFFFF), "1000"),
      key("src-prefetch-count", shovel.prefetch, integer(0, 0xFFFF), unset, "The most unacknowledged deliveries."),
      key("reconnect-delay", shovel.reconnect_delay, reconnect_delay_format(), "5", "The wait after a failure."),
      key("delete-after", shovel.delete_after, delete_after_format(), "never"),
      key("src-delete-after", shovel.delete_after, delete_after_format(), unset, "When it deletes itself."),
      key("src-queue-args", from.queue_arguments, shovel_table(), unset, "For a source queue that it declares."),
      key("dest-queue-args", to.queue_arguments, shovel_table(), unset, "For a destination queue that it declares."),
      key("src-predeclared", from.is_predeclared, flag(), "false", "It does not declare a missing source queue."),
      key("dest-predeclared", to.is_predeclared, flag(), "false", "The same, for the destination."),
      key("src-consumer-args", shovel.consumer_arguments, shovel_table(), unset, "Such as `x-priority`."),
      key("publish-properties", shovel.publish_properties, shovel_table(), unset),
      key("dest-publish-properties", shovel.publish_properties, shovel_table(), unset,
          "They replace those of each message.")};
  for (const char* name : {"add-forward-headers", "dest-add-forward-headers", "add-timestamp-header",
                           "dest-add-timestamp-header", "internal", "internal_owner", "dest-address",
                           "dest-application-properties", "dest-message-annotations", "dest-properties"}) {
    keys.push_back({name, "any", unset, "It changes no fate.", [](const DocumentNode& /*node*/) {}});
  }
  return keys;
}

void read_shovel(const DocumentNode& parameter, ShovelSpec& shovel) {
  const DocumentNode* value = parameter.find("value");
  if (value == nullptr) {
    throw parameter.error("a shovel needs a 'value'");
  }
  shovel.source.vhost = shovel.destination.vhost = shovel.vhost;
  shovel.node = parameter.text_of("node");
  if (const DocumentNode* start = parameter.find("start")) {
    shovel.start = read_duration(*start);
  }
  read_keys(*value, keys_of(shovel));
  check_shovel(*value, shovel);
}

}  // namespace brokersim
