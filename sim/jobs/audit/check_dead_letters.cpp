#include <algorithm>

#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/mending.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule missing{"dead-letter-exchange-missing", "Dead letters go to an exchange that does not exist.", "",
                       mending::route_dead_letters};
constexpr Rule unroutable{"dead-letter-unroutable", "Dead letters reach no queue.",
                          "Or set a dead-letter-routing-key that has a binding.", mending::route_dead_letters};
constexpr Rule partly_routable{"dead-letter-partly-routable",
                               "Dead letters reach a queue only if the publisher chose certain keys or headers.",
                               "Or set a dead-letter-routing-key that has a binding.", mending::route_dead_letters};
constexpr Rule target_refuses{"dead-letter-target-refuses", "Dead letters that a full queue refuses are discarded.",
                              "Or make the sources quorum queues that dead-letter at least once.",
                              mending::remove_limits};
constexpr Rule falls_back{"at-least-once-ignored", "At-least-once dead-lettering silently falls back to at-most-once.",
                          "", mending::dead_letter_at_least_once};
constexpr Rule at_most_once{"dead-letter-at-most-once", "A crash can lose a dead letter between its two queues.", "",
                            mending::dead_letter_at_least_once};

/// The arrivals at the queue, without guesses at what clients publish to an exchange that the broker itself feeds.
std::vector<const Arrival*> credible_arrivals(const Survey& survey, const core::Queue& queue) {
  std::vector<const Arrival*> arrivals = survey.arrivals_at(queue);
  if (std::any_of(arrivals.begin(), arrivals.end(), [](const Arrival* each) { return each->is_relayed; })) {
    std::erase_if(arrivals, [&](const Arrival* each) {
      return each->probe.is_guess && !each->is_relayed && survey.is_relay(each->probe.exchange);
    });
  }
  return arrivals;
}

/// Whether the test holds for the probe of a binding whose key begins with `start` or with a wildcard.
template <typename Test>
bool any_binding(const core::Exchange& exchange, const std::string& start, Test test) {
  const std::set<core::Binding>& bindings = exchange.bindings();
  for (const std::string& prefix : {start, std::string("*"), std::string("#")}) {
    for (auto at = bindings.lower_bound({prefix, {}, false, {}}); at != bindings.end() && at->key.starts_with(prefix);
         ++at) {
      if (test(probe_for(exchange, *at))) {
        return true;
      }
    }
  }
  return false;
}

class DeadLetterCheck {
 public:
  DeadLetterCheck(const Survey& survey, const core::Queue& queue, Findings& findings)
      : survey_(survey), queue_(queue), settings_(queue.settings()), findings_(findings) {}

  void run() {
    const Arrival* routed = nullptr;
    std::vector<const Arrival*> stranded;
    for (const Arrival* arrival : credible_arrivals(survey_, queue_)) {
      if (arrival->next.empty()) {
        stranded.push_back(arrival);
      } else if (routed == nullptr) {
        routed = arrival;
      }
    }
    if (settings_.dead_letters && !stranded.empty()) {
      report_stranded(stranded, routed != nullptr);
    }
    check_strategy(routed);
  }

 private:
  void add(const Rule& rule, Severity severity, std::string message, std::vector<Experiment> experiments) {
    findings_.push_back({&rule, severity, &survey_, queue_.name(), std::move(message), std::move(experiments)});
  }

  [[nodiscard]] Experiment strand(const Arrival& arrival, const char* cause) const {
    Experiment plan = publish_as(arrival);
    settings_.message_ttl != never ? plan.expire_in(queue_) : plan.reject_in(queue_);
    return settings_.at_least_once ? plan.expect({"stuck"}, "{min: 1}") : plan.expect_loss(cause);
  }

