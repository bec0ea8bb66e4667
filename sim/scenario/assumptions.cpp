#include "sim/scenario/assumptions.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <set>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/schema.hpp"

namespace brokersim {
namespace {

bool concerns_connection(const std::string& key) {
  static const std::set<std::string> keys{
      "reconnect",          "reconnect_interval", "heartbeat",     "silent_heartbeats",      "on_channel_error",
      "while_disconnected", "after_close",        "stale_tags",    "first_reconnect_after",  "buffer",
      "read_ahead",         "on_cancel",          "missing_queue", "heartbeat_check_margin", "idle_heartbeats"};
  return keys.contains(key);
}

bool concerns_stop(const std::string& key) { return key == "on_stop" || key == "stop_timeout"; }

bool concerns_failure(const std::string& key) {
  return key == "retry" || key == "on_failure" || key == "takes_down" || key == "max_restarts" ||
         key == "restart_after";
}

class Assumptions {
 public:
  Assumptions(Scenario& scenario, const DocumentNode& document) : scenario_(scenario), document_(document) {
    Scenario example;
    schema_ = keys_of(example);
  }

  void collect() {
    note({}, document_, schema_, {"network", "rtt"});
    const bool has_quorum =
        std::any_of(scenario_.topology.queues.begin(), scenario_.topology.queues.end(), [](const auto& queue) {
          return core::find_as<std::string>(queue.declaration.arguments, "x-queue-type") == "quorum";
        });
    if (has_quorum) {
      note({}, document_, schema_, {"broker", "fsync"});
    }
    collect_resources();
    collect_publishers();
    collect_consumers();
    for (std::size_t index = 0; index < scenario_.changes.size(); ++index) {
      const ChangeSpec& change = scenario_.changes[index];
      if (change.restarts_nodes() &&
          document_.find("changes")->items[index].find(name_of(change.kind))->find("for") == nullptr) {
        scenario_.assumptions.emplace_back(fmt::format("changes[{}].{}.for", index, name_of(change.kind)),
                                           yaml::span(change.downtime));
      }
    }
    for (std::size_t index = 0; index < scenario_.faults.size(); ++index) {
      if (const Time downtime = scenario_.faults[index].downtime.center;
          downtime > 0 && document_.find("faults")->items[index].find("for") == nullptr) {
        scenario_.assumptions.emplace_back(
            fmt::format("faults[{}].for", index),
            downtime == forever ? "forever" : fmt::format("{:g}s", to_seconds(downtime)));
      }
    }
  }

 private:
  [[nodiscard]] bool is_disturbed() const { return !scenario_.faults.empty() || !scenario_.changes.empty(); }

  static const Key& key_in(const Keys& keys, std::string_view name) {
    return *std::find_if(keys.begin(), keys.end(), [&](const Key& key) { return key.name == name; });
  }

  void collect_resources() {
    const ResourceSpec& resources = scenario_.broker.resources;
    if (!resources.is_given()) {
      return;
    }
    const core::Version version = scenario_.broker.release.version();
    if (!resources.memory_limit(version)) {
      scenario_.assumptions.emplace_back("broker.memory", "unlimited");
    } else if (!resources.watermark && !resources.relative_watermark) {
      scenario_.assumptions.emplace_back("broker.memory_high_watermark_relative",
                                         fmt::to_string(resources.watermark_share(version)));
    }
    note({}, document_, schema_, {"broker", "idle_memory"});
    if (!resources.disk_free) {
      scenario_.assumptions.emplace_back("broker.disk_free", "unlimited");
    } else if (!resources.disk_free_limit && !resources.relative_disk_free_limit) {
      scenario_.assumptions.emplace_back("broker.disk_free_limit", "50MB");
    }
    if (version != core::Version::v4_2) {
      scenario_.notes.push_back(fmt::format(
          "Memory and disk use follow rules that were measured on RabbitMQ 4.2, and {} may differ.", name_of(version)));
    }
  }

  void collect_publishers() {
    const Keys keys = key_in(schema_, "publishers").children();
    for (std::size_t index = 0; index < scenario_.publishers.size(); ++index) {
      const PublisherSpec& publisher = scenario_.publishers[index];
      const Path prefix{"publishers", publisher.name};
      const DocumentNode& node = document_.find("publishers")->items[index];
      for (const Path& path : {Path{"persistent"}, Path{"mandatory"}, Path{"confirm", "strategy"}}) {
        note(prefix, node, keys, path);
      }
      if (publisher.confirm.strategy > Strategy::single) {
        note(prefix, node, keys, {"confirm", "window"});
      }
      if (publisher.retry) {
        note(prefix, node, keys, {"retry", "max_attempts"});
      } else if (publisher.confirm.strategy != Strategy::none) {
        scenario_.assumptions.emplace_back(to_string({"publishers", publisher.name, "retry"}), "none");
      }
      const bool confirms = publisher.confirm.strategy != Strategy::none;
      const bool has_returns = std::any_of(publisher.classes.begin(), publisher.classes.end(),
                                           [](const MessageClass& message) { return message.mandatory; });
      note_presets(prefix, node, [&](const std::string& key) {
        return key == "on_return"       ? has_returns
               : key == "on_timeout"    ? publisher.confirm.timeout.has_value()
               : key == "on_nack"       ? confirms
               : key == "on_disconnect" ? confirms && is_disturbed()
                                        : !concerns_connection(key) || is_disturbed();
      });
    }
  }

