#include "sim/scenario/presets/stream_topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>

#include "sim/formats/input/scalars.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {
namespace {

void put_text(DocumentNode& map, const std::string& key, const std::string& text, const Location& where) {
  map.items.push_back({.kind = DocumentNode::Kind::scalar, .quoted = true, .key = key, .text = text, .where = where});
}

/// For a number or a boolean.
void put_plain(DocumentNode& map, const std::string& key, const std::string& text, const Location& where) {
  put_text(map, key, text, where);
  map.items.back().quoted = false;
}

DocumentNode no_arguments(const Location& where) {
  return {.kind = DocumentNode::Kind::map, .key = "arguments", .where = where};
}

core::Table arguments_in(const DocumentNode& entry) {
  const DocumentNode* arguments = entry.find("arguments");
  return arguments != nullptr ? read_table(*arguments) : core::Table{};
}

/// A broker refuses to declare an object again unless this text is the same.
std::string nature_of(const std::string& type, bool is_durable, bool auto_deletes, core::Table arguments) {
  if (core::find_as<std::string>(arguments, "x-queue-type") == "classic") {
    arguments.erase("x-queue-type");
  }
  return fmt::format("{}{}{}{}", type.empty() ? "" : type + ", ", is_durable ? "durable" : "not durable",
                     auto_deletes ? ", auto-delete" : "", arguments.empty() ? "" : ", " + core::to_string({arguments}));
}

std::string nature_of(const DocumentNode& entry) {
  return nature_of(entry.text_of("type"), entry.text_of("durable", "true") == "true",
                   entry.text_of("auto_delete") == "true", arguments_in(entry));
}

struct Existing {
  bool is_imported;
  std::string nature;
};

std::optional<Existing> existing(const Topology& topology, const DocumentNode& entry) {
  const std::string vhost = entry.text_of("vhost");
  const std::string name = entry.text_of("name");
  for (const Topology::Exchange& each : topology.exchanges) {
    if (const auto& declared = each.declaration;
        entry.key == "exchanges" && each.vhost == vhost && declared.exchange == name) {
      return Existing{each.is_imported,
                      nature_of(declared.type, declared.durable, declared.auto_delete, declared.arguments)};
    }
  }
  for (const Topology::Queue& each : topology.queues) {
    if (const auto& declared = each.declaration;
        entry.key == "queues" && each.vhost == vhost && declared.queue == name) {
      return Existing{each.is_imported, nature_of("", declared.durable, declared.auto_delete, declared.arguments)};
    }
  }
  return std::nullopt;
}

void add_lacking(DocumentNode& own, const DocumentNode& declared) {
  own.kind = own.kind == DocumentNode::Kind::null ? DocumentNode::Kind::map : own.kind;
  // The binder's routing key for dead letters is one for the binder's exchange.
  const bool has_own_address = own.text_of("x-dead-letter-exchange", declared.text_of("x-dead-letter-exchange")) !=
                               declared.text_of("x-dead-letter-exchange");
  const bool has_own_type = own.text_of("type", declared.text_of("type")) != declared.text_of("type");
  for (const DocumentNode& item : declared.items) {
    DocumentNode* known = own.find(item.key);
    if (known == nullptr && !(has_own_address && item.key == "x-dead-letter-routing-key")) {
      own.items.push_back(item);
    } else if (item.key == "arguments" && !has_own_type) {
      add_lacking(*known, item);
    }
  }
}

}  // namespace

void Provisioner::provision(const StreamBinding& binding, const std::vector<StreamBinding::Queue>& queues,
                            const std::string& vhost) {
  binding_ = &binding;
  vhost_ = vhost;
  for (const std::string& destination : binding.destinations()) {
    declare_exchange(binding.exchange_for(destination));
  }
  for (const StreamBinding::Queue& queue : queues) {
    if (binding.rabbit_flag("bind-queue", true)) {
      declare_queue(queue);
    }
    if (!queue.group.empty() && binding.rabbit_flag("auto-bind-dlq") &&
        binding.rabbit_flag("durable-subscription", true)) {
      declare_dead_letter_queue(queue);
    }
  }
}

DocumentNode Provisioner::entry(const Property& origin, const std::string& name) const {
  DocumentNode node{.kind = DocumentNode::Kind::map, .where = origin.where};
  put_text(node, "name", name, origin.where);
  put_text(node, "vhost", vhost_, origin.where);
  return node;
}