  void report_stranded(const std::vector<const Arrival*>& stranded, bool some_are_routed) {
    const core::DeadLetterAddress& address = *settings_.dead_letters;
    const std::string start =
        "dead-letters to " + (address.exchange.empty() ? "the default exchange" : "'" + address.exchange + "'");
    const std::string end = settings_.at_least_once ? "; they stay in this queue, unseen, and fill it" : "";
    const core::Exchange* exchange = survey_.vhost().find_exchange(address.exchange);
    if (exchange == nullptr) {
      add(missing, Severity::high, start + ", which does not exist" + end,
          {strand(*stranded.front(), "dead_letter_exchange_missing")});
      return;
    }
    if (survey_.leads_nowhere(*exchange)) {
      add(unroutable, Severity::high, start + ", which leads to no queue" + end,
          {strand(*stranded.front(), "dead_letter_unroutable")});
      return;
    }
    const auto certain = std::find_if(stranded.begin(), stranded.end(), [&](const Arrival* arrival) {
      return !(some_are_routed && dead_letter_of(queue_, arrival->probe).is_guess) &&
             !may_be_routed(*arrival, *exchange);
    });
    const bool is_certain = certain != stranded.end();
    const Arrival& example = is_certain ? **certain : *stranded.front();
    const Probe letter = dead_letter_of(queue_, example.probe);
    add(is_certain ? unroutable : partly_routable, is_certain ? Severity::high : Severity::medium,
        start + ", which does not route " + (letter.is_guess ? "a key such as '" : "the key '") + letter.key + "'" +
            (exchange->matching() == core::Matching::headers ? " without the right headers" : "") + end,
        {strand(example, "dead_letter_unroutable")});
  }

