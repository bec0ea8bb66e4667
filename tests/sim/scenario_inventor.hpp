#pragma once

#include <string>
#include <vector>

#include "core/support/hash.hpp"

namespace brokersim::test {

/// Writes a small scenario that mixes features at random.
class ScenarioInventor {
 public:
  explicit ScenarioInventor(std::uint64_t seed) : seed_(seed) {}

  std::string invent() {
    std::string text = "seed: " + std::to_string(seed_) + "\nduration: " + pick({"300ms", "3s", "12s"}) + "\n";
    is_cluster_ = !maybe("cluster").empty();
    text += "broker: {fsync: " + pick({"0", "3ms"}) +
            (is_cluster_ ? ", nodes: " + pick({"3", "3", "5"}) + maybe(", leaders: {b: node2}") : "") +
            maybe(", heartbeat: 100ms") + maybe(", net_ticktime: 200ms") + rarely(", disk_alarm: {messages: 30}") +
            rarely(", consumer_timeout: 100ms, channel_tick_interval: 50ms") +
            maybe(", dead_letter_retry_interval: 200ms") + maybe(", metadata_store: mnesia") +
            maybe(", send_timeout: 100ms") + "}\n";
    text += "downstreams: [{name: db, time: 5ms" + maybe(", capacity: 1") + maybe(", timeout: 8ms") +
            maybe(", when_down: hang") + "}]\n";
    text += "network: {rtt: " + pick({"1ms", "20ms", "{exponential: 10ms}"}) + maybe(", socket_buffer: 8KiB") +
            maybe(", bandwidth: 500kB/s") +
            maybe(", idle_timeout: 40ms, after_idle_timeout: " + pick({"reset", "silence", "close"})) + "}\n";
    text += "exchanges:\n- {name: x, type: " + pick({"direct", "topic", "fanout"}) +
            maybe(", arguments: {alternate-exchange: spare}") + "}\n";
    text += "- {name: spare, type: fanout" + maybe(", auto_delete: true") + "}\n";
    text += "bindings:\n- {source: x, destination: a, routing_key: a}\n- {source: spare, destination: c}\n";
    text += maybe("- {source: x, destination: b, routing_key: a}\n") + maybe("- {source: spare, destination: a}\n");
    text += "queues:\n" + repeat({"a", "b", "c"}, &ScenarioInventor::queue);
    text += "publishers:\n" + repeat({"p1", "p2"}, &ScenarioInventor::publisher);
    text += "consumers:\n" + repeat({"c1", "c2"}, &ScenarioInventor::consumer);
    text += "faults:\n" + repeat({"f1", "f2", "f3"}, &ScenarioInventor::fault);
    text += rarely("- {kind: exchange_deleted, target: " + pick({"x", "spare"}) +
                   ", at: 200ms, for: " + pick({"0", "200ms", "forever"}) + "}\n");
    return text + maybe("parameters:\n" + repeat({"s1"}, &ScenarioInventor::shovel) +
                        maybe(repeat({"s2"}, &ScenarioInventor::shovel)));
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[mix(seed_, draws_++) % choices.size()]; }
  std::string maybe(const std::string& text) { return pick({text, "", ""}); }

  std::string rarely(const std::string& text) { return maybe(maybe(text)); }

  std::string repeat(const std::vector<std::string>& names, std::string (ScenarioInventor::*item)()) {
    std::string text;
    for (const std::string& name : names) {
      text += "- {name: " + name + (this->*item)() + "}\n";
    }
    return text;
  }

