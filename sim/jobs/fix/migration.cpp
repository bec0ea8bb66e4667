#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/queue/arguments.hpp"
#include "sim/jobs/fix/plan.hpp"

namespace brokersim::fix {
namespace {

/// Such as "durable: true" or "no x-max-length", for each part of a declaration that differs.
std::string reason_for(const Difference& it) {
  const auto flat = [](Json entry) {
    const Json arguments = entry.at("arguments");
    entry.erase("arguments");
    if (arguments.contains("x-queue-type")) {
      entry.erase("type");
    }
    entry.update(arguments);
    return entry;
  };
  const Json before = flat(it.before);
  const Json after = flat(it.after);
  std::vector<std::string> parts;
  for (const auto& [key, value] : after.items()) {
    if (before.value(key, Json()) != value) {
      parts.push_back(key + ": " +
                      (value.is_string() && !value.get_ref<const std::string&>().empty() ? value.get<std::string>()
                                                                                         : value.dump()));
    }
  }
  for (const auto& [key, value] : before.items()) {
    if (!after.contains(key)) {
      parts.push_back("no " + key);
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// The steps that replace one queue or exchange by another of the same name, on a broker that has had the commands.
class Migration {
 public:
  Migration(const Difference& difference, const Scenario& after, const core::Policies& policies)
      : old_entry_(difference.before),
        entry_(difference.after),
        vhost_(entry_.at("vhost")),
        name_(entry_.at("name")),
        is_queue_(difference.list == "queues"),
        after_(after),
        policies_(policies) {
    for (const Topology::Binding& binding : after.topology.bindings) {
      const core::method::Bind& it = binding.declaration;
      if (binding.vhost == vhost_ &&
          ((it.destination == name_ && it.to_exchange != is_queue_) || (!is_queue_ && it.source == name_))) {
        bindings_.push_back(entry_of(binding));
      }
    }
  }

  Json steps() {
    if (is_queue_) {
      const Json interim = interim_queue();
      replace_queue(old_entry_, interim);
      replace_queue(interim, entry_);
    } else {
      add("delete_exchange", {{"name", name_}, {"vhost", vhost_}});
      add("declare_exchange", entry_);
      for (const Json& binding : bindings_) {
        add("bind", binding);
      }
    }
    return std::move(steps_);
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    const std::string declaring =
        "A client that declares it must declare it in the new way, or the broker closes its channel.";
    if (!is_queue_) {
      return {"Stop all that sends to it until the last step.", declaring};
    }
    return {"Stop all that sends to it by name, through the default exchange, until the last step.", declaring};
  }

 private:
  void add(const char* action, Json operands, const char* wait = nullptr) {
    if (vhost_ == after_.topology.default_vhost) {
      operands.erase("vhost");
    }
    if (operands.value("destination_type", "") == "queue") {
      operands.erase("destination_type");
    }
    if (operands.contains("arguments") && operands.at("arguments").empty()) {
      operands.erase("arguments");
    }
    if (is_queue_) {
      operands.erase("type");
    }
    Json& step = steps_.emplace_back(wait != nullptr ? Json{{"after", wait}} : Json::object());
    step[action] = std::move(operands);
  }

  /// A queue cannot be renamed, so its messages wait in another one. No pattern knows that queue's name, so it takes
  /// the keys of the policy as arguments.
  [[nodiscard]] Json interim_queue() const {
    Json queue = entry_;
    std::string name = name_.substr(0, name_.size() <= 200 ? std::string::npos : 0) + ".moving";
    for (const auto names = after_.topology.queue_names(vhost_); std::ranges::count(names, name) > 0;) {
      name += "2";
    }
    queue["name"] = name;
    const core::QueueType type =
        core::queue_type_of({.arguments = {{"x-queue-type", {entry_.at("type").get<std::string>()}}}});
    for (const auto& [key, value] : policies_.definition_for({name_, type})) {
      if (key.starts_with("dead-letter-") || key == "overflow" || key == "delivery-limit") {
        queue["arguments"].emplace("x-" + key, json_of(value));
      }
    }
    for (const char* limit : {"x-max-length", "x-max-length-bytes", "x-expires"}) {
      queue["arguments"].erase(limit);
    }
    queue["auto_delete"] = false;
    return queue;
  }

  // The consumers move last, since an auto-delete queue would go with them and take its messages along.
  void replace_queue(const Json& from, const Json& to) {
    add("declare_queue", to, "1s");
    for (const auto& [action, queue] : {std::pair{"bind", &to}, {"unbind", &from}}) {
      for (Json binding : bindings_) {
        binding["destination"] = queue->at("name");
        add(action, std::move(binding));
      }
    }
    const Json shovel{{"from", from.at("name")}, {"to", to.at("name")}, {"vhost", vhost_}};
    add("shovel", shovel);
    bool has_moved = false;
    for (const ConsumerSpec& consumer : after_.consumers) {
      if (consumer.vhost == vhost_ && !consumer.shovel && consumer.consumes(name_)) {
        std::vector<std::string> queues = consumer.queues;
        std::ranges::replace(queues, name_, to.at("name").get<std::string>());
        add("move_consumer", {{"name", consumer.name}, {"to", queues}});
        has_moved = true;
      }
    }
    if (has_moved && from.at("auto_delete") == true) {
      return;
    }
    // The consumers may have given messages back.
    if (has_moved) {
      add("shovel", shovel, "1s");
    }
    add("delete_queue", {{"name", from.at("name")}, {"vhost", vhost_}}, "1s");
  }

  const Json& old_entry_;
  const Json& entry_;
  std::string vhost_;
  std::string name_;
  bool is_queue_;
  const Scenario& after_;
  const core::Policies& policies_;
  std::vector<Json> bindings_;
  Json steps_ = Json::array();
};

}  // namespace

Json migrations_for(const Differences& differences, const Version& after) {
  std::map<std::string, core::Policies> policies;
  for (const Topology::Policy& policy : after.scenario.topology.policies) {
    policies[policy.vhost].set(policy.declaration);
  }
  Json migrations = Json::array();
  for (const Difference& it : differences) {
    if (it.is_alteration() && (it.list == "queues" || it.list == "exchanges")) {
      Migration migration(it, after.scenario, policies[it.after.at("vhost")]);
      migrations.push_back({{"kind", it.list == "queues" ? "queue" : "exchange"},
                            {"vhost", it.after.at("vhost")},
                            {"name", it.after.at("name")},
                            {"needs", reason_for(it)},
                            {"warnings", migration.warnings()},
                            {"changes", migration.steps()}});
    }
  }
  return migrations;
}

}  // namespace brokersim::fix
