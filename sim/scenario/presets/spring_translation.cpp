#include "sim/scenario/presets/spring_translation.hpp"

#include <fmt/format.h>

#include "sim/formats/input/scalars.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {

std::string time_text(Time time) { return yaml::span(time, {.largest = second, .of_zero = second}); }

std::string vhost_of(const Environment& environment, const DocumentNode& client, const Topology& topology) {
  const std::vector<std::string> vhosts = topology.vhost_names();
  // With one vhost there is no choice to make, and no placeholder needs a value.
  const bool has_choice = vhosts.size() > 1 && client.find("vhost") == nullptr;
  if (const auto named = has_choice ? environment.resolved("spring.rabbitmq.virtual-host") : std::nullopt) {
    if (std::find(vhosts.begin(), vhosts.end(), named->value) != vhosts.end()) {
      return named->value;
    }
    environment.note(*named, "names no vhost of this scenario, and was left out");
  }
  return client.text_of("vhost", topology.default_vhost);
}

void Translation::run() {
  keys_.note_others();
  read_connection();
  if (reader_.binding != nullptr) {
    defaults_.binder = "rabbit";
    defaults_.binding = reader_.binding->name();
    reader_.binding->note_unread_keys();
  }
  if (reader_.is_consumer) {
    reader_.binding != nullptr ? read_input(*reader_.binding) : read_listener();
    read_shutdown_timeout();
    check_body_size();
    for (const char* section : {"template.", "publisher-", "cache.channel."}) {
      dismiss(section, reader_.has_counterpart ? "" : "is for publishers, and no publisher reads this file");
    }
  } else {
    reader_.binding != nullptr ? read_output(*reader_.binding) : read_template();
    read_sending();
    for (const char* section : {"listener.", "max-inbound"}) {
      dismiss(section, reader_.has_counterpart ? "" : "is for consumers, and no consumer reads this file");
    }
  }
  dismiss("", no_bearing);
}

std::optional<Property> Translation::take(const std::string& name) {
  const Property* found = keys_.find(name);
  if (found == nullptr || !taken_.insert(found).second) {
    return std::nullopt;
  }
  Property property{found->name, environment_.value_of(*found), found->where};
  return property.value.empty() ? std::nullopt : std::optional(property);
}

void Translation::dismiss(const std::string& section, const std::string& why) {
  for (const Property* property : keys_.properties_in(section)) {
    if (taken_.insert(property).second && !why.empty() && !property->value.empty()) {
      environment_.note(*property, why);
    }
  }
}

void Translation::set(const Property& origin, std::string_view path, const std::optional<std::string>& text,
                      const std::string& conditions) {
  set(origin, path,
      DocumentNode{.kind = text ? DocumentNode::Kind::scalar : DocumentNode::Kind::map, .text = text.value_or("")},
      conditions);
}

void Translation::set(const Property& origin, std::string_view path, DocumentNode value,
                      const std::string& conditions) {
  DocumentNode rule = parse_yaml(conditions, "");
  DocumentNode* node = &rule.items.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map, .key = "set"});
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('.', start), path.size());
    node = &node->items.emplace_back(DocumentNode{
        .kind = DocumentNode::Kind::map, .key = std::string(path.substr(start, end - start)), .where = origin.where});
    start = end + 1;
  }
  node->kind = value.kind;
  node->text = std::move(value.text);
  node->items = std::move(value.items);
  defaults_.rules.push_back(std::move(rule));
}

void Translation::require(const Property& property, const std::string& why, const std::string& path) const {
  if (!is_written(path)) {
    throw InputError(property.where, fmt::format("{} {}. Give '{}' its `{}` in the scenario", shown_name(property), why,
                                                 reader_.client.text_of("name"), path));
  }
}

