#include "sim/scenario/presets/spring_settings.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/presets/spring_keys.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {
namespace {

constexpr std::int64_t largest_java_int = 0x7FFF'FFFF;

std::string time_text(Time time) { return yaml::span(time, {.largest = second, .of_zero = second}); }

class Translation {
 public:
  Translation(const Environment& environment, const Reader& reader, presets::Defaults& defaults)
      : environment_(environment), reader_(reader), defaults_(defaults) {}

  void run() {
    read_connection();
    if (reader_.is_consumer) {
      read_listener();
      for (const char* section : {"template.", "publisher-", "cache.channel."}) {
        dismiss(section, reader_.has_counterpart ? "" : "is for publishers, and no publisher reads this file");
      }
    } else {
      read_template();
      for (const char* section : {"listener.", "dynamic"}) {
        dismiss(section, reader_.has_counterpart ? "" : "is for consumers, and no consumer reads this file");
      }
    }
    dismiss("", "is not modelled");
  }

 private:
  /// Marks a property as used, and returns it with its placeholders filled in. Spring takes an empty value for none.
  std::optional<Property> take(const std::string& name) {
    const Property* found = environment_.find(std::string(prefix) + name);
    if (found == nullptr || !taken_.insert(found).second) {
      return std::nullopt;
    }
    Property property{found->name, environment_.value_of(*found), found->where};
    return property.value.empty() ? std::nullopt : std::optional(property);
  }

  /// Adds a note for each unused key that starts with `section`, unless `why` is empty.
  void dismiss(const std::string& section, const std::string& why) {
    for (const Property* property : bound_properties(environment_, reader_.boot_version, section)) {
      if (taken_.insert(property).second && !why.empty()) {
        environment_.note(*property, why);
      }
    }
  }

