// Limits that are tighter, and guarantees that are weaker.

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/diff/topologies.hpp"
#include "sim/scenario/federation.hpp"

namespace brokersim::diff {
namespace {

using audit::Experiment;
using Experiments = std::vector<Experiment>;

constexpr Rule tighter{"tighter-limit", "A backlog, a delay or a retry that did no harm now runs into the limit."};
constexpr Rule weaker{"weaker-guarantee", "Messages are lost in a case that they survived before."};

/// Gives the experiments for one side. `start` has one message for `queue`.
using QueuePlanner = std::function<Experiments(Experiment start, const core::Queue& queue, bool is_after)>;

/// A time after the new limit, and before the old one.
Time between(Time old_limit, Time new_limit, Time most_beyond) {
  return new_limit + std::min((old_limit - new_limit) / 2, most_beyond);
}

/// How long messages can wait in the queue without expiring, up to `wanted`.
Time patience_of(Both<const core::Queue*> queue, Time wanted) {
  for (const core::Queue* each : {queue.before, queue.after}) {
    wanted = std::min({wanted, each->settings().message_ttl / 2, each->settings().expires / 2});
  }
  return wanted;
}

void set_argument(Experiment& plan, const char* name, std::uint64_t value) {
  plan.changed_arguments[plan.queue->name()][name] = {static_cast<std::int64_t>(value)};
}

/// Expects all messages to be processed without a detour.
Experiment& read_unharmed(Experiment& plan, const core::Queue& queue, const std::string& settings) {
  read_all(plan, queue, settings);
  return plan.expect({"queues", queue.name(), "dead_lettered"}, "0");
}

Experiment& read_from(Time start, Experiment& plan, const core::Queue& queue) {
  plan.duration = std::min(start + minute, longest_span);
  return read_unharmed(plan, queue, "prefetch: 100, start: " + yaml::span(start))
      .tell(fmt::format("Its consumer starts after {}.", yaml::span(start)));
}

/// Its consumer takes so long over each message, and the next one waits.
Experiment& read_slowly(Time time, std::uint64_t count, Experiment& plan, const core::Queue& queue) {
  plan.count = count;
  plan.duration = std::min(2 * time + minute, longest_span);
  return read_unharmed(plan, queue, "prefetch: 1, handler: {time: " + yaml::span(time) + "}")
      .tell(fmt::format("Its consumer takes {} over a message.", yaml::span(time)));
}

class QueueComparison {
 public:
  QueueComparison(const Vhost& vhost, Both<const core::Queue*> queue, Changes& changes)
      : vhost_(vhost),
        queue_(queue),
        old_(queue.before->settings()),
        new_(queue.after->settings()),
        changes_(changes) {}

  void run() {
    compare_copies();
    if (queue_.before->type() == core::QueueType::stream || queue_.after->type() == core::QueueType::stream) {
      return compare_retention();
    }
    compare_times();
    compare_lengths();
    compare_delivery_limits();
    compare_overflow();
    compare_lifetimes();
    compare_dead_letter_strategies();
  }

 private:
  void add(const Rule& rule, const std::string& key, const std::string& text, const QueuePlanner& planner) {
    const std::string& name = queue_.before->name();
    Regression& regression = changes_.regressions.emplace_back(Regression{&rule, vhost_.name(), name, key,
                                                                          fmt::format("queue '{}' {}", name, text),
                                                                          vhost_.place_of_setting(queue_, key)});
    if (planner) {
      regression.planner = [&vhost = vhost_, queue = queue_, planner](bool is_after) {
        return planner(vhost.publish_to(is_after, queue.before->name()), *queue.on(is_after), is_after);
      };
    }
  }

  void add_limit(const std::string& key, const char* consequence, const QueuePlanner& planner) {
    add(tighter, key,
        fmt::format("has a {} of {}, and had {}; beyond it, {}", key, texts_of(new_).at(key), texts_of(old_).at(key),
                    consequence),
        planner);
  }

  [[nodiscard]] const char* discarding() const {
    return new_.dead_letters ? "messages are dead-lettered" : "messages are dropped";
  }