  /// Whether a publisher could get a dead letter through, by headers or by another key for the same binding.
  [[nodiscard]] bool may_be_routed(const Arrival& arrival, const core::Exchange& exchange) const {
    const bool has_free_key = dead_letter_of(queue_, arrival.probe).is_guess;
    if (has_free_key && arrival.probe.exchange.empty()) {
      return true;
    }
    const auto gets_through = [&](const Probe& wanted) {
      Probe variant = arrival.probe;
      variant.headers.insert(wanted.headers.begin(), wanted.headers.end());
      variant.key = has_free_key && wanted.headers.empty() ? wanted.key : variant.key;
      const Queues reached = survey_.route(variant);
      return std::find(reached.begin(), reached.end(), &queue_) != reached.end() &&
             !survey_.dead_letter_route(queue_, variant).empty();
    };
    // Only the keys that begin as the binding does are tried, and of very many, one is taken to get through.
    constexpr std::size_t most_tries = 256;
    const std::string start = has_free_key ? probing::certain_start_of(arrival.probe) : "";
    std::size_t tries = 0;
    const auto may_get_through = [&](const Probe& wanted) { return ++tries > most_tries || gets_through(wanted); };
    if (exchange.name().empty()) {
      const Queues& queues = survey_.queues();
      auto other = std::ranges::lower_bound(queues, start, {}, &core::Queue::name);
      for (; has_free_key && other != queues.end() && (*other)->name().starts_with(start); ++other) {
        if (may_get_through({"", (*other)->name()})) {
          return true;
        }
      }
      return false;
    }
    for (const core::Exchange* next : survey_.downstream(exchange)) {
      const bool reads_headers = next->matching() == core::Matching::headers;
      const bool is_by_key = next->matching() == core::Matching::direct || next->matching() == core::Matching::topic;
      if ((has_free_key || reads_headers) && any_binding(*next, is_by_key ? start : "", may_get_through)) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] std::vector<Experiment> lose_on_the_way(const Arrival& arrival) const {
    Experiment crash = publish_as(arrival).reject_in(queue_).tell("The broker is killed five times meanwhile.");
    crash.count = 3000;
    crash.publisher += ", rate: 5000/s, retry: {max_attempts: 10}";
    crash.faults.emplace_back("{kind: broker_kill, every: 173ms, count: 5, for: 10ms}");
    crash.duration = 10 * second;
    // If an fsync took no time, a quorum target would hardly ever be behind its source.
    crash.fsync = 2 * millisecond;
    crash.expect_loss("dead_letter_not_written");
    // A classic source recovers the messages that it removed last, so a quorum target must be further behind than that.
    Experiment slow_crash = crash;
    slow_crash.tell("The disk is slow.").fsync = 20 * millisecond;

    Experiment refusal = publish_as(arrival).reject_in(queue_);
    for (const std::size_t next : arrival.next) {
      refusal.changed_arguments[survey_.arrivals()[next].queue->name()] = {
          {"x-max-length", {std::int64_t{1}}}, {"x-overflow", {std::string("reject-publish")}}};
    }
    refusal.tell("Its dead-letter queues are limited to one message here, so that they refuse the rest.");
    return {crash, slow_crash, refusal.expect_loss("dead_letter_refused")};
  }

  void check_strategy(const Arrival* routed) {
    if (settings_.at_least_once) {
      return;
    }
    if (queue_.asks_for_at_least_once()) {
      const Arrival& any = *survey_.arrivals_at(queue_).front();
      if (!settings_.dead_letters) {
        add(falls_back, Severity::high, "asks for at-least-once, and has no dead-letter exchange",
            {publish_as(any).reject_in(queue_).expect_loss("rejected")});
      } else {
        add(falls_back, Severity::high, "asks for at-least-once, and its overflow is not reject-publish",
            routed != nullptr
                ? lose_on_the_way(*routed)
                : std::vector{strand(any, "dead_letter_unroutable"), strand(any, "dead_letter_exchange_missing")});
      }
    } else if (routed != nullptr && survey_.arrivals()[routed->next.front()].queue != &queue_) {
      add(at_most_once, Severity::low,
          "dead-letters to queue '" + survey_.arrivals()[routed->next.front()].queue->name() + "' without a confirm",
          lose_on_the_way(*routed));
    }
  }

  const Survey& survey_;
  const core::Queue& queue_;
  const core::QueueSettings& settings_;
  Findings& findings_;
};

void check_target(const Survey& survey, const core::Queue& target, Findings& findings) {
  const core::QueueSettings& settings = target.settings();
  const bool passes_on = settings.overflow == core::Overflow::reject_publish_dlx && settings.dead_letters;
  // A quorum queue takes at-most-once dead letters even when it is full.
  if (target.type() != core::QueueType::classic || !settings.has_length_limit() ||
      settings.overflow == core::Overflow::drop_head || passes_on) {
    return;
  }
  std::map<std::string, const Arrival*> sources;
  for (const Arrival* letter : survey.dead_letters_for(target)) {
    if (!letter->queue->settings().at_least_once && letter->queue != &target) {
      sources.try_emplace(letter->queue->name(), letter);
    }
  }
  if (sources.empty()) {
    return;
  }
  std::vector<std::string> names;
  names.reserve(sources.size());
  for (const auto& source : sources) {
    names.push_back(source.first);
  }
  const Arrival& example = *sources.begin()->second;
  findings.push_back(
      {&target_refuses,
       Severity::medium,
       &survey,
       target.name(),
       "refuses when full, and takes the dead letters of " + some_of(names),
       {publish_as(example).reject_in(*example.queue).overfill(target).expect_loss("dead_letter_refused")}});
}

}  // namespace

ListedRules dead_letter_rules() {
  return {{&missing, "high", "A dead-letter exchange that is not declared."},
          {&unroutable, "high",
           "A dead-letter exchange that routes neither the dead-letter key nor a key that the queue is bound by."},
          {&partly_routable, "medium",
           "A dead-letter exchange that routes only some of the keys or headers that a publisher may use."},
          {&target_refuses, "medium",
           "A `reject-publish` limit on a classic queue that takes at-most-once dead letters. A full quorum queue "
           "still takes them."},
          {&falls_back, "high", "`at-least-once` without `reject-publish`, or without a dead-letter exchange."},
          {&at_most_once, "low", "Dead-lettering without confirms, which is the default."}};
}

void check_dead_letters(const Survey& survey, Findings& findings) {
  for (const core::Queue* queue : survey.queues()) {
    if (queue->type() != core::QueueType::stream) {
      DeadLetterCheck(survey, *queue, findings).run();
      check_target(survey, *queue, findings);
    }
  }
}

}  // namespace brokersim::audit
