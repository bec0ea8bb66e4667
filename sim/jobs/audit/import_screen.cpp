#include "sim/jobs/audit/import_screen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "core/amqp/error.hpp"
#include "core/queue/arguments.hpp"
#include "core/routing/exchange.hpp"
#include "sim/formats/input/safe_text.hpp"
#include "sim/scenario/live_broker.hpp"
#include "sim/scenario/policy_keys.hpp"
#include "sim/scenario/queue_refusals.hpp"
#include "sim/scenario/size_limits.hpp"

namespace brokersim::audit {
namespace {

/// The broker's error for the declaration; empty if it is accepted.
template <typename Declare>
std::string refusal_of(Declare declare) {
  try {
    declare();
    return "";
  } catch (const core::AmqpError& error) {
    return error.what();
  }
}

bool is_a_pattern(const DocumentNode* node) {
  try {
    return node != nullptr && node->kind == DocumentNode::Kind::scalar && Pattern(node->text).source() == node->text;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

void erase_key(DocumentNode& map, std::string_view key) {
  std::erase_if(map.items, [&](const DocumentNode& item) { return item.key == key; });
}

/// Any plugin can add a name, so an unknown name is a mistake only if it is much like a known name.
std::string slip_for(const std::string& name, const std::vector<std::string>& known) {
  return std::find(known.begin(), known.end(), name) == known.end() ? likely_meant(name, known) : "";
}

class Screen {
 public:
  Screen(DocumentNode& definitions, const Importer& importer)
      : definitions_(definitions), importer_(importer), limits_(importer.release.limits()) {
    // An export from 4.3 or later that has transient queues comes from a broker that is set to permit them.
    const std::string version = exporting_version(definitions);
    limits_.permits_transient_queues |= core::match_version(version) && !is_older(version, {4, 3, 0});
  }

  std::vector<Topology::Refusal> run() {
    default_types_[""] = default_queue_type_in(definitions_);
    screen("vhosts", "vhost", &Screen::screen_vhost);
    screen("users", "user", &Screen::screen_user);
    screen("permissions", "permission", &Screen::screen_permission);
    screen("topic_permissions", "topic permission", &Screen::screen_permission);
    screen("exchanges", "exchange", &Screen::screen_exchange);
    screen("queues", "queue", &Screen::screen_queue);
    screen("policies", "policy", &Screen::screen_named_policy);
    screen("parameters", "parameter", &Screen::screen_parameter);
    screen("bindings", "binding", &Screen::screen_binding);
    return std::move(refusals_);
  }

 private:
  void screen(const std::string& list, const char* noun, void (Screen::*examine)(DocumentNode&, Objections&)) {
    DocumentNode* entries = definitions_.find(list);
    if (entries == nullptr) {
      return;
    }
    // User names are kept out of all output.
    const bool is_personal = list == "users" || list.ends_with("permissions");
    if (!is_personal) {
      static_cast<void>(limited_items(*entries));
    }
    std::vector<DocumentNode> kept;
    for (std::size_t index = 0; index < entries->items.size(); ++index) {
      DocumentNode& entry = entries->items[index];
      Objections objections;
      if (entry.kind == DocumentNode::Kind::map) {
        (this->*examine)(entry, objections);
        check_vhost_of(entry, list, objections);
      }
      if (!objections.reasons.empty()) {
        const std::string name =
            list == "bindings" ? entry.text_of("source") + "->" + entry.text_of("destination") : entry.text_of("name");
        refusals_.push_back(
            {list == "vhosts" ? entry.text_of("name", "/") : entry.text_of("vhost", "/"),
             is_personal || name.empty() ? fmt::format("{}[{}]", list, index) : without_passwords(name),
             without_passwords(fmt::format("the {} is refused: {}", noun, fmt::join(objections.reasons, "; "))),
             entry.where});
      }
      if (!objections.is_unreadable) {
        kept.push_back(std::move(entry));
      }
    }
    entries->items = std::move(kept);
  }

  /// A file without a list of vhosts is meant for a vhost that exists already.
  void check_vhost_of(const DocumentNode& entry, const std::string& list, Objections& objections) {
    if (!importer_.is_literal || definitions_.find("vhosts") == nullptr || list == "vhosts" || list == "users") {
      return;
    }
    if (entry.find("vhost") == nullptr) {
      objections.reasons.emplace_back("it has no \"vhost\"");
    } else if (const std::string vhost = entry.text_of("vhost"); vhost != "/" && vhosts_.insert(vhost).second) {
      refusals_.push_back({vhost, "vhosts", "the vhost is used, and is not in the list of vhosts", entry.where});
    }
  }

  void screen_vhost(DocumentNode& vhost, Objections& objections) {
    objections.require(vhost, "name");
    vhosts_.insert(vhost.text_of("name"));
    const std::string type = default_types_[vhost.text_of("name")] = default_queue_type_in(vhost);
    static const Pattern valid("^(rabbit_)?(classic|quorum|stream|undefined|)(_queue)?$");
    if (!valid.found_in(type)) {
      objections.reasons.push_back(fmt::format("'{}' is no type of queue", type));
    }
  }

  void screen_user(DocumentNode& user, Objections& objections) {
    objections.require(user, "name");
    if (user.find("administrator") == nullptr) {
      objections.require(user, "tags");
    }
    users_.insert(user.text_of("name"));
  }

  /// Users are often taken out of a file before it is shared, which leaves their permissions behind.
  void screen_permission(DocumentNode& permission, Objections& objections) {
    objections.require(permission, "user");
    if (const std::string user = permission.text_of("user", "guest");
        user != "guest" && !users_.empty() && !users_.contains(user)) {
      objections.reasons.emplace_back("its user is not in the list of users");
    }
    for (const char* key : {"configure", "write", "read"}) {
      const bool is_needed = key != std::string_view("configure") || permission.find("exchange") == nullptr;
      if (is_needed && !is_a_pattern(permission.find(key))) {
        objections.reasons.push_back(fmt::format("\"{}\" must be a regular expression", key));
      }
    }
  }

  core::Table arguments_of(DocumentNode& entry, Objections& objections) const {
    DocumentNode* arguments = entry.find("arguments");
    if (arguments == nullptr || !importer_.is_literal) {
      return arguments != nullptr ? importer_.settings_in(*arguments) : core::Table{};
    }
    if (arguments->kind != DocumentNode::Kind::map &&
        (arguments->kind != DocumentNode::Kind::list || !arguments->items.empty())) {
      objections.reasons.emplace_back("\"arguments\" must be an object");
      erase_key(entry, "arguments");
      return {};
    }
    std::erase_if(arguments->items, [&](const DocumentNode& argument) {
      if (argument.kind == DocumentNode::Kind::null) {
        objections.reasons.push_back(fmt::format("the argument '{}' is null", argument.key));
      }
      return argument.kind == DocumentNode::Kind::null;
    });
    return importer_.settings_in(*arguments);
  }

  void screen_exchange(DocumentNode& exchange, Objections& objections) {
    static const std::vector<std::string> types{"direct",           "fanout", "topic", "headers", "x-delayed-message",
                                                "x-consistent-hash"};
    objections.require(exchange, "name");
    core::method::ExchangeDeclare declared{.exchange = exchange.text_of("name"),
                                           .type = exchange.text_of("type", "direct")};
    // An import skips the default exchange and names that start with `amq.`, whatever the file says about them.
    if (declared.exchange.empty() || declared.exchange.starts_with("amq.")) {
      static const Pattern built_in(R"(^(amq\.(direct|fanout|topic|headers|match|rabbitmq\.(trace|log|event)))?$)");
      if (!built_in.found_in(declared.exchange)) {
        skipped_.emplace("exchange", exchange.text_of("vhost", "/"), declared.exchange);
      }
      return;
    }
    if (importer_.is_literal && exchange.find("type") == nullptr) {
      objections.reasons.emplace_back("it has no \"type\"");
    }
    const std::string meant = slip_for(declared.type, types);
    if (!meant.empty() ||
        (!declared.type.starts_with("x-") && core::matching_of(declared) == core::Matching::unmodelled)) {
      objections.reasons.push_back(fmt::format("'{}' is no type of exchange{}", declared.type,
                                               meant.empty() ? "" : "; did you mean '" + meant + "'?"));
    }
    declared.arguments = arguments_of(exchange, objections);
    // An import does not check the alternate exchange.
    declared.arguments.erase("alternate-exchange");
    std::string reason = refusal_of([&] { static_cast<void>(core::Exchange(declared)); });
    if (const std::string exporter = exporting_version(definitions_);
        declared.type == core::delayed_exchange_type && importer_.release.version() == core::Version::v4_3 &&
        (!core::match_version(exporter) || is_older(exporter, {4, 3, 0}))) {
      reason = "the delayed-message plugin cannot run on 4.3, which has no Mnesia";
    }
    if (!reason.empty()) {
      objections.reasons.push_back(std::move(reason));
      // The exchange gets a type that is not modelled, so that its bindings stay valid.
      exchange.find("type")->text += " (refused)";
    } else if (declared.type != "direct" && declared.type != "topic") {
      exchanges_.try_emplace({exchange.text_of("vhost", "/"), declared.exchange}, declared);
    }
  }

  bool flag_of(DocumentNode& queue, const char* key, bool usual, Objections& objections) const {
    const DocumentNode* flag = queue.find(key);
    if (flag == nullptr || !importer_.is_literal) {
      return flag != nullptr && flag->kind != DocumentNode::Kind::null ? read_flag(*flag) : usual;
    }
    const core::Value value = read_value(*flag);
    if (value.as<bool>() != nullptr) {
      return *value.as<bool>();
    }
    objections.reasons.push_back(fmt::format("\"{}\" must be true or false, without quotes", key));
    if (flag->text != "true" && flag->text != "false") {
      erase_key(queue, key);
      return usual;
    }
    return flag->text == "true";
  }

  [[nodiscard]] core::method::QueueDeclare completed_in(const std::string& vhost,
                                                        const core::method::QueueDeclare& declared) const {
    const auto type = default_types_.find(vhost);
    return core::completed(
        declared,
        core::queue_type_of({.arguments = {{"x-queue-type", {type != default_types_.end() ? type->second : ""}}}}));
  }

  [[nodiscard]] std::string refusal_of_queue(const core::method::QueueDeclare& declared,
                                             const std::string& vhost) const {
    const core::method::QueueDeclare complete = completed_in(vhost, declared);
    if (const core::Value* age = core::find(complete.arguments, "x-max-age"); age != nullptr && !is_an_age(*age)) {
      return "invalid arg 'x-max-age': expected a number with one of the units Y, M, D, h, m and s";
    }
    return refusal_of([&] {
      core::check_new_queue(complete);
      core::check_for_version(complete, nullptr, limits_);
    });
  }

  void screen_queue(DocumentNode& queue, Objections& objections) {
    objections.require(queue, "name");
    ++queue_counts_[queue.text_of("vhost", "/")];
    core::method::QueueDeclare declared{.queue = queue.text_of("name")};
    declared.durable = flag_of(queue, "durable", true, objections);
    declared.auto_delete = flag_of(queue, "auto_delete", false, objections);
    declared.arguments = arguments_of(queue, objections);
    if (declared.queue.starts_with("amq.")) {
      skipped_.emplace("queue", queue.text_of("vhost", "/"), declared.queue);
    }
    const std::string vhost = queue.text_of("vhost");
    const std::string reason = refusal_of_queue(declared, vhost);
    if (reason.empty()) {
      return;
    }
    objections.reasons.push_back(reason);
    core::method::QueueDeclare complete = completed_in(vhost, declared);
    for (const QueueRefusal& further : take_out_refused(complete, limits_)) {
      if (further.error != reason) {
        objections.reasons.push_back(further.error);
      }
    }
    // The valid arguments are kept, and the queue's type is tried first. The others are sorted, so a dead-letter
    // exchange comes before its routing key.
    core::Table given = std::exchange(declared.arguments, {});
    const std::string refusal_without_any = refusal_of_queue(declared, vhost);
    const auto keep_if_valid = [&](const std::string& name, const core::Value& value) {
      declared.arguments[name] = value;
      if (const std::string now = refusal_of_queue(declared, vhost); !now.empty() && now != refusal_without_any) {
        declared.arguments.erase(name);
        erase_key(*queue.find("arguments"), name);
      }
    };
    if (const auto type = given.extract("x-queue-type")) {
      keep_if_valid(type.key(), type.mapped());
    }
    for (const auto& [name, value] : given) {
      keep_if_valid(name, value);
    }
  }

  void screen_named_policy(DocumentNode& policy, Objections& objections) {
    objections.require(policy, "name");
    screen_policy(policy, false, importer_, objections);
  }

  void screen_parameter(DocumentNode& parameter, Objections& objections) {
    for (const char* key : {"name", "component", "value"}) {
      objections.require(parameter, key);
    }
    if (objections.is_unreadable) {
      return;
    }
    const std::string component = parameter.text_of("component");
    DocumentNode& value = *parameter.find("value");
    if (const std::string meant = slip_for(component, {"operator_policy", "shovel", "vhost-limits", "federation",
                                                       "federation-upstream", "federation-upstream-set", "policy"});
        !meant.empty()) {
      objections.reasons.push_back(fmt::format("'{}' is no component; did you mean '{}'?", component, meant));
    } else if (component == "operator_policy") {
      screen_policy(value, true, importer_, objections);
    } else if (component == "shovel" && importer_.is_literal) {
      objections.require(value, "src-uri");
      objections.require(value, "dest-uri");
    } else if (const DocumentNode* limit = component == "vhost-limits" ? value.find("max-queues") : nullptr) {
      const std::int64_t most = core::find_as<std::int64_t>(read_table(value), limit->key).value_or(-1);
      if (const std::int64_t count = queue_counts_[parameter.text_of("vhost", "/")]; most >= 0 && count > most) {
        objections.reasons.push_back(fmt::format("max-queues allows {} of the vhost's {} queues", most, count));
      }
    }
  }

  void screen_binding(DocumentNode& binding, Objections& objections) {
    objections.require(binding, "source");
    objections.require(binding, "destination");
    const std::string kind = binding.text_of("destination_type", importer_.is_literal ? "" : "queue");
    if (kind != "queue" && kind != "exchange") {
      objections.reasons.emplace_back("\"destination_type\" must be queue or exchange");
      erase_key(binding, "destination_type");
    }
    if (const DocumentNode* key = binding.find("routing_key"); importer_.is_literal && key != nullptr &&
                                                               key->kind == DocumentNode::Kind::scalar &&
                                                               read_value(*key).as<std::string>() == nullptr) {
      objections.reasons.emplace_back("\"routing_key\" must be a string");
    }
    const std::string vhost = binding.text_of("vhost", "/");
    const std::string source_name = binding.text_of("source");
    if (!source_name.empty() && (skipped_.contains({"exchange", vhost, source_name}) ||
                                 skipped_.contains({kind, vhost, binding.text_of("destination")}))) {
      objections.reasons.emplace_back("an import skips what has a name that starts with amq.");
    }
    const core::Binding bound{binding.text_of("routing_key"), "", false, arguments_of(binding, objections)};
    const auto source = exchanges_.find({vhost, source_name});
    std::string reason = source != exchanges_.end() ? refusal_of([&] { source->second.check(bound); }) : "";
    if (!reason.empty()) {
      objections.reasons.push_back(std::move(reason));
      objections.is_unreadable = true;
    }
  }

  using Name = std::pair<std::string, std::string>;

  DocumentNode& definitions_;
  const Importer& importer_;
  core::BrokerConfig limits_;
  std::set<std::string> vhosts_;
  std::set<std::string> users_;
  /// The default queue type of each vhost. The export of a single vhost does not name it, so its key is empty.
  std::map<std::string, std::string> default_types_;
  std::map<std::string, std::int64_t> queue_counts_;
  /// What an import skips, by kind, vhost and name.
  std::set<std::tuple<std::string, std::string, std::string>> skipped_;
  /// The exchanges that may refuse a binding.
  std::map<Name, core::Exchange> exchanges_;
  std::vector<Topology::Refusal> refusals_;
};

}  // namespace

core::Table Importer::settings_in(const DocumentNode& table) const {
  return is_literal ? read_table(table) : read_settings(table);
}

void Objections::require(const DocumentNode& entry, const char* key) {
  if (const DocumentNode* value = entry.find(key); value == nullptr || value->kind == DocumentNode::Kind::null) {
    reasons.push_back(fmt::format("it has no \"{}\"", key));
    is_unreadable = true;
  }
}

std::vector<Topology::Refusal> screen_import(DocumentNode& definitions, const Importer& importer) {
  return Screen(definitions, importer).run();
}

}  // namespace brokersim::audit