void Provisioner::declare_exchange(const std::string& name) {
  const Property& origin = binding_->origin();
  DocumentNode exchange = entry(origin, name);
  DocumentNode arguments = no_arguments(origin.where);
  declare_alternate(arguments);
  if (!binding_->rabbit_flag("declare-exchange", true)) {
    return;
  }
  const Property type = binding_->rabbit("exchange-type").value_or(Property{origin.name, "topic", origin.where});
  const bool delays = binding_->rabbit_flag("delayed-exchange");
  put_text(exchange, "type", delays ? "x-delayed-message" : type.value, type.where);
  if (delays) {
    put_text(arguments, "x-delayed-type", type.value, type.where);
  }
  for (const auto& [key, own] : {std::pair{"exchange-durable", "durable"}, {"exchange-auto-delete", "auto_delete"}}) {
    if (const auto given = binding_->rabbit(key)) {
      put_plain(exchange, own, flag_of(*given) ? "true" : "false", given->where);
    }
  }
  exchange.items.push_back(std::move(arguments));
  add("exchanges", std::move(exchange));
}

// With `exists`, the binder leaves out the argument too.
void Provisioner::declare_alternate(DocumentNode& arguments) {
  const auto name = binding_->is_input() ? std::nullopt : binding_->rabbit("alternate-exchange.name");
  if (!name || binding_->rabbit_flag("alternate-exchange.exists")) {
    return;
  }
  put_text(arguments, "alternate-exchange", name->value, name->where);
  DocumentNode exchange = entry(*name, name->value);
  put_text(exchange, "type", binding_->rabbit_text("alternate-exchange.type", "topic"), name->where);
  add("exchanges", std::move(exchange));
  if (const auto queue = binding_->rabbit("alternate-exchange.binding.queue")) {
    add("queues", entry(*queue, queue->value));
    bind(*queue, name->value, queue->value, binding_->rabbit_text("alternate-exchange.binding.routing-key", "#"), "");
  }
}