  std::string queue() {
    const std::string quorum = ", arguments: {x-queue-type: quorum" +
                               maybe(", x-delivery-limit: " + pick({"-1", "1"})) +
                               pick({"", ", x-overflow: reject-publish, x-dead-letter-strategy: at-least-once"});
    const std::string classic = pick({"", "", "", ", durable: false", ", auto_delete: true"}) +
                                ", arguments: {x-queue-type: classic" + maybe(", x-max-priority: 2") +
                                maybe(", x-overflow: " + pick({"reject-publish", "reject-publish-dlx"}));
    return pick({quorum, classic}) + maybe(", x-max-length: " + pick({"0", "5", "20"})) +
           maybe(", x-message-ttl: " + pick({"0", "50", "700"})) + maybe(maybe(", x-expires: 400")) +
           maybe(", x-single-active-consumer: true") +
           pick({"", ", x-dead-letter-exchange: " + pick({"x", "spare", "missing"}),
                 ", x-dead-letter-exchange: '', x-dead-letter-routing-key: " + pick({"a", "b", "c"})}) +
           "}";
  }

  std::string client() {
    return pick({"", "", "", ", instances: 2", ", connection: shared"}) +
           rarely(", on_channel_error: " + pick({"stop", "crash"})) + ", restart_after: 30ms" +
           rarely(", max_restarts: 2");
  }

  std::string onward() {
    return "{routing_key: " + pick({"a", "b", "c", "c", "none"}) + maybe(", confirm: true" + maybe(", timeout: 10ms")) +
           maybe(", mandatory: true") + "}";
  }

  std::string outbox() {
    return ", outbox: {store: " + pick({"memory", "durable"}) + maybe(", mark: on_send") + ", resend_every: 150ms" +
           maybe(", max_resends: 1") + "}";
  }

  std::string handler() {
    return "{time: " + pick({"2ms", "2ms", "{exponential: 10ms}", "{exponential: 10ms}", "{exponential: 200ms}"}) +
           ", failure_rate: " + pick({"0", "0.3"}) + maybe(", fails: after_effect") + ", on_failure: " +
           pick({"reject", "reject", "nack_requeue", "ack", "hold", "republish, republish: " + onward()}) +
           rarely(", delay: 50ms") + rarely(", blocks_heartbeats: true") + rarely(", downstream: db") +
           rarely(", fail_first: 2") +
           maybe(", retry: {initial_interval: 5ms" +
                 maybe(", recoverer: " + pick({"reject", "none", "republish", "republish_with_confirms", "requeue"})) +
                 "}") +
           rarely(", takes_down: " + pick({"worker", "channel", "process"})) + rarely(", settles_twice: true") +
           rarely(", publish: " + onward()) + rarely(", give_up: {after: 1" + maybe(", publish: " + onward()) + "}") +
           "}";
  }

  std::string publisher() {
    return client() + declarations() + maybe(outbox()) + rarely(", callers: 3" + maybe(", channel_pool: 2")) +
           rarely(", while_disconnected: fail") + rarely(", give_up_after: 100ms") +
           rarely(", " + pick({"on_nack", "on_return", "on_timeout", "on_disconnect"}) + ": " +
                  pick({"ignore", "give_up"})) +
           ", exchange: " + pick({"x", "x", "''", "spare"}) + ", routing_key: " + pick({"a", "a", "b", "none"}) +
           ", count: 60" +
           pick({"", ", rate: 100/s", ", rate: {poisson: 300/s}", ", rate: {burst: {size: 20, every: 200ms}}"}) +
           ", persistent: " + pick({"true", "true", "false"}) + maybe(", mandatory: true") +
           maybe(maybe(", must_reach: [b]")) +
           ", confirm: {strategy: " + pick({"none", "single", "batch", "async", "transaction"}) + ", window: 7" +
           maybe(", timeout: 15ms") + maybe(", commit_after: 5ms") + rarely(", when_closed: skip_commit") + "}" +
           pick({"", ", retry: {initial_interval: 10ms}"}) +
           ", classes: [{name: plain}, {name: odd, share: 0.2, priority: 5" + maybe(", ttl: {uniform: [0, 100ms]}") +
           maybe(maybe(", size: 17MiB")) + "}]";
  }