  void compare_times() {
    if (new_.message_ttl < old_.message_ttl) {
      add_limit("message-ttl", discarding(),
                [wait = between(old_.message_ttl, new_.message_ttl, second)](Experiment late, const core::Queue& queue,
                                                                             bool) {
                  Experiment slow = late;
                  return Experiments{read_from(wait, late, queue), read_slowly(wait, 2, slow, queue)};
                });
    }
    if (new_.expires < old_.expires) {
      const Time wait = between(old_.expires, new_.expires, minute);
      add(tighter, "expires",
          fmt::format("is deleted after {} without a consumer, and was {}", yaml::span(new_.expires),
                      old_.expires == never ? "kept" : "after " + yaml::span(old_.expires)),
          [wait](Experiment plan, const core::Queue& queue, bool) {
            plan.publisher += ", start: " + yaml::span(wait - 5 * millisecond);
            return Experiments{read_from(wait, plan, queue)};
          });
    }
    if (new_.consumer_timeout < old_.consumer_timeout) {
      const Time time = between(old_.consumer_timeout, new_.consumer_timeout, 2 * minute);
      const Time tick = std::max((time - new_.consumer_timeout) / 2, millisecond);
      add_limit(
          "consumer-timeout", "a consumer's channel is closed",
          [time, tick](Experiment plan, const core::Queue& queue, bool) {
            plan.broker = ", channel_tick_interval: " + yaml::span(tick);
            if (const std::optional<Time> timeout = plan.survey->broker().consumer_timeout) {
              plan.broker += ", consumer_timeout: " + yaml::span(*timeout);
            }
            return Experiments{read_slowly(time, 1, plan, queue).expect({"consumers", "worker1", "redelivered"}, "0")};
          });
    }
  }

  /// Plans a backlog just above the new limit, and then one with both limits scaled down.
  [[nodiscard]] QueuePlanner overfilling(Both<std::uint64_t> limit, bool counts_bytes) const {
    return [limit, counts_bytes, wait = patience_of(queue_, 2 * second)](const Experiment& start,
                                                                         const core::Queue& queue, bool is_after) {
      constexpr std::uint64_t most_messages = 2000;
      constexpr std::uint64_t largest_size = 100'000;
      const std::uint64_t size =
          counts_bytes ? std::clamp<std::uint64_t>((limit.before - limit.after) / 4, 1,
                                                   std::clamp<std::uint64_t>(limit.after / 4, 1, largest_size))
                       : 1;
      Experiments plans;
      const auto add = [&](Experiment plan, std::uint64_t count, std::uint64_t each) {
        plan.count = count;
        plan.size = each;
        plan.tell(fmt::format("{} messages are published.", count));
        plans.push_back(read_from(wait, plan, queue));
      };
      // A quorum queue that refuses messages takes a few more than its limit.
      for (const std::uint64_t extra : {1U, 2U, 200U}) {
        if (limit.after / size < most_messages) {
          add(start, limit.after / size + extra, size);
        }
      }
      Experiment scaled = start;
      const std::uint64_t small = std::min<std::uint64_t>(limit.after, 2);
      set_argument(scaled, counts_bytes ? "x-max-length-bytes" : "x-max-length", is_after ? small : 200);
      scaled.publisher = "declare: false, confirm: {strategy: single}";
      add(scaled.tell("Both limits are scaled down here, to keep the run short."), small + 3, 1);
      return plans;
    };
  }

  void compare_lengths() {
    const char* consequence = new_.overflow == core::Overflow::drop_head ? discarding() : "publishes are refused";
    if (new_.max_length < old_.max_length) {
      add_limit("max-length", consequence, overfilling({old_.max_length, new_.max_length}, false));
    }
    if (new_.max_bytes < old_.max_bytes) {
      add_limit("max-length-bytes", consequence, overfilling({old_.max_bytes, new_.max_bytes}, true));
    }
  }