  /// Adds a rule that sets the dotted `path` to `text`, or makes it a section if there is no text. `conditions` is YAML
  /// for the rest of the rule.
  void set(const Property& origin, std::string_view path, const std::optional<std::string>& text,
           const std::string& conditions = "{}") {
    DocumentNode rule = parse_yaml(conditions, "");
    DocumentNode* node = &rule.items.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map, .key = "set"});
    for (std::size_t start = 0; start <= path.size();) {
      const std::size_t end = std::min(path.find('.', start), path.size());
      node = &node->items.emplace_back(DocumentNode{
          .kind = DocumentNode::Kind::map, .key = std::string(path.substr(start, end - start)), .where = origin.where});
      start = end + 1;
    }
    if (text) {
      node->kind = DocumentNode::Kind::scalar;
      node->text = *text;
    }
    defaults_.rules.push_back(std::move(rule));
  }

  void read_connection() {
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
    // With one vhost there is no choice to make, and no placeholder needs a value.
    const bool has_choice = reader_.vhosts.size() > 1 && reader_.client.find("vhost") == nullptr;
    if (const auto vhost = has_choice ? take("virtual-host") : std::nullopt) {
      if (std::find(reader_.vhosts.begin(), reader_.vhosts.end(), vhost->value) != reader_.vhosts.end()) {
        set(*vhost, "vhost", vhost->value);
      } else {
        environment_.note(*vhost, "names no vhost of this scenario, and was left out");
      }
    }
    dismiss("virtual-host", "");
  }

  /// Returns whether retry is enabled. `target` is the section of the scenario.
  bool read_retry(const std::string& section, const std::string& target) {
    const auto enabled = take(section + "enabled");
    const bool is_enabled = enabled && flag_of(*enabled);
    if (is_enabled) {
      set(*enabled, target, std::nullopt);
    } else if (!presets::is_turned_on(presets::value_at(reader_.client, target))) {
      dismiss(section, fmt::format("has no effect without {}enabled: true", section));
      return false;
    } else {
      for (const Property* property : bound_properties(environment_, reader_.boot_version, section)) {
        if (!taken_.contains(property)) {
          environment_.note(*property, fmt::format("has no effect without {}enabled: true. It counts here because the "
                                                   "scenario turns retry on",
                                                   section));
        }
      }
    }
    const std::int64_t uncounted = reader_.boot_version == 3 ? 0 : 1;
    if (const auto count = take(section + (uncounted == 0 ? "max-attempts" : "max-retries"))) {
      const std::int64_t attempts = integer_of(*count, 1 - uncounted, std::numeric_limits<std::int64_t>::max() - 1);
      set(*count, target + ".max_attempts", std::to_string(std::min(attempts + uncounted, largest_java_int)));
    }
    read_waits(section, target);
    return true;
  }

  void read_waits(const std::string& section, const std::string& target) {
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

  void read_listener() {
    if (const auto type = take("listener.type")) {
      defaults_.container = word_of(*type, {"simple", "direct", "stream"});
      if (defaults_.container == "stream") {
        throw InputError(type->where, shown_name(*type) + ": stream listeners are not modelled");
      }
    }
    const std::string section = "listener." + defaults_.container + ".";
    std::string mode = "auto";
    if (const auto given = take(section + "acknowledge-mode")) {
      mode = word_of(*given, {"none", "manual", "auto"});
      set(*given, "ack", mode == "auto" ? "after_handler" : mode == "none" ? "no_ack" : "manual");
    }
    const bool retries = read_retry(section + "retry.", "handler.retry");
    if (const auto stateless = take(section + "retry.stateless"); stateless && !flag_of(*stateless)) {
      environment_.note(*stateless,
                        "is not modelled: the run retries in the worker, whereas Spring has the broker deliver again");
    }
    if (const auto requeues = take(section + "default-requeue-rejected")) {
      if (mode != "auto") {
        environment_.note(*requeues, "has no effect with acknowledge-mode " + mode + ": the container settles nothing");
      } else if (retries) {
        environment_.note(*requeues, "has no effect with retry: the recoverer decides after the last attempt");
      }
      set(*requeues, "handler.on_failure", flag_of(*requeues) ? "nack_requeue" : "nack",
          "{when: {ack: [after_handler, '']}, unless: {handler.retry: given, handler.takes_down: [worker, channel, "
          "process]}}");
    }
    read_capacity(section, mode);
    if (const auto declares = take("dynamic")) {
      set(*declares, "redeclare", flag_of(*declares) ? "true" : "false");
    }
    dismiss(section, "is not modelled");
    dismiss("listener.", "has no effect: listener.type is " + defaults_.container);
  }

  void read_capacity(const std::string& section, const std::string& mode) {
    const bool is_simple = defaults_.container == "simple";
    if (const auto workers = take(section + (is_simple ? "concurrency" : "consumers-per-queue"))) {
      set(*workers, "concurrency", std::to_string(integer_of(*workers, 1, 100'000)));
    }
    dismiss(section + "max-concurrency", "is not modelled: the run keeps `concurrency` consumers");

    const auto batch = is_simple ? take(section + "batch-size") : std::nullopt;
    const auto batches = is_simple ? take(section + "consumer-batch-enabled") : std::nullopt;
    const std::int64_t batch_size = batch ? integer_of(*batch, 1, 0xFFFF) : is_simple ? 1 : 0;
    if (batches && flag_of(*batches) && batch) {
      set(*batch, "batch.size", std::to_string(batch_size));
      set(*batches, "batch.timeout", "1s");
      environment_.note(*batches,
                        "is approximated: a batch that is not full starts 1s after its first message, and in Spring "
                        "1s after its last");
    } else if (batches && flag_of(*batches)) {
      environment_.note(*batches, "has no effect without batch-size: each batch is one message");
    } else if (batch_size > 1) {
      environment_.note(*batch, "is modelled only in that it raises prefetch: Spring also settles that many at once");
    }

    const auto prefetch = take(section + "prefetch");
    const std::int64_t window = prefetch ? integer_of(*prefetch, 0, 0xFFFF) : 250;
    if (prefetch && mode == "none") {
      environment_.note(*prefetch, "has no effect with acknowledge-mode none: the broker sends without a limit");
    } else if (prefetch && window < batch_size) {
      environment_.note(*prefetch, fmt::format("has no effect below batch-size, which is {}", batch_size));
    }
    if (prefetch || window < batch_size) {
      set(batch && window < batch_size ? *batch : *prefetch, "prefetch", std::to_string(std::max(window, batch_size)),
          "{unless: {ack: no_ack}}");
    }
  }

  void read_template() {
    for (const auto& [name, key] : {std::pair{"exchange", "exchange"}, std::pair{"routing-key", "routing_key"}}) {
      if (const auto given =
              reader_.client.find(key) == nullptr ? take(std::string("template.") + name) : std::nullopt) {
        set(*given, key, given->value);
      }
      dismiss(std::string("template.") + name, "");
    }
    read_retry("template.retry.", "retry");
    read_confirms_and_returns();
    const auto timeout = take("cache.channel.checkout-timeout");
    if (timeout && duration_of(*timeout) > 0) {
      const auto size = take("cache.channel.size");
      set(size ? *size : *timeout, "channel_pool", std::to_string(size ? integer_of(*size, 1, 2047) : 25));
      environment_.note(*timeout, "is modelled only in that it limits the channels: here a caller waits for ever");
    }
    dismiss("cache.channel.size", "has no effect on the number of channels without checkout-timeout");
  }

  void read_confirms_and_returns() {
    const auto type = take("publisher-confirm-type");
    const std::string confirms = type ? word_of(*type, {"none", "simple", "correlated"}) : "none";
    const bool chooses = presets::value_at(reader_.client, "confirm.strategy") != nullptr;
    if (confirms == "correlated") {
      set(*type, "confirm.strategy", "async");
      if (!chooses) {
        environment_.note(*type,
                          "has an effect only if the code looks at the confirms. The run assumes that it does, "
                          "without waiting. If it waits for each, set confirm.strategy: single");
      }
    } else if (confirms == "simple" && !chooses) {
      environment_.note(*type,
                        "has no effect unless the code calls waitForConfirms. If it does, set confirm.strategy to "
                        "single or batch");
    }

    const auto returns = take("publisher-returns");
    const auto own = take("template.mandatory");
    const bool listens = returns && flag_of(*returns);
    const auto& mandatory = own ? own : returns;
    if (!mandatory) {
      return;
    }
    set(*mandatory, "mandatory", flag_of(*mandatory) ? "true" : "false");
    if (!flag_of(*mandatory)) {
      if (listens) {
        environment_.note(*returns, "has no effect: template.mandatory is false, so nothing is returned");
      }
    } else if (!listens && confirms != "correlated") {
      set(*mandatory, "on_return", "ignore");
      environment_.note(*mandatory, "has no effect without publisher-returns: no return reaches the code");
    } else if (reader_.client.find("mandatory") == nullptr) {
      environment_.note(*mandatory,
                        "has an effect only with a ReturnsCallback, or CorrelationData on each send. The run assumes "
                        "one. If there is neither, set mandatory: false");
    }
  }

  const Environment& environment_;
  const Reader& reader_;
  presets::Defaults& defaults_;
  std::set<const Property*> taken_;
};

}  // namespace

void add_rules(const Environment& environment, const Reader& reader, presets::Defaults& defaults) {
  note_unbound_keys(environment, reader.boot_version);
  Translation(environment, reader, defaults).run();
}

}  // namespace brokersim::spring
