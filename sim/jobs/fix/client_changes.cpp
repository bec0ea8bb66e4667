#include <fmt/format.h>

#include "sim/jobs/fix/plan.hpp"
#include "sim/scenario/presets/spring_applications.hpp"
#include "sim/scenario/traffic/expansion.hpp"

namespace brokersim::fix {
namespace {

struct Property {
  std::string key;
  std::string value;
  /// The key of the scenario that this one sets with no help from the code; may be empty.
  std::string covers;
};

/// The keys that give a Spring Boot application the settings of a client. It is the reverse of spring::Translation.
class SpringKeys {
 public:
  SpringKeys(int boot_version, const presets::Defaults& defaults) : boot_version_(boot_version), defaults_(defaults) {}

  std::vector<Property> of(const PublisherSpec& publisher, const Topology& /*topology*/) {
    const bool confirms =
        publisher.confirm.strategy != Strategy::none && publisher.confirm.strategy != Strategy::transaction;
    if (boot_version_ == 1) {
      add("spring.rabbitmq.publisher-confirms", confirms);
    } else {
      add("spring.rabbitmq.publisher-confirm-type", !confirms                                       ? "none"
                                                    : publisher.confirm.strategy == Strategy::async ? "correlated"
                                                                                                    : "simple");
    }
    const bool is_mandatory = std::ranges::any_of(publisher.classes, &MessageClass::mandatory);
    add("spring.rabbitmq.publisher-returns", is_mandatory);
    add_retry("spring.rabbitmq.template.retry.", "retry", publisher.retry ? &*publisher.retry : nullptr);
    if (defaults_.binding.empty()) {
      add("spring.rabbitmq.template.mandatory", is_mandatory);
    } else {
      add(binding_key("", "producer.error-channel-enabled"), confirms || is_mandatory);
      add(binding_key("rabbit.", "producer.delivery-mode"),
          std::ranges::all_of(publisher.classes, &MessageClass::persistent) ? "PERSISTENT" : "NON_PERSISTENT",
          "persistent");
    }
    return std::exchange(properties_, {});
  }

  std::vector<Property> of(const ConsumerSpec& consumer, const Topology& topology) {
    const bool is_bound = !defaults_.binding.empty();
    const std::string section =
        is_bound ? binding_key("rabbit.", "consumer.") : "spring.rabbitmq.listener." + defaults_.container + ".";
    const bool is_automatic = consumer.ack == AckMode::after_handler;
    add(section + "acknowledge-mode",
        is_automatic                      ? "auto"
        : consumer.ack == AckMode::no_ack ? "none"
                                          : "manual",
        is_automatic ? "ack" : "");
    if (consumer.ack != AckMode::no_ack) {
      add(section + "prefetch", consumer.prefetch, "prefetch");
    }
    if (is_bound || defaults_.container == "simple") {
      add(section + "missing-queues-fatal", consumer.missing_queue && consumer.missing_queue->is_fatal,
          "missing_queue.fatal");
    }
    const RetrySpec* retry = consumer.handler.retry ? &*consumer.handler.retry : nullptr;
    const SettleAction action = consumer.ending_of(consumer.handler).action;
    const bool rejects = is_automatic && action <= SettleAction::nack_requeue;
    const bool requeues = action == SettleAction::reject_requeue || action == SettleAction::nack_requeue;
    if (is_bound) {
      add_back_off(retry);
      // After retries, the binder never requeues.
      if (rejects && !(requeues && retry != nullptr)) {
        add(section + "republish-to-dlq", false, "handler.on_failure");
        add(section + "requeue-rejected", requeues);
      }
      add_queues(section, consumer, topology);
      return std::exchange(properties_, {});
    }
    add_retry(section + "retry.", "handler.retry", retry);
    // With retries the recoverer decides, and only the code can name one.
    if (rejects && retry == nullptr) {
      add(section + "default-requeue-rejected", requeues, "handler.on_failure");
    }
    return std::exchange(properties_, {});
  }

 private:
  void add(std::string key, const auto& value, std::string covers = {}) {
    properties_.push_back({std::move(key), fmt::format("{}", value), std::move(covers)});
  }

  [[nodiscard]] std::string binding_key(const char* binder, const char* key) const {
    return fmt::format("{}{}bindings.{}.{}", spring::stream_prefix, binder, defaults_.binding, key);
  }

  [[nodiscard]] std::int64_t attempts_of(const RetrySpec& retry) const {
    return std::min<std::int64_t>(retry.max_attempts, spring::largest_java_int) - (boot_version_ == 4 ? 1 : 0);
  }

  void add_waits(const std::string& section, const std::string& own, const RetrySpec& retry) {
    const auto milliseconds = [](const Distribution& wait) { return std::max<Time>(wait.center / millisecond, 1); };
    add(section + "initial-interval", milliseconds(retry.initial_interval), own + ".initial_interval");
    add(section + "multiplier", retry.multiplier, own + ".multiplier");
    add(section + "max-interval", milliseconds(retry.max_interval), own + ".max_interval");
  }

  void add_retry(const std::string& section, const std::string& own, const RetrySpec* retry) {
    add(section + "enabled", retry != nullptr, own);
    if (retry != nullptr) {
      add(section + (boot_version_ == 4 ? "max-retries" : "max-attempts"), attempts_of(*retry), own + ".max_attempts");
      add_waits(section, own, *retry);
    }
  }