  void compare_delivery_limits() {
    if (new_.delivery_limit >= old_.delivery_limit) {
      return;
    }
    add_limit("delivery-limit", discarding(),
              [limit = new_.delivery_limit](Experiment plan, const core::Queue& queue, bool is_after) {
                constexpr std::uint64_t most = 1000;
                const std::uint64_t failures = std::min(limit, most) + 1;
                if (limit > most && is_after) {
                  set_argument(plan.tell("The limit is lowered here, to keep the run short."), "x-delivery-limit",
                               most);
                }
                plan.duration = day;
                plan.tell(fmt::format("A message fails {} times, and then succeeds.", failures));
                return Experiments{read_unharmed(
                    plan, queue, fmt::format("handler: {{fail_first: {}, on_failure: reject_requeue}}", failures))};
              });
  }

  void compare_overflow() {
    if (!old_.has_length_limit() || !new_.has_length_limit() || old_.overflow == core::Overflow::drop_head ||
        new_.overflow != core::Overflow::drop_head) {
      return;
    }
    add(weaker, "overflow", "drops its oldest messages when it is full, and refused new ones before",
        [wait = patience_of(queue_, second)](Experiment plan, const core::Queue& queue, bool) {
          set_argument(plan, "x-max-length", 2);
          plan.count = 10;
          plan.publisher += ", retry: {max_attempts: 100, multiplier: 1}";
          plan.tell("The limit is lowered to 2 messages here. The publisher sends again what is refused.");
          read_all(plan, queue, "start: " + yaml::span(wait));
          plan.duration = minute;
          return Experiments{plan};
        });
  }

  void compare_lifetimes() {
    const core::method::QueueDeclare& before = queue_.before->declaration();
    const core::method::QueueDeclare& after = queue_.after->declaration();
    const auto under = [wait = patience_of(queue_, second)](const char* fault, const char* story) {
      return [=](Experiment plan, const core::Queue& queue, bool) {
        plan.faults.push_back(fmt::format("{{{}, at: {}, for: 1ms}}", fault, yaml::span(wait / 10)));
        return Experiments{read_from(wait, plan.tell(story), queue)};
      };
    };
    if (before.durable && !after.durable) {
      add(weaker, "durable", "is no longer durable", under("kind: broker_restart", "The broker restarts cleanly."));
    }
    if (!before.auto_delete && after.auto_delete) {
      add(weaker, "auto_delete", "is now deleted with its last consumer",
          [](Experiment plan, const core::Queue& queue, bool) {
            plan.faults.emplace_back("{kind: consumer_crash, at: 20ms, for: 1ms}");
            return Experiments{read_slowly(second, 1, plan.tell("Its only consumer crashes."), queue)};
          });
    }
    if (queue_.before->type() == core::QueueType::quorum && queue_.after->type() == core::QueueType::classic) {
      add(weaker, "queue-type", "is now classic, with one copy and no fsync, and was a quorum queue",
          [power_loss = under("kind: power_loss", "The power fails after the confirm.")](
              Experiment plan, const core::Queue& queue, bool is_after) {
            Experiments plans = power_loss(plan, queue, is_after);
            plan.broker = ", nodes: 3";
            plan.faults.emplace_back("{kind: broker_kill, target: node1, at: 100ms, for: forever}");
            plans.push_back(read_from(second, plan.tell("One of three nodes dies for good."), queue));
            return plans;
          });
    }
  }

