#include "sim/jobs/script/step.hpp"

#include <map>

#include "sim/scenario/policy_keys.hpp"

namespace brokersim {
namespace {

namespace method = core::method;
using Action = Step::Action;
using method::Outcome;

Key name(std::string_view field, std::string& target) { return key(field, target, formats::short_text(), unset); }
Key flag(std::string_view field, bool& target) { return key(field, target, formats::flag(), unset); }
Key arguments(core::Table& target) { return key("arguments", target, formats::table(), unset); }
Key delivery_tag(method::Settle& settle) {
  return key("delivery_tag", settle.delivery_tag, formats::integer(0, formats::largest_count), unset);
}

Key requeue(method::Settle& settle) {
  const Format<Outcome> outcome{
      "boolean", [](const DocumentNode& node) { return read_flag(node) ? Outcome::requeue : Outcome::discard; }};
  return key("requeue", settle.outcome, outcome, "true");
}

core::Table read_properties(const DocumentNode& node) {
  core::Table properties;
  Keys keys;
  const auto add = [&](std::string_view field, auto format) {
    keys.push_back({field, {}, unset, {}, [&properties, format](const DocumentNode& given) {
                      properties[given.key] = {format.parse(given)};
                    }});
  };
  for (const char* field : {"content_type", "content_encoding", "correlation_id", "reply_to", "expiration",
                            "message_id", "type", "user_id", "app_id"}) {
    add(field, formats::short_text());
  }
  add("headers", formats::table());
  add("delivery_mode", formats::integer(0, 255));
  add("priority", formats::integer(0, 255));
  add("timestamp", formats::integer(0, formats::largest_count));
  read_keys(node, keys);
  return properties;
}

template <bool Unbind>
Keys exchange_binding(Action& action) {
  auto& bind = action.emplace<method::Bind>(method::Bind{.to_exchange = true, .unbind = Unbind});
  return {name("destination", bind.destination), name("source", bind.source), name("routing_key", bind.routing_key),
          flag("no_wait", bind.no_wait), arguments(bind.arguments)};
}

template <bool Unbind>
Keys queue_binding(Action& action) {
  auto& bind = action.emplace<method::Bind>(method::Bind{.unbind = Unbind});
  Keys keys{name("queue", bind.destination), name("exchange", bind.source), name("routing_key", bind.routing_key),
            arguments(bind.arguments)};
  return Unbind ? keys : joined(keys, {flag("no_wait", bind.no_wait)});
}

template <typename T, auto... Values>
Keys without_fields(Action& action) {
  action = T{Values...};
  return {};
}

/// For each op, a function that starts its action and returns the keys that fill it.
const std::map<std::string, Keys (*)(Action&)>& operations() {
  static const std::map<std::string, Keys (*)(Action&)> all{
      {"exchange.declare",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::ExchangeDeclare>();
         return {name("exchange", m.exchange),       name("type", m.type),
                 flag("passive", m.passive),         flag("durable", m.durable),
                 flag("auto_delete", m.auto_delete), flag("internal", m.internal),
                 flag("no_wait", m.no_wait),         arguments(m.arguments)};
       }},
      {"exchange.delete",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::ExchangeDelete>();
         return {name("exchange", m.exchange), flag("if_unused", m.if_unused), flag("no_wait", m.no_wait)};
       }},
      {"exchange.bind", exchange_binding<false>},
      {"exchange.unbind", exchange_binding<true>},
      {"queue.declare",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::QueueDeclare>();
         return {name("queue", m.queue),         flag("passive", m.passive),         flag("durable", m.durable),
                 flag("exclusive", m.exclusive), flag("auto_delete", m.auto_delete), flag("no_wait", m.no_wait),
                 arguments(m.arguments)};
       }},
      {"queue.bind", queue_binding<false>},
      {"queue.unbind", queue_binding<true>},
      {"queue.purge",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::QueuePurge>();
         return {name("queue", m.queue), flag("no_wait", m.no_wait)};
       }},
      {"queue.delete",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::QueueDelete>();
         return {name("queue", m.queue), flag("if_unused", m.if_unused), flag("if_empty", m.if_empty),
                 flag("no_wait", m.no_wait)};
       }},
      {"basic.qos",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Qos>();
         return {key("prefetch_size", m.prefetch_size, formats::integer(0, 0xFFFF'FFFF), unset),
                 key("prefetch_count", m.prefetch_count, formats::integer(0, 0xFFFF), unset), flag("global", m.global)};
       }},
      {"basic.publish",
       [](Action& action) -> Keys {
         auto& m = action.emplace<Step::Publish>();
         return {name("exchange", m.exchange),
                 name("routing_key", m.routing_key),
                 flag("mandatory", m.mandatory),
                 flag("immediate", m.immediate),
                 key("body", m.body, formats::text(), unset),
                 key("properties", m.properties, Format<core::Table>{"mapping", read_properties}, unset)};
       }},
      {"basic.consume",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Consume>();
         return {name("queue", m.queue),   name("consumer_tag", m.consumer_tag), {"no_local", {}, unset, {}, read_flag},
                 flag("no_ack", m.no_ack), flag("exclusive", m.exclusive),       flag("no_wait", m.no_wait),
                 arguments(m.arguments)};
       }},
      {"basic.cancel",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Cancel>();
         return {name("consumer_tag", m.consumer_tag), flag("no_wait", m.no_wait)};
       }},
      {"basic.get",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Get>();
         return {name("queue", m.queue), flag("no_ack", m.no_ack)};
       }},
      {"basic.ack",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Settle>();
         return {delivery_tag(m), flag("multiple", m.multiple)};
       }},
      {"basic.nack",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Settle>();
         return {delivery_tag(m), flag("multiple", m.multiple), requeue(m)};
       }},
      {"basic.reject",
       [](Action& action) -> Keys {
         auto& m = action.emplace<method::Settle>(method::Settle{.is_reject = true});
         return {delivery_tag(m), requeue(m)};
       }},
      {"basic.recover",
       [](Action& action) -> Keys { return {flag("requeue", action.emplace<method::Recover>().requeue)}; }},
      {"confirm.select",
       [](Action& action) -> Keys { return {flag("no_wait", action.emplace<method::ConfirmSelect>().no_wait)}; }},
      {"tx.select", without_fields<method::TxSelect>},
      {"tx.commit", without_fields<method::TxCommit>},
      {"tx.rollback", without_fields<method::TxRollback>},
      {"channel.close", without_fields<method::ChannelClose>},
      {"connection.close", without_fields<Step::Disconnect, true>},
      {"connection.drop", without_fields<Step::Disconnect, false>},
      {"broker.restart", without_fields<Step::Restart, false>},
      {"broker.crash", without_fields<Step::Restart, true>},
      {"sleep",
       [](Action& action) -> Keys {
         return {key("ms", action.emplace<Step::Sleep>().milliseconds, formats::integer(0, longest_span / millisecond),
                     unset)};
       }},
      {"policy.set", [](Action& action) { return policy_keys(action.emplace<core::Policy>(), "apply_to"); }},
      {"policy.clear", [](Action& action) -> Keys { return {name("name", action.emplace<Step::ClearPolicy>().name)}; }},
  };
  return all;
}

}  // namespace

Step read_step(const DocumentNode& node) {
  const DocumentNode* op = node.find("op");
  if (op == nullptr) {
    throw node.error("a step is a mapping with the key 'op'");
  }
  const auto operation = operations().find(read_text(*op));
  if (operation == operations().end()) {
    std::vector<std::string> names;
    for (const auto& [known, start] : operations()) {
      names.push_back(known);
    }
    throw op->error("unknown op '" + op->text + "'. " + suggestion(op->text, names));
  }

  Step step{.where = node.where};
  const auto read_expected = [&](const DocumentNode& frames) {
    step.expected.emplace();
    for (const DocumentNode& frame : items_of(frames)) {
      step.expected->emplace_back().data = read_table(frame);
    }
  };
  read_keys(node, joined(operation->second(step.action), {{"op", {}, required, {}, read_text},
                                                          key("connection", step.connection, formats::text(), "main"),
                                                          key("channel", step.channel, formats::text(), "main"),
                                                          {"expect", {}, unset, {}, read_expected}}));
  if (const DocumentNode* definition = node.find("definition")) {
    check_policy_key_names(*definition);
  }
  step.fields = read_table(node);
  step.fields.erase("expect");
  return step;
}

}  // namespace brokersim