DocumentNode Provisioner::limits(const std::string& start) const {
  DocumentNode arguments = no_arguments(binding_->origin().where);
  const auto add_number = [&](const std::string& key, const char* argument) {
    if (const auto given = binding_->rabbit(start + key); given && arguments.find(argument) == nullptr) {
      put_plain(arguments, argument, std::to_string(integer_of(*given, -1, 0x7FFF'FFFF)), given->where);
    }
  };
  const auto add_if = [&](const std::string& key, const char* argument, const std::string& value) {
    const auto given = binding_->rabbit(start + key);
    if (given && flag_of(*given)) {
      put_plain(arguments, argument, value, given->where);
    }
    return given && flag_of(*given);
  };
  add_number("ttl", "x-message-ttl");
  add_number("expires", "x-expires");
  add_number("max-length", "x-max-length");
  add_number("max-length-bytes", "x-max-length-bytes");
  add_number("queue-max-priority", "x-max-priority");
  add_number("max-priority", "x-max-priority");
  add_if("lazy", "x-queue-mode", "lazy");
  add_if("single-active-consumer", "x-single-active-consumer", "true");
  if (add_if("quorum.enabled", "x-queue-type", "quorum")) {
    add_number("quorum.delivery-limit", "x-delivery-limit");
    add_number("quorum.initial-group-size", "x-quorum-initial-group-size");
  }
  if (const auto overflow = binding_->rabbit(start + "overflow-behavior")) {
    put_text(arguments, "x-overflow", overflow->value, overflow->where);
  }
  return arguments;
}

void Provisioner::declare_queue(const StreamBinding::Queue& queue) {
  const Property& origin = binding_->origin();
  DocumentNode declared = entry(origin, queue.name());
  if (queue.group.empty() || !binding_->rabbit_flag("durable-subscription", true)) {
    const Location where = binding_->rabbit("durable-subscription").value_or(origin).where;
    put_plain(declared, "durable", "false", where);
    put_plain(declared, "auto_delete", "true", where);
  }
  DocumentNode& arguments = declared.items.emplace_back(limits(""));
  if (const auto parks = binding_->rabbit("auto-bind-dlq"); parks && flag_of(*parks)) {
    put_text(arguments, "x-dead-letter-exchange", binding_->dead_letter_exchange(), parks->where);
    put_text(arguments, "x-dead-letter-routing-key", binding_->rabbit_text("dead-letter-routing-key", queue.name()),
             parks->where);
  }
  add("queues", std::move(declared));

  const auto given = binding_->rabbit("binding-routing-key");
  std::vector<std::string> keys{given ? given->value : queue.partition ? queue.destination : "#"};
  if (const auto delimiter = binding_->rabbit("binding-routing-key-delimiter"); given && delimiter) {
    boost::iter_split(keys, given->value, boost::first_finder(delimiter->value));
  }
  const std::string type = binding_->rabbit_text("exchange-type", "topic");
  const std::vector<std::string> bindable{"topic", "direct", "headers", queue.partition ? "topic" : "fanout"};
  if (std::find(bindable.begin(), bindable.end(), type) == bindable.end()) {
    const Property named = binding_->rabbit("exchange-type").value_or(origin);
    throw InputError(named.where, shown_name(named) + ": the binder refuses to bind this queue to such an exchange");
  }
  for (const std::string& key : keys) {
    bind(given.value_or(origin), binding_->exchange_for(queue.destination), queue.name(),
         type == "headers" || type == "fanout" ? ""
         : queue.partition                     ? fmt::format("{}-{}", key, *queue.partition)
                                               : key,
         type == "headers" ? "queue-binding-arguments" : "");
  }
}

void Provisioner::declare_dead_letter_queue(const StreamBinding::Queue& queue) {
  const Property origin = binding_->rabbit("auto-bind-dlq").value_or(binding_->origin());
  const std::string name = binding_->rabbit_text("dead-letter-queue-name", queue.base + ".dlq");
  DocumentNode declared = entry(origin, name);
  DocumentNode& arguments = declared.items.emplace_back(limits("dlq-"));
  for (const std::string key : {"dead-letter-exchange", "dead-letter-routing-key"}) {
    if (const auto given = binding_->rabbit("dlq-" + key, true)) {
      put_text(arguments, "x-" + key, given->value, given->where);
    }
  }
  add("queues", std::move(declared));
  const std::string source = binding_->dead_letter_exchange();
  if (binding_->rabbit_flag("declare-dlx", true)) {
    DocumentNode exchange = entry(origin, source);
    put_text(exchange, "type", binding_->rabbit_text("dead-letter-exchange-type", "direct"), origin.where);
    add("exchanges", std::move(exchange));
  }
  bind(origin, source, name, binding_->rabbit_text("dead-letter-routing-key", queue.name()), "dlq-binding-arguments");
  if (binding_->is_input() && binding_->rabbit_flag("republish-to-dlq", true)) {
    bind(origin, source, name, queue.base, "dlq-binding-arguments");
  }
}

void Provisioner::bind(const Property& origin, const std::string& source, const std::string& queue,
                       const std::string& key, const std::string& arguments_key) {
  if (source.empty()) {
    return;
  }
  DocumentNode& binding =
      entries_.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map, .key = "bindings", .where = origin.where});
  for (const auto& [name, text] :
       {std::pair{"vhost", vhost_}, {"source", source}, {"destination", queue}, {"routing_key", key}}) {
    put_text(binding, name, text, origin.where);
  }
  DocumentNode& arguments = binding.items.emplace_back(no_arguments(origin.where));
  if (!arguments_key.empty()) {
    for (const auto& [name, property] : binding_->entries(arguments_key, true)) {
      put_text(arguments, name, property.value, property.where);
    }
  }
}

void Provisioner::add(const std::string& list, DocumentNode entry) {
  entry.key = list;
  const std::string name = entry.text_of("name");
  if (name.empty() || (list == "exchanges" && name.starts_with("amq."))) {
    return;
  }
  const std::optional<Existing> written = existing(written_, entry);
  if (written && written->is_imported) {
    if (written->nature != nature_of(entry)) {
      binding_->environment().note(
          binding_->origin(),
          fmt::format("declares '{}' as {}, which the broker refuses: the definitions have it as {}, "
                      "and so does the run",
                      name, nature_of(entry), written->nature));
    }
    return;
  }
  const auto earlier = std::find_if(entries_.begin(), entries_.end(), [&](const DocumentNode& each) {
    return each.key == list && each.text_of("name") == name && each.text_of("vhost") == vhost_;
  });
  if (earlier == entries_.end()) {
    entries_.push_back(std::move(entry));
  } else if (!written && nature_of(*earlier) != nature_of(entry)) {
    throw entry.error(
        fmt::format("the binding {} declares '{}' as {}, and another as {}. The broker keeps whichever "
                    "comes first: write that one in the scenario's `{}`",
                    binding_->name(), name, nature_of(entry), nature_of(*earlier), list));
  }
}

void Provisioner::add_to(DocumentNode& scenario) const {
  for (const DocumentNode& entry : entries_) {
    DocumentNode* list = scenario.find(entry.key);
    list = list != nullptr ? list : &scenario.items.emplace_back(DocumentNode{.key = entry.key, .where = entry.where});
    list->kind = list->kind == DocumentNode::Kind::null ? DocumentNode::Kind::list : list->kind;
    const auto own = std::find_if(list->items.begin(), list->items.end(), [&](const DocumentNode& each) {
      return entry.key != "bindings" && each.text_of("name") == entry.text_of("name") &&
             each.text_of("vhost", written_.default_vhost) == entry.text_of("vhost");
    });
    if (own == list->items.end()) {
      list->items.emplace_back(entry).key.clear();
    } else {
      add_lacking(*own, entry);
    }
  }
}

}  // namespace brokersim::spring