  void compare_dead_letter_strategies() {
    if (!old_.at_least_once || new_.at_least_once || !new_.dead_letters) {
      return;
    }
    const std::vector<const audit::Arrival*> arrivals = vhost_.surveys.before->arrivals_at(*queue_.before);
    const auto routed = std::ranges::find_if(arrivals, [](const audit::Arrival* each) { return !each->next.empty(); });
    const audit::Arrival& arrival = routed != arrivals.end() ? **routed : *arrivals.front();
    add(weaker, "dead-letter-strategy", "dead-letters at most once, and did so at least once",
        [&arrival](Experiment plan, const core::Queue& queue, bool) {
          plan.message = arrival.probe;
          plan.reject_in(queue).expect({"lost"}, "0").expect({"processed"}, "{min: 0}").expect({"stuck"}, "{min: 0}");
          Experiment crash = plan;
          plan.count = 3;
          for (const core::Queue* target : plan.survey->dead_letter_route(queue, arrival.probe)) {
            plan.changed_arguments[target->name()] = {{"x-queue-type", {std::string("classic")}},
                                                      {"x-max-length", {std::int64_t{1}}},
                                                      {"x-overflow", {std::string("reject-publish")}}};
          }
          crash.count = 3000;
          crash.publisher += ", rate: 5000/s, retry: {max_attempts: 10}";
          crash.faults.emplace_back("{kind: broker_kill, every: 173ms, count: 5, for: 10ms}");
          crash.fsync = 20 * millisecond;
          crash.duration = 10 * second;
          return Experiments{
              plan.tell("Its dead-letter queues are classic here, take one message, and refuse the rest."),
              crash.tell("The disk is slow, and the broker is killed five times.")};
        });
  }

  void compare_copies() {
    const auto is_mirrored = [&](bool is_after) {
      return queue_.on(is_after)->policy().contains("ha-mode") &&
             vhost_.surveys.on(is_after)->broker().limits().has_mirroring;
    };
    if (is_mirrored(false) && !is_mirrored(true) && queue_.after->type() == core::QueueType::classic) {
      add(weaker, "ha-mode", "is no longer mirrored", {});
    }
    if (federates(queue_.before->policy()) && !federates(queue_.after->policy())) {
      add(weaker, "federation-upstream", "is no longer federated", {});
    }
  }

  /// In seconds.
  static double max_age_of(const core::Queue& stream) {
    static const std::map<char, double> units{{'Y', 365 * 86400}, {'M', 30 * 86400}, {'D', 86400},
                                              {'h', 3600},        {'m', 60},         {'s', 1}};
    const std::string age =
        core::find_as<std::string>(stream.policy(), "max-age")
            .value_or(core::find_as<std::string>(stream.declaration().arguments, "x-max-age").value_or(""));
    return !age.empty() && units.contains(age.back()) ? std::strtod(age.c_str(), nullptr) * units.at(age.back())
                                                      : std::numeric_limits<double>::infinity();
  }

  void compare_retention() {
    if (queue_.before->type() != queue_.after->type()) {
      return;
    }
    if (new_.max_bytes < old_.max_bytes) {
      add_limit("max-length-bytes", "old segments are deleted", {});
    }
    if (max_age_of(*queue_.after) < max_age_of(*queue_.before)) {
      add(tighter, "max-age", "keeps its messages for a shorter time", {});
    }
  }

  const Vhost& vhost_;
  Both<const core::Queue*> queue_;
  const core::QueueSettings& old_;
  const core::QueueSettings& new_;
  Changes& changes_;
};

void compare_message_sizes(const Vhost& vhost, Changes& changes) {
  const Both<std::uint64_t> size{vhost.surveys.before->broker().limits().max_message_size,
                                 vhost.surveys.after->broker().limits().max_message_size};
  if (size.after < size.before) {
    const auto planner = [&vhost, size](bool is_after) {
      Experiment plan{.message = {"", "example"},
                      .count = 1,
                      .size = size.after + 1,
                      .new_queues = {"example"},
                      .survey = vhost.surveys.on(is_after)};
      plan.broker = fmt::format(", max_message_size: {}", size.on(is_after));
      return Experiments{plan.tell("A message just above the new size is published.").expect({"lost"}, "0")};
    };
    changes.regressions.push_back(
        {&tighter,
         "/",
         "broker",
         "max_message_size",
         fmt::format("the broker takes messages of up to {} bytes, and took {}", size.after, size.before),
         {},
         planner});
  }
}

}  // namespace

void compare_queues(const Vhost& vhost, Changes& changes) {
  for (const Both<const core::Queue*>& queue : vhost.kept_queues()) {
    QueueComparison(vhost, queue, changes).run();
  }
  compare_message_sizes(vhost, changes);
}

}  // namespace brokersim::diff
