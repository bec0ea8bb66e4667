#include "sim/jobs/script/frames.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/amqp/content.hpp"

namespace brokersim {
namespace {

using core::List;
using core::Table;
using core::Value;
using Method = core::Frame::Method;

constexpr std::array method_names{
    "basic.deliver",       "basic.ack",          "basic.nack",         "basic.return",       "basic.get-ok",
    "basic.get-empty",     "basic.consume-ok",   "basic.cancel",       "basic.cancel-ok",    "basic.qos-ok",
    "basic.recover-ok",    "confirm.select-ok",  "tx.select-ok",       "tx.commit-ok",       "tx.rollback-ok",
    "exchange.declare-ok", "exchange.delete-ok", "exchange.bind-ok",   "exchange.unbind-ok", "queue.declare-ok",
    "queue.bind-ok",       "queue.unbind-ok",    "queue.purge-ok",     "queue.delete-ok",    "channel.close",
    "channel.close-ok",    "connection.close",   "connection.close-ok"};
static_assert(method_names.size() == static_cast<std::size_t>(Method::connection_close_ok) + 1);

bool is_blank(const Value& value) {
  return value == Value{false} || value == Value{std::int64_t{0}} || value == Value{std::string()} ||
         value == Value{Table{}};
}

void drop_death_times(Table& properties) {
  Table headers = core::find_as<Table>(properties, "headers").value_or(Table{});
  if (auto deaths = core::find_as<List>(headers, "x-death")) {
    for (Value& death : *deaths) {
      if (auto* fields = std::get_if<Table>(&death.data)) {
        fields->erase("time");
      }
    }
    headers["x-death"] = {*deaths};
  }
  properties.erase("headers");
  if (!headers.empty()) {
    properties["headers"] = {headers};
  }
}

std::vector<Table> canonical(const List& frames) {
  std::vector<Table> reduced;
  for (const Value& frame : frames) {
    Table& fields = reduced.emplace_back(*frame.as<Table>());
    if (auto properties = core::find_as<Table>(fields, "properties")) {
      drop_death_times(*properties);
      fields["properties"] = {*properties};
    }
    std::erase_if(fields, [](const auto& field) {
      const bool is_main = (field.first == "connection" || field.first == "channel") && field.second == Value{"main"};
      return is_main || field.first == "reply_text" || is_blank(field.second);
    });
  }
  const auto stream = [](const Table& fields) {
    const auto text = [&](const char* key) { return core::find_as<std::string>(fields, key); };
    return std::tuple(text("connection"), text("method").value_or("").starts_with("connection."), text("channel"),
                      text("consumer_tag"));
  };
  std::stable_sort(reduced.begin(), reduced.end(),
                   [&](const Table& left, const Table& right) { return stream(left) < stream(right); });
  return reduced;
}

}  // namespace

Table table_of(const core::Frame& frame) {
  Table fields{{"method", {method_names.at(static_cast<std::size_t>(frame.method))}}};
  const auto add_if = [&](std::initializer_list<Method> methods, const char* key, Value value) {
    if (std::find(methods.begin(), methods.end(), frame.method) != methods.end()) {
      fields[key] = std::move(value);
    }
  };
  const Value text{std::string(frame.text)};
  using enum core::Frame::Method;
  add_if({deliver, consume_ok, cancel, cancel_ok}, "consumer_tag", text);
  add_if({queue_declare_ok}, "queue", text);
  add_if({basic_return, channel_close, connection_close}, "reply_text", text);
  add_if({basic_return, channel_close, connection_close}, "reply_code", {static_cast<std::int64_t>(frame.reply_code)});
  add_if({deliver, get_ok, ack, nack}, "delivery_tag", {static_cast<std::int64_t>(frame.tag)});
  add_if({deliver, get_ok}, "redelivered", {frame.redelivered});
  add_if({get_ok, queue_declare_ok, queue_purge_ok, queue_delete_ok}, "message_count",
         {static_cast<std::int64_t>(frame.message_count)});
  add_if({queue_declare_ok}, "consumer_count", {std::int64_t{frame.consumer_count}});
  if (const core::Content* content = frame.message.content) {
    fields["exchange"] = {content->exchange()};
    fields["routing_key"] = {content->routing_keys().front()};
    fields["body"] = {content->body()};
    fields["properties"] = {content->delivered_properties(frame.delivery_count, frame.acquired_count)};
  }
  return fields;
}

std::optional<std::string> first_difference(const List& expected, const List& actual) {
  const std::vector<Table> wanted = canonical(expected);
  const std::vector<Table> got = canonical(actual);
  const auto [left, right] = std::mismatch(wanted.begin(), wanted.end(), got.begin(), got.end());
  if (left == wanted.end() && right == got.end()) {
    return std::nullopt;
  }
  return "expected " + (left == wanted.end() ? "no further frame" : describe(*left, "method")) + ", but got " +
         (right == got.end() ? "no further frame" : describe(*right, "method"));
}

std::string describe(const Table& fields, const std::string& name_key) {
  std::string address;
  std::string details;
  for (const auto& [key, value] : fields) {
    // `requeue: false` is shown, since a step's default for it is true.
    if (key != name_key && (!is_blank(value) || key == "requeue")) {
      (key == "connection" || key == "channel" ? address : details) += " " + key + "=" + core::to_string(value);
    }
  }
  return core::find_as<std::string>(fields, name_key).value_or("?") + address + details;
}

}  // namespace brokersim
