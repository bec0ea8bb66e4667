#include <algorithm>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/mending.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule ttl_drops{"ttl-without-dead-letter", "Messages that expire are discarded.", "",
                         mending::park_dead_letters};
constexpr Rule length_drops{"length-limit-without-dead-letter", "A full queue discards its oldest messages.",
                            "Or set overflow: reject-publish, and publish with confirms.", mending::park_dead_letters};
constexpr Rule limit_drops{"delivery-limit-without-dead-letter",
                           "A message that is requeued too often, also by crashing consumers, is discarded.", "",
                           mending::park_dead_letters};
constexpr Rule target_drops{"dead-letter-target-drops", "A dead-letter queue discards what nobody reads in time.",
                            "Or alert on its depth well before a limit applies.", mending::remove_limits};
constexpr Rule refuses{"reject-publish",
                       "A full queue refuses messages, and only a publisher with confirms learns of it.",
                       "Publish with confirms, not transactions, and send again after a nack."};
constexpr Rule overflow_ignored{"overflow-ignored", "A quorum queue treats reject-publish-dlx as drop-head.", "",
                                mending::reject_publishes};
constexpr Rule expiring_queue{"queue-expires", "An unused queue is deleted with its messages, and dead-letters none.",
                              "", mending::remove_expiry};
constexpr Rule auto_delete{"queue-auto-delete", "The queue and its messages go with its last consumer.", "",
                           mending::keep_queue};
constexpr Rule not_durable{"queue-not-durable", "A restart takes the queue with all its messages, persistent or not.",
                           "", mending::keep_queue};
constexpr Rule type_ignored{"queue-type-ignored",
                            "An import ignores the key \"type\", and makes another type of queue.", "",
                            mending::state_type};

std::string length_limit_of(const core::QueueSettings& settings) {
  const std::string messages = std::to_string(settings.max_length) + " messages";
  std::string bytes = std::to_string(settings.max_bytes) + " bytes";
  if (settings.max_length == core::unlimited) {
    return bytes;
  }
  return settings.max_bytes == core::unlimited ? messages : messages + " or " + bytes;
}

class QueueCheck {
 public:
  QueueCheck(const Survey& survey, const core::Queue& queue, Findings& findings)
      : survey_(survey), queue_(queue), settings_(queue.settings()), findings_(findings) {}

  void run() {
    if (!settings_.dead_letters) {
      check_discards();
      check_delivery_limit();
    }
    check_overflow();
    check_lifetime();
    check_type();
  }

 private:
  void add(const Rule& rule, Severity severity, std::string message, std::vector<Experiment> experiments) {
    findings_.push_back({&rule, severity, &survey_, queue_.name(), std::move(message), std::move(experiments)});
  }

  void check_discards() {
    const bool has_ttl = settings_.message_ttl != never;
    const bool drops_head = settings_.has_length_limit() && settings_.overflow == core::Overflow::drop_head;
    // A limit on the end of a dead-letter chain is a choice of retention, so it is not severe.
    const std::vector<const Arrival*> letters = survey_.dead_letters_for(queue_);
    std::vector<std::string> limits;
    std::vector<Experiment> experiments;
    const auto report = [&](const Rule& rule, const std::string& limit, const Experiment& experiment) {
      limits.push_back(limit);
      experiments.push_back(experiment);
      if (letters.empty()) {
        add(rule, Severity::high, "has " + limit + " and no dead-letter exchange", {experiment});
      }
    };
    if (has_ttl) {
      report(ttl_drops, "a TTL of " + yaml::span(settings_.message_ttl),
             publish_to(queue_).expire_in(queue_).expect_loss("expired"));
    }
    if (drops_head) {
      report(length_drops, "a limit of " + length_limit_of(settings_),
             publish_to(queue_).overfill(queue_).expect_loss("overflow"));
    }
    if (!letters.empty() && !limits.empty()) {
      add(target_drops, Severity::medium,
          "takes dead letters of '" + letters.front()->queue->name() + "', and has " + limits.front() +
              (limits.size() > 1 ? ", " + limits.back() : "") + " and no dead-letter exchange",
          std::move(experiments));
    }
  }

  void check_delivery_limit() {
    if (settings_.delivery_limit == core::unlimited) {
      return;
    }
    const bool is_chosen = is_set(queue_, "delivery-limit");
    const std::string limit = std::to_string(settings_.delivery_limit);
    std::string message = (is_chosen ? "has a delivery limit of " : "has the default delivery limit of ") + limit +
                          " and no dead-letter exchange";
    if (const std::string& version = survey_.topology().exported_by;
        !is_chosen && version.starts_with("3.") && !survey_.broker().default_delivery_limit) {
      message += "; the default came with 4.0, so on " + version + " this begins with the upgrade";
    }
    if (!settings_.nacks_count) {
      message += "; rejects and lost consumers count, and nacks do not";
    }
    add(limit_drops, is_chosen ? Severity::high : Severity::medium, message,
        {publish_to(queue_).requeue_in(queue_).expect_loss("delivery_limit")});
  }