  void add_back_off(const RetrySpec* retry) {
    add(binding_key("", "consumer.max-attempts"), retry != nullptr ? attempts_of(*retry) : 1,
        "handler.retry.max_attempts");
    if (retry != nullptr) {
      add_waits(binding_key("", "consumer.back-off-"), "handler.retry", *retry);
    }
  }

  /// The binder declares the queue at each start, and the broker refuses that unless these keys match it.
  void add_queues(const std::string& section, const ConsumerSpec& consumer, const Topology& topology) {
    const std::string& name = consumer.queues.front();
    for (const Topology::Queue& queue : topology.queues) {
      const core::method::QueueDeclare& declared = queue.declaration;
      if (queue.vhost != consumer.vhost) {
        continue;
      }
      if (declared.queue == name + ".dlq") {
        add_arguments(section + "dlq-", declared.arguments);
      } else if (declared.queue == name) {
        add_arguments(section, declared.arguments);
        const bool stays = declared.durable || !declared.auto_delete;
        // Only a group gives a queue that stays, and this one keeps the name that the plan has for it.
        if (name.ends_with(".anonymous")) {
          add(binding_key("", "group"), stays ? "anonymous" : "");
        } else {
          add(section + "durable-subscription", stays);
        }
      }
    }
  }

  /// An empty value takes a key back.
  void add_arguments(const std::string& start, const core::Table& arguments) {
    for (const auto& [key, argument] : {std::pair{"ttl", "x-message-ttl"},
                                        {"expires", "x-expires"},
                                        {"max-length", "x-max-length"},
                                        {"max-length-bytes", "x-max-length-bytes"},
                                        {"quorum.delivery-limit", "x-delivery-limit"}}) {
      const core::Value* value = core::find(arguments, argument);
      add(start + key, value != nullptr ? core::to_string(*value) : "");
    }
    add(start + "overflow-behavior", core::find_as<std::string>(arguments, "x-overflow").value_or(""));
    add(start + "quorum.enabled", core::find_as<std::string>(arguments, "x-queue-type") == "quorum");
  }

  int boot_version_;
  const presets::Defaults& defaults_;
  std::vector<Property> properties_;
};

void flatten(const Path& path, const Json& value, Json& leaves) {
  if (!value.is_object() || value.empty()) {
    leaves[to_string(path)] = value;
    return;
  }
  for (const auto& [key, item] : value.items()) {
    Path inner = path;
    inner.push_back(key);
    flatten(inner, item, leaves);
  }
}

/// Gives the keys that differ, and takes what they do out of `code`.
Json keys_between(const std::vector<Property>& old, const std::vector<Property>& now, Json& code) {
  Json changed = Json::array();
  for (const Property& property : now) {
    const auto earlier = std::ranges::find(old, property.key, &Property::key);
    code.erase(property.covers);
    if (earlier == old.end() || earlier->value != property.value) {
      changed.push_back({{"key", property.key},
                         {"value", property.value},
                         {"was", earlier != old.end() ? Json(earlier->value) : Json()}});
    }
  }
  return changed;
}

class ClientChanges {
 public:
  ClientChanges(const remedies::Patch& settings, const Source& source)
      : source_(traffic::written_out(source)), applications_(source_, notes_) {
    for (const remedies::Setting& setting : settings) {
      for (const auto& [path, value] : setting.assignments) {
        if (path.size() > 2) {
          flatten({path.begin() + 2, path.end()}, value, assigned_[{path[0], path[1]}]);
        }
      }
    }
  }

  /// The written clients come first in both versions, and in the same order.
  template <typename Spec>
  void add(const std::string& list, std::vector<Spec> Scenario::*clients, const Scenario& before, const Scenario& after,
           Json& changes) {
    const DocumentNode* written = source_.document().find(list);
    for (std::size_t index = 0; written != nullptr && index < written->items.size(); ++index) {
      const Spec& spec = (after.*clients)[index];
      const auto assigned = assigned_.find({list, spec.name});
      const DocumentNode& client = written->items[index];
      Json code = assigned != assigned_.end() ? assigned->second : Json::object();
      Json keys = Json::array();
      if (const std::string preset = client.text_of("client"); preset.starts_with("spring-boot-")) {
        presets::Defaults defaults;
        applications_.add_rules(client, list == "consumers", defaults);
        SpringKeys spring(preset.back() - '0', defaults);
        const std::vector<Property> old = spring.of((before.*clients)[index], before.topology);
        keys = keys_between(old, spring.of(spec, after.topology), code);
      }
      if (keys.empty() && code.empty()) {
        continue;
      }
      changes.push_back({{"name", spec.name},
                         {"spring_config", client.text_of("spring_config")},
                         {"spring", std::move(keys)},
                         {"code", std::move(code)}});
    }
  }

 private:
  Source source_;
  std::vector<std::string> notes_;
  spring::Applications applications_;
  /// For each list and name, the values by their paths.
  std::map<std::pair<std::string, std::string>, Json> assigned_;
};

}  // namespace

Json client_changes_for(const remedies::Patch& settings, const Version& before, const Version& after) {
  ClientChanges clients(settings, before.source);
  Json changes = Json::array();
  clients.add("publishers", &Scenario::publishers, before.scenario, after.scenario, changes);
  clients.add("consumers", &Scenario::consumers, before.scenario, after.scenario, changes);
  return changes;
}

}  // namespace brokersim::fix