  void collect_consumers() {
    const Keys keys = key_in(schema_, "consumers").children();
    for (std::size_t index = 0; index < scenario_.consumers.size(); ++index) {
      const ConsumerSpec& consumer = scenario_.consumers[index];
      const Path prefix{"consumers", consumer.name};
      const DocumentNode& node = document_.find("consumers")->items[index];
      for (const Path& path : {Path{"ack"}, Path{"prefetch"}, Path{"handler", "time"}}) {
        note(prefix, node, keys, path);
      }
      std::vector<HandlerSpec> handlers = consumer.class_handlers;
      handlers.push_back(consumer.handler);
      const auto undecided = std::find_if(handlers.begin(), handlers.end(), [](const HandlerSpec& handler) {
        return handler.can_fail() && !handler.on_failure && !(handler.retry && handler.retry->recoverer);
      });
      if (undecided != handlers.end()) {
        scenario_.assumptions.emplace_back(to_string({"consumers", consumer.name, "handler", "on_failure"}),
                                           name_of(consumer.ending_of(*undecided).action));
      }
      // Without a prefetch, the buffer decides how many deliveries the broker keeps in memory.
      if (consumer.ack == AckMode::no_ack || (consumer.prefetch == 0 && scenario_.broker.resources.is_given())) {
        note(prefix, node, keys, {"buffer"});
      }
      const bool can_fail = std::any_of(handlers.begin(), handlers.end(), std::mem_fn(&HandlerSpec::can_fail));
      // Without any fault, a slow or failing handler can still lose its channel or its connection.
      const bool can_close = is_disturbed() || can_fail || consumer.handler.time.center > second;
      const bool is_stopped =
          is_stopped_by(scenario_.faults, consumer.name) ||
          std::any_of(scenario_.changes.begin(), scenario_.changes.end(), [&](const ChangeSpec& change) {
            return change.name == consumer.name &&
                   (change.kind == ChangeSpec::Kind::scale_consumer || change.kind == ChangeSpec::Kind::move_consumer);
          });
      if (is_stopped) {
        note(prefix, node, keys, {consumer.on_stop == OnStop::exit ? "on_stop" : "grace_period"});
      }
      const bool has_delay = std::any_of(handlers.begin(), handlers.end(),
                                         [](const HandlerSpec& handler) { return handler.delay.center > 0; });
      note_presets(prefix, node, [&](const std::string& key) {
        return concerns_failure(key)      ? can_fail
               : concerns_stop(key)       ? is_stopped
               : key == "prefetch_grows"  ? has_delay
               : key == "global_prefetch" ? has_delay || consumer.queues.size() > 1
                                          : !concerns_connection(key) || can_close;
      });
    }
  }

  /// The user wrote none of a preset's values, so they are assumptions as much as the schema's defaults are.
  void note_presets(const Path& prefix, const DocumentNode& node,
                    const std::function<bool(const std::string&)>& matters) {
    for (const DocumentNode& item : node.items) {
      Path path = prefix;
      path.push_back(node.kind == DocumentNode::Kind::list ? item.text_of("name") : item.key);
      if (!matters(item.key)) {
        continue;
      }
      if (item.kind != DocumentNode::Kind::scalar && !is_distribution(item)) {
        note_presets(path, item, matters);
      } else if (presets::is_from_preset(item)) {
        scenario_.assumptions.emplace_back(to_string(path),
                                           item.kind == DocumentNode::Kind::scalar
                                               ? item.text
                                               : boost::erase_all_copy(yaml::flow(read_value(item)), "\""));
      }
    }
  }

  /// `path` has one or two parts.
  void note(Path prefix, const DocumentNode& node, const Keys& keys, const Path& path) {
    const DocumentNode* given = node.find(path.front());
    if (given != nullptr && (path.size() == 1 || given->find(path.back()) != nullptr)) {
      return;
    }
    const Key& outer = key_in(keys, path.front());
    prefix.insert(prefix.end(), path.begin(), path.end());
    scenario_.assumptions.emplace_back(
        to_string(prefix), path.size() == 1 ? outer.fallback : key_in(keys_inside(outer), path.back()).fallback);
  }

  const Keys& keys_inside(const Key& section) {
    const auto [place, is_new] = sections_.try_emplace({section.name, section.help.text});
    if (is_new) {
      place->second = section.children();
    }
    return place->second;
  }

  Scenario& scenario_;
  const DocumentNode& document_;
  Keys schema_;
  /// Sections are keyed by name and help text, which together tell a publisher's section from a consumer's.
  std::map<std::pair<std::string_view, std::string_view>, Keys> sections_;
};

}  // namespace

void list_assumptions(Scenario& scenario, const DocumentNode& document) { Assumptions(scenario, document).collect(); }

}  // namespace brokersim