  std::string queues() {
    return ", queue: " +
           pick({pick({"a", "a", "b", "c"}) + rarely(", fetch: get"), "a", pick({"a", "b", "c"}),
                 pick({"[a, b]", "[c, a]", "[a, b, c]"})}) +
           rarely(", global_prefetch: true") + maybe(", prefetch_grows: true");
  }

  std::string lifecycle() {
    return maybe(", on_cancel: " + pick({"resubscribe_when_idle", "reconnect", "ignore", "crash"})) +
           maybe(", missing_queue: {attempts: 2, interval: 40ms, recheck_every: 100ms" + maybe(", fatal: false") +
                 "}") +
           ", on_stop: " + pick({"exit", "close", "finish_call", "finish_buffer"}) + maybe(", grace_period: 20ms") +
           rarely(", stop_timeout: 5ms");
  }

  std::string consumer() {
    return client() + maybe(", concurrency: " + pick({"2", "3, channel: shared", "unlimited"})) +
           rarely(", scope: multiple") + rarely(", batch: {size: 3, timeout: 20ms}") + rarely(", after_close: handle") +
           rarely(", stale_tags: send") + rarely(", redeclare: false") +
           rarely(", deduplicate: " + pick({"memory", "durable"})) + queues() + lifecycle() +
           ", prefetch: " + pick({"0", "1", "5"}) + maybe(", start: 400ms") + maybe(", buffer: unbounded") +
           maybe(", priority: 1") +
           ", ack: " + pick({"no_ack", "before_handler", "after_handler", "after_handler", "manual", "never"}) +
           ", handler: " + handler() + maybe(", classes: [{name: odd, failure_rate: 1}]");
  }

  /// No shovel leads straight back to a source, since such a loop runs at full speed until the end.
  std::string shovel() {
    const std::string source = pick({"queue: a", "queue: b", "queue: c", "exchange: x, src-exchange-key: a"});
    const std::string mode = pick({"on-confirm", "on-publish", "no-ack"});
    return ", component: shovel" + (is_cluster_ ? maybe(", node: node2") : "") + ", value: {src-" + source +
           (source == "queue: c" ? ", dest-queue: d"
                                 : pick({", dest-queue: c", ", dest-queue: c", ", dest-exchange: amq.direct"})) +
           ", ack-mode: " + mode + ", reconnect-delay: " + pick({"0", "1", "1"}) + maybe(", src-prefetch-count: 3") +
           (mode != "no-ack" ? rarely(", src-delete-after: 20") : "") + "}";
  }

  std::string declarations() {
    return pick({"", "", "", ", declare: false",
                 maybe(", declare_queues: a") + ", declare_on: " + pick({"connection", "channel", "publish"})});
  }

  std::string fault() {
    const std::string node =
        is_cluster_ ? pick({"", ", target: leader", ", target: leader", ", target: random", ", target: [node2, node3]"})
                    : "";
    const std::string kind =
        pick({"broker_restart" + node, "broker_kill" + node, "power_loss" + node, "broker_pause" + node,
              is_cluster_ ? "partition, target: " + pick({"leader", "node2", "[node1, node2]"}) : "broker_kill",
              "slow_disk, delay: 20ms", "disk_stall" + node, "memory_alarm", "connection_reset",
              "black_hole, direction: " + pick({"both", "to_broker", "to_client"}), "latency_spike, delay: 80ms",
              "publisher_crash", "publisher_pause", "consumer_crash", "consumer_pause", "consumer_stop",
              "queue_deleted, target: " + pick({"a", "c"}), "binding_removed, source: x", "downstream_outage"});
    return ", kind: " + kind +
           pick({", at: {uniform: [0, 700ms]}", ", at: {uniform: [0, 300ms]}", ", every: {exponential: 400ms}"}) +
           ", for: " + pick({"0", "50ms", "50ms", "300ms", "300ms", "500ms", "forever"});
  }

  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
  bool is_cluster_ = false;
};

}  // namespace brokersim::test