  void check_overflow() {
    if (!settings_.has_length_limit()) {
      return;
    }
    const bool is_quorum = queue_.type() == core::QueueType::quorum;
    if (settings_.overflow == core::Overflow::drop_head) {
      const auto asked = queue_.policy().contains("overflow")
                             ? core::find_as<std::string>(queue_.policy(), "overflow")
                             : core::find_as<std::string>(queue_.declaration().arguments, "x-overflow");
      if (is_quorum && asked == "reject-publish-dlx") {
        add(overflow_ignored, Severity::medium, "drops its oldest messages beyond " + length_limit_of(settings_),
            show_missing(survey_, queue_, {{"overflow", {*asked}}}));
      }
    } else if (settings_.overflow == core::Overflow::reject_publish || !settings_.dead_letters) {
      Experiment unconfirmed = publish_to(queue_).overfill(queue_).expect_loss("queue_full");
      Experiment committed = unconfirmed;
      unconfirmed.tell("The publisher uses no confirms.").publisher = "rate: 5000/s";
      committed.tell("Every commit succeeds.").expect({"confirmed_lost"}, "{min: 1}").publisher =
          "confirm: {strategy: transaction, window: 1}";
      add(refuses, is_quorum ? Severity::medium : Severity::low,
          "refuses messages beyond " + length_limit_of(settings_) +
              (is_quorum ? "; a transaction into it still commits, and the message is lost" : ""),
          is_quorum ? std::vector{committed, unconfirmed} : std::vector{unconfirmed});
    }
  }

  void check_lifetime() {
    if (settings_.expires != never) {
      // A publish does not count as using the queue, and publishing late keeps a TTL from taking the messages first.
      Experiment plan =
          publish_to(queue_).tell("Nobody reads the queue until it expires.").expect_loss("queue_deleted");
      plan.publisher += ", start: " + yaml::span(std::max<Time>(settings_.expires - 20 * millisecond, 0));
      plan.duration = std::min(plan.duration + settings_.expires, longest_span);
      // A quorum queue notices its expiry some seconds late.
      Experiment steady = plan;
      steady.count = 2000;
      steady.publisher += ", rate: 100/s";
      add(expiring_queue, Severity::medium, "expires after " + yaml::span(settings_.expires) + " without a consumer",
          {plan, steady});
    }
    if (queue_.declaration().auto_delete) {
      Experiment plan = publish_to(queue_).tell("Its only consumer crashes.").expect_loss("queue_deleted");
      plan.consume(queue_, "prefetch: 1, handler: {time: 1s}");
      plan.faults.emplace_back("{kind: consumer_crash, at: 50ms}");
      add(auto_delete, Severity::medium, "is auto-delete", {plan});
    }
    if (!queue_.declaration().durable) {
      Experiment plan = publish_to(queue_).tell("The broker restarts cleanly.").expect_loss("queue_not_durable");
      plan.faults.emplace_back("{kind: broker_restart, at: 50ms}");
      add(not_durable, Severity::high, "is not durable", {plan});
    }
  }

  void check_type() {
    const std::string& stated = survey_.written(queue_)->stated_type;
    if (const std::string& later = survey_.written(queue_)->type_after_import; !later.empty()) {
      add(type_ignored, later == "classic" ? Severity::high : Severity::medium,
          "is " + stated + " on the live broker, and an import would make it " + later, {});
    } else if ((stated == "quorum" || stated == "stream") && stated != name_of(queue_.type())) {
      add(type_ignored, Severity::high, "says \"type\": \"" + stated + "\", and becomes " + name_of(queue_.type()),
          show_missing(survey_, queue_, {{"queue-type", {stated}}}));
    }
  }

  const Survey& survey_;
  const core::Queue& queue_;
  const core::QueueSettings& settings_;
  Findings& findings_;
};

}  // namespace

ListedRules queue_rules() {
  return {{&ttl_drops, "high", "A queue TTL with no dead-letter exchange."},
          {&length_drops, "high", "A `drop-head` limit with no dead-letter exchange."},
          {&limit_drops, "high; medium for the default limit",
           "A delivery limit with no dead-letter exchange. Quorum queues have a limit of 20 by default since 4.0."},
          {&target_drops, "medium",
           "A TTL or a `drop-head` limit with no dead-letter exchange, on a queue that itself takes dead letters."},
          {&refuses, "low; medium for a quorum queue",
           "A `reject-publish` limit. A transaction into a full quorum queue commits, and loses the message."},
          {&overflow_ignored, "medium", "`reject-publish-dlx` on a quorum queue."},
          {&not_durable, "high", "A queue that is not durable."},
          {&auto_delete, "medium", "An auto-delete queue."},
          {&expiring_queue, "medium", "A queue with `x-expires`."},
          {&type_ignored, "high; medium for a classic queue",
           "A queue with a `type` but no `x-queue-type`, which an import would give another type."}};
}

void check_queues(const Survey& survey, Findings& findings) {
  for (const core::Queue* queue : survey.queues()) {
    if (queue->type() != core::QueueType::stream) {
      QueueCheck(survey, *queue, findings).run();
    }
  }
}

}  // namespace brokersim::audit
