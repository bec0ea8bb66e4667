#include "sim/scenario/client_spec.hpp"

#include <cmath>

namespace brokersim {

using namespace formats;

Time RetrySpec::wait_after(std::uint32_t failures, Dice dice) const {
  const auto initial = static_cast<double>(initial_interval.draw(dice));
  const auto longest = static_cast<double>(max_interval.draw(dice.with("max")));
  const double wait = initial == 0 ? 0 : std::min(initial * std::pow(multiplier, failures - 1), longest);
  return std::llrint(wait * (1 + jitter * (2 * dice.with("jitter").unit() - 1)));
}

Keys keys_of(ClientSpec& client) {
  constexpr std::int64_t most_instances = 10'000;
  return {
      key("name", client.name, text(), required, "Unique among publishers and consumers."),
      {"client", "preset", unset, "A client library, whose defaults then apply. See [Presets](presets.md).",
       [&client](const DocumentNode& name) { client.has_preset = !read_text(name).empty(); }},
      {"spring_config", "file", unset, "A Spring `application.yml` or `.properties`, relative to this file.",
       read_text},
      {"spring_profiles",
       "name or list",
       unset,
       {"The Spring profiles that are active.", "the file's `spring.profiles.active`"},
       [](const DocumentNode&) {}},
      {"spring_variables", "mapping", unset,
       "The application's environment: values for `${...}` placeholders, and keys that override the file's.",
       [](const DocumentNode&) {}},
      {"spring_binding",
       "text",
       unset,
       {"The Spring Cloud Stream binding that this client stands for, or `none`.",
        "the one that its queue or exchange belongs to"},
       read_text},
      key("vhost", client.vhost, text(), unset, {"", "the only vhost of the definitions, or `/`"}),
      key("instances", client.instances, integer(1, most_instances), "1",
          "How many processes run this client, each with its own connection. A publisher's `count` and `rate` are "
          "totals for all of them."),
      key("connection", client.connection, text(), unset,
          {"Clients that give the same name share a process and its connection.", "its own"}),
      key("node", client.node, text(), unset,
          {"The node that it connects to first.", "instances take the nodes in turn"}),
      key("failover", client.fails_over, flag(), "true", "Whether it tries the other nodes too."),
      key("start", client.start, random_time(), "0", "When the client starts. It is already connected then."),
      key("reconnect", client.reconnects, flag(), "true", "Whether it connects again after losing its connection."),
      key("reconnect_interval", client.reconnect_interval, random_period(), "100ms",
          "The wait before each try to reconnect or to open a channel again. A handshake takes six round trips."),
      key("first_reconnect_after", client.first_reconnect_after, random_time(), unset,
          {"The wait before the first such try.", "`reconnect_interval`"}),
      key("heartbeat", client.heartbeat, duration(), unset,
          {"The heartbeat timeout of its connection. 0 turns heartbeats off.", "`broker.heartbeat`"}),
      key("silent_heartbeats", client.silent_heartbeats, number(1, 100), "2",
          "The client drops its connection when it has heard nothing for this many heartbeat timeouts."),
      key("heartbeat_check_margin", client.heartbeat_check_margin, duration(), unset,
          {"For a library that checks for missed heartbeats on a timer. The timer's period is the heartbeat timeout "
           "plus this, and `silent_heartbeats` counts its checks.",
           "it watches all the time"}),
      key("idle_heartbeats", client.sends_idle_heartbeats, flag(), "true",
          "Whether a connection that only publishes sends heartbeats between two publishes. If false, it also notices "
          "a close only at the next publish."),
      key("blocked_timeout", client.blocked_timeout, positive_duration(), unset,
          {"It closes a connection that an alarm has blocked for this long.", "never"}),
      key("on_channel_error", client.on_channel_error, choice<OnChannelError>({"reopen", "stop", "crash"}), "reopen",
          "What the client does when the broker closes a channel. `reopen` opens another, `stop` goes on without one, "
          "and `crash` ends the process."),
      key("restart_after", client.restart_after, random_time(), "5s",
          "How long a worker, channel or process stays down after a failure of its own."),
      key("max_restarts", client.max_restarts, integer(0, largest_count), unset,
          {"How often each instance is restarted after a failure of its own.", "no limit"})};
}

Keys keys_of(RetrySpec& retry) {
  return {
      key("max_attempts", retry.max_attempts, integer(1, largest_int), "3",
          "How many attempts are made in all, the first included."),
      key("initial_interval", retry.initial_interval, random_time(), "100ms", "The wait after the first failure."),
      key("multiplier", retry.multiplier, number(1, 1000), "2", "Each further wait is this many times the one before."),
      key("max_interval", retry.max_interval, random_time(), "1d", "The longest wait, the first included."),
      key("jitter", retry.jitter, fraction(), "0",
          "Each wait is made longer or shorter at random, by up to this share.")};
}

void read_class(const DocumentNode& item, const Keys& own, const Keys& overridable) {
  Keys keys = overridable;
  for (Key& inherited : keys) {
    inherited.fallback = unset;
  }
  read_keys(item, joined(own, keys));
}

}  // namespace brokersim