void Translation::read_connection() {
  if (const auto wish = take("requested-heartbeat")) {
    const Time heartbeat = duration_of(*wish, second) / second * second;
    const Time proposed = defaults_.broker_heartbeat;
    const bool loses = proposed != 0 && (heartbeat == 0 || heartbeat > proposed);
    if (loses) {
      environment_.note(
          *wish, "has no effect: the lower heartbeat above 0 wins, and that is the broker's " + time_text(proposed));
    }
    set(*wish, "heartbeat", time_text(loses ? proposed : heartbeat));
  }
  const std::string vhost = vhost_of(environment_, reader_.client, reader_.topology);
  if (const Property* named = keys_.find("virtual-host"); named != nullptr && vhost != reader_.topology.default_vhost) {
    set(*named, "vhost", vhost);
  }
  dismiss("virtual-host", "");
  if (const auto mode = take("cache.connection.mode"); mode && word_of(*mode, {"channel", "connection"}) != "channel") {
    throw not_modelled(*mode, "gives each channel a connection of its own, and turns declarations off");
  }
  dismiss("cache.connection.size", "has no effect: cache.connection.mode is channel");
  dismiss("address-shuffle-mode", "only chooses the node, which is the client's `node` here");
  dismiss("connection-timeout", "is not modelled: it only ends one try to connect, after which the client tries again");
}

void Translation::check_channels(std::int64_t needed) {
  if (const auto most = take("requested-channel-max")) {
    if (const std::int64_t limit = integer_of(*most, 0, 0xFFFF); limit != 0 && limit < needed) {
      throw not_modelled(*most, fmt::format("allows fewer than the {} channels that the client needs", needed));
    }
  }
}

std::int64_t Translation::written_count(std::string_view path, std::int64_t otherwise) const {
  const DocumentNode* count = presets::value_at(reader_.client, path);
  return count != nullptr && count->text != "unlimited" ? read_integer(*count, 1, largest_java_int) : otherwise;
}

bool Translation::read_retry(const std::string& section, const std::string& target) {
  const auto enabled = take(section + "enabled");
  const bool is_enabled = enabled && flag_of(*enabled);
  if (is_enabled) {
    set(*enabled, target, std::nullopt);
  } else if (!presets::is_turned_on(presets::value_at(reader_.client, target))) {
    dismiss(section, fmt::format("has no effect without {}enabled: true", section));
    return false;
  } else {
    for (const Property* property : keys_.properties_in(section)) {
      if (!taken_.contains(property)) {
        environment_.note(*property, fmt::format("has no effect without {}enabled: true. It counts here because the "
                                                 "scenario turns retry on",
                                                 section));
      }
    }
  }
  const std::int64_t uncounted = reader_.boot_version <= 3 ? 0 : 1;
  if (const auto count = take(section + (uncounted == 0 ? "max-attempts" : "max-retries"))) {
    const std::int64_t attempts = integer_of(*count, 1 - uncounted, std::numeric_limits<std::int64_t>::max() - 1);
    set(*count, target + ".max_attempts", std::to_string(std::min(attempts + uncounted, largest_java_int)));
  }
  read_waits(section, target);
  return true;
}

void Translation::read_waits(const std::string& section, const std::string& target) {
  const auto initial = take(section + "initial-interval");
  const auto longest = take(section + "max-interval");
  const auto multiplier = take(section + "multiplier");
  const Time first_wait = initial ? duration_of(*initial) : second;
  const Time longest_wait = longest ? duration_of(*longest) : 10 * second;
  const double growth = multiplier ? number_of(*multiplier) : 1;
  if (initial) {
    set(*initial, target + ".initial_interval", time_text(first_wait));
  }
  if (longest) {
    set(*longest, target + ".max_interval", time_text(longest_wait));
  }
  if (multiplier) {
    if (growth < 1 && reader_.boot_version == 4) {
      throw InputError(multiplier->where, shown_name(*multiplier) + ": Spring Boot 4 refuses a multiplier below 1");
    }
    set(*multiplier, target + ".multiplier", fmt::format("{}", std::max(growth, 1.0)));
  }
  if (initial && first_wait > longest_wait) {
    environment_.note(*initial, fmt::format("has no effect above max-interval, so every wait is {}{}",
                                            time_text(longest_wait), longest ? "" : ", the default of that"));
  }
  if (multiplier && (growth < 1 || (growth > 1 && first_wait >= longest_wait))) {
    environment_.note(*multiplier, growth < 1 ? "has no effect below 1"
                                              : "has no effect: the first wait has already reached max-interval");
  }
  if (longest && growth <= 1 && first_wait < longest_wait && first_wait <= 10 * second) {
    environment_.note(*longest, "has no effect: without a multiplier above 1 the waits never grow");
  }
}

}  // namespace brokersim::spring
