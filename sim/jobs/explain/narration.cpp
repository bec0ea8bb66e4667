#include "sim/jobs/explain/narration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/explain/strikes.hpp"
#include "sim/results/changes.hpp"

namespace brokersim {
namespace {

using Happening = Biography::Happening;

enum class Party : std::uint8_t { publisher, exchange, queue, consumer };

struct Phrase {
  Party from;
  Party to;
  /// The label is for an arrow in a chart, and for a tally.
  std::string_view label;
  std::string_view sentence;
};

std::string_view death_sentence(Cause reason) {
  switch (reason) {
    case Cause::expired: return "Its TTL has run out, and {queue} dead-letters it.";
    case Cause::overflow: return "Queue {queue} is full, and dead-letters it.";
    case Cause::delivery_limit: return "It has passed the delivery limit, and {queue} dead-letters it.";
    default: return "It was rejected without requeue, and {queue} dead-letters it.";
  }
}

Phrase phrase_for_drop(const Happening& what) {
  const bool is_with_publisher =
      what.cause == Cause::not_connected || what.cause == Cause::not_sent || what.cause == Cause::publisher_crash;
  if (what.account == unrouted) {
    return is_with_publisher
               ? Phrase{Party::publisher, Party::publisher, "dropped", "It is dropped in {publisher}: {meaning}."}
               : Phrase{Party::exchange, Party::exchange, "dropped", "This attempt reaches no queue: {meaning}."};
  }
  const Party place = what.consumer >= 0 ? Party::consumer : Party::queue;
  return {place, place, "dropped", "The copy for {queue} is destroyed: {meaning}."};
}

Phrase phrase_for(const Happening& what) {
  constexpr Party publisher = Party::publisher;
  constexpr Party exchange = Party::exchange;
  constexpr Party queue = Party::queue;
  constexpr Party consumer = Party::consumer;
  if (!what.event) {
    return {exchange, exchange, "hit by another message", "It is hit by what happens to another message: {trigger}."};
  }
  switch (*what.event) {
    case Event::produced: return {publisher, publisher, "produced", "Publisher {publisher} produces it."};
    case Event::sent: return {publisher, exchange, "sent", "{publisher} publishes it to {address}."};
    case Event::owed:
      return what.cause == Cause::route_removed
                 ? Phrase{queue, queue, "no route", "It is meant for {queue}, but the route there is gone."}
                 : Phrase{queue, queue, "must reach", "It must reach {queue}."};
    case Event::routed: return {exchange, queue, "routed", "The broker routes it to {queue}."};
    case Event::forwarded: return {exchange, queue, "forwarded", "A copy goes on to {queue}."};
    case Event::enqueued: return {queue, queue, "enqueued", "Queue {queue} takes it in."};
    case Event::confirmed: return {exchange, publisher, "confirmed", "{publisher} gets the broker's confirm."};
    case Event::nacked: return {exchange, publisher, "nacked", "{publisher} gets a nack."};
    case Event::returned: return {exchange, publisher, "returned", "{publisher} gets it back as unroutable."};
    case Event::timed_out: return {publisher, publisher, "timed out", "{publisher} stops waiting for its confirm."};
    case Event::gave_up: return {publisher, publisher, "given up", "{publisher} gives up on it."};
    case Event::kept_in_outbox:
      return {publisher, publisher, "kept in the outbox", "{publisher} keeps it in the outbox for the next resend."};
    case Event::delivered: return {queue, consumer, "delivered", "Consumer {consumer} receives it from {queue}."};
    case Event::deduplicated:
      return {consumer, consumer, "skipped", "{consumer} has finished it before, and skips it."};
    case Event::processed:
    case Event::processed_onward: return {consumer, consumer, "processed", "The handler of {consumer} finishes it."};
    case Event::handler_failed: return {consumer, consumer, "handler failed", "The handler of {consumer} fails."};
    case Event::failed_after_effect:
      return {consumer, consumer, "failed after its work", "The handler of {consumer} does its work, and then fails."};
    case Event::held: return {consumer, consumer, "held", "{consumer} keeps it, and sends neither an ack nor a nack."};
    case Event::republished: return {consumer, exchange, "republished", "{consumer} publishes a copy onward."};
    case Event::requeued: return {consumer, queue, "requeued", "It goes back into {queue}, unacknowledged."};
    case Event::dead_lettered: return {queue, exchange, "dead-lettered", death_sentence(what.cause)};
    case Event::acked: return {queue, queue, "acked", "Queue {queue} counts it as acknowledged, and removes it."};
    case Event::handed_on:
      return {exchange, exchange, "alternate exchange", "An alternate exchange catches it in place of {queue}."};
    case Event::unmodelled: return {queue, queue, "not simulated", "What {queue} does with it is not simulated."};
    case Event::dropped: return phrase_for_drop(what);
    case Event::restored: return {queue, queue, "restored", "Recovery brings a copy back in {queue}."};
    default: throw std::logic_error("a verdict is no step of a story");
  }
}

class Narrator {
 public:
  Narrator(World& world, const Biography& life)
      : world_(world),
        life_(life),
        ending_(*life.ending()),
        names_(world.cluster().ledger().names()),
        kind_(world.cluster().ledger().kind(ending_.facts.kind)) {
    choose_queues();
    lane(Party::publisher, {});
    lane(Party::exchange, {});
  }

  void write(Json& story) {
    Time last = 0;
    for (const Biography::Entry& entry : life_.entries()) {
      last = std::max(entry.time, entry.until);
      if (!entry.tally.empty()) {
        add_fold(entry);
      } else if (is_told(entry.what)) {
        add_entry(entry);
      }
    }
    last = ending_.worst.fate == Fate::pending ? world_.now() : last;
    story["faults"] = add_faults(last);
    add_changes(last);
    std::stable_sort(steps_.begin(), steps_.end(), [](const Json& left, const Json& right) {
      const auto rank = [](const Json& step) {
        const std::string event = step["event"];
        return std::pair(step["seconds"].get<double>(), !event.starts_with("fault") && event != "change");
      };
      return rank(left) < rank(right);
    });
    story["lanes"] = lanes_;
    story["steps"] = steps_;
    std::set<Account> untold;
    for (const DebtFate& debt_fate : ending_.debts) {
      if (!told_.contains(debt_fate.debt.account)) {
        untold.insert(debt_fate.debt.account);
      }
    }
    story["queues_left_out"] = untold.size();
  }

 private:
  /// Of a wide fanout, the story keeps the queues that the message fared worst in, and those that it passed through.
  void choose_queues() {
    constexpr std::size_t most_queues = 8;
    std::vector<DebtFate> debts = ending_.debts;
    const auto interest = [&](const DebtFate& of) {
      return std::tuple(of.debt.account == ending_.worst.debt.account, of.is_handed_on, of.fate, of.debt.effects);
    };
    std::stable_sort(debts.begin(), debts.end(),
                     [&](const DebtFate& left, const DebtFate& right) { return interest(left) > interest(right); });
    for (std::size_t index = 0; index < debts.size() && told_.size() < most_queues; ++index) {
      told_.insert(debts[index].debt.account);
    }
  }

  [[nodiscard]] bool is_told(const Happening& what) const {
    // If the queue did have the message, the neighbouring steps already say how it was handed on.
    const bool is_implied =
        what.event == Event::handed_on && (life_.counts().contains({Event::routed, what.account}) ||
                                           life_.counts().contains({Event::forwarded, what.account}));
    return !is_implied && (what.account == unrouted || told_.contains(what.account));
  }

  [[nodiscard]] const std::string& publisher() const { return names_.publishers[kind_.publisher]; }

  [[nodiscard]] std::string address() const {
    const MessageClass& message = *kind_.message;
    return fmt::format("{} with the key '{}'",
                       message.exchange.empty() ? "the default exchange" : "exchange '" + message.exchange + "'",
                       message.routing_key);
  }

  std::size_t lane(Party party, const Happening& what) {
    constexpr std::array kinds{"publisher", "exchange", "queue", "consumer"};
    if (party == Party::consumer && what.consumer < 0) {
      // The broker requeues on its own when a channel is gone.
      return lane(Party::queue, what);
    }
    const Json wanted{{"kind", kinds.at(static_cast<std::size_t>(party))},
                      {"name", party == Party::publisher  ? publisher()
                               : party == Party::exchange ? ""
                               : party == Party::queue    ? names_.queues[what.account]
                                                          : names_.consumers[static_cast<std::size_t>(what.consumer)]}};
    auto found = std::find(lanes_.begin(), lanes_.end(), wanted);
    found = found != lanes_.end() ? found : lanes_.insert(found, wanted);
    return static_cast<std::size_t>(found - lanes_.begin());
  }

  Json& add_step(Time time, std::string_view event, const std::string& label, const std::string& text) {
    return steps_.emplace_back(Json{{"seconds", to_seconds(time)},
                                    {"event", event},
                                    {"label", label},
                                    {"text", text},
                                    {"from", nullptr},
                                    {"to", nullptr}});
  }

  void add_entry(const Biography::Entry& entry) {
    const Happening& what = entry.what;
    Phrase phrase = phrase_for(what);
    if (kind_.is_backlog && entry.time == 0 && (what.event == Event::produced || what.event == Event::enqueued)) {
      return;
    }
    if (kind_.is_backlog && what.event == Event::routed) {
      phrase = {Party::publisher, Party::queue, "in the backlog",
                "It is in the backlog of {queue} when the run starts."};
    }
    const std::string consumer = what.consumer < 0 ? "" : names_.consumers[static_cast<std::size_t>(what.consumer)];
    const bool is_resend = what.event == Event::sent && std::exchange(was_sent_, true);
    std::string text = fmt::format(
        fmt::runtime(is_resend ? "{publisher} publishes it again." : phrase.sentence),
        fmt::arg("publisher", "'" + publisher() + "'"), fmt::arg("queue", "'" + names_.queues[what.account] + "'"),
        fmt::arg("consumer", "'" + consumer + "'"), fmt::arg("address", address()),
        fmt::arg("meaning", text_of(what.cause).meaning), fmt::arg("trigger", entry.trigger));
    std::string label(phrase.label);
    if (what.event == Event::dropped || what.event == Event::dead_lettered) {
      label += fmt::format(": {}", text_of(what.cause).name);
    }
    if (what.repeat) {
      text += fmt::format(" That is a duplicate: {}.", reason_for(*what.repeat));
      label += " (duplicate)";
    }
    const std::string_view event = what.event ? event_names.at(static_cast<std::size_t>(*what.event)) : "bystander";
    Json& step = add_step(entry.time, event, label, text);
    if (what.event) {
      step["from"] = lane(phrase.from, what);
      step["to"] = lane(phrase.to, what);
    }
  }

  void add_fold(const Biography::Entry& fold) {
    std::vector<std::pair<std::string_view, std::uint64_t>> counts;
    std::uint64_t total = 0;
    for (const auto& [what, count] : fold.tally) {
      if (is_told(what)) {
        const std::string_view label = phrase_for(what).label;
        const auto known =
            std::find_if(counts.begin(), counts.end(), [&](const auto& counted) { return counted.first == label; });
        (known != counts.end() ? *known : counts.emplace_back(label, 0)).second += count;
        total += count;
      }
    }
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [label, count] : counts) {
      parts.push_back(fmt::format("{} {}", label, count == 1 ? "once" : grouped(count) + " times"));
    }
    if (total > 0) {
      const double until = to_seconds(fold.until);
      add_step(fold.time, "repeated", fmt::format("{} more such steps, until {:.3f} s", grouped(total), until),
               fmt::format("So it goes on until {:.6f} s: {}.", until, fmt::join(parts, ", ")));
    }
  }

  /// Tells the steps that acted on the message's queues in its life, and the earlier one that it was lost through.
  void add_changes(Time last) {
    const Change* culprit = step_behind(world_, ending_.worst.cause, ending_.worst.debt.account, last);
    for (const Change& step : world_.changes().steps()) {
      const auto is_told_queue = [&](Account account) { return told_.contains(account); };
      const bool concerns_it =
          step.spec().restarts_nodes() || std::any_of(step.queues().begin(), step.queues().end(), is_told_queue);
      if (&step == culprit || (concerns_it && step.status() != Change::Status::refused && step.began_at() <= last &&
                               step.ended_at() >= ending_.facts.produced_at)) {
        add_step(step.began_at(), "change", step.spec().text(), "Planned change: " + step.spec().text() + ".");
      }
    }
  }

  Json add_faults(Time last) {
    const Time born = ending_.facts.produced_at;
    Json faults = Json::array();
    for (const Encounter& encounter : faults_between(world_, born, last, ending_.worst.cause)) {
      const FaultSpec& spec = *encounter.spec;
      const std::string title = name_of(spec.kind) + (spec.targets.empty() ? "" : " of " + spec.target());
      Json strikes = Json::array();
      for (const Fault::Strike& strike : encounter.strikes) {
        const bool is_endless = strike.downtime >= forever;
        strikes.push_back(
            {{"at", to_seconds(strike.at)}, {"for", is_endless ? Json() : Json(to_seconds(strike.downtime))}});
        const bool follows_gap = strikes.size() == encounter.strikes.size() && encounter.count > strikes.size();
        // The downtime of a stop begins with the exit, whose time a strike does not tell.
        const bool is_stop = spec.kind == FaultKind::consumer_stop;
        const std::string length =
            is_endless ? ", for good"
                       : fmt::format(fmt::runtime(is_stop ? ", with {} s down after its exit" : ", for {} s"),
                                     rounded(to_seconds(strike.downtime)));
        const std::string label = title + (strike.downtime > 0 ? length : "") +
                                  (follows_gap ? ", the last of " + grouped(encounter.count) + " in its life" : "");
        add_step(strike.at, "fault", label, "Fault: " + label + ".");
        if (const Time over = strike.at + strike.downtime; strike.downtime > 0 && over <= last && !is_stop) {
          add_step(over, "fault_over", "end of " + title, fmt::format("The {} is over.", title));
        }
      }
      faults.push_back({{"kind", name_of(spec.kind)},
                        {"name", spec.name},
                        {"target", spec.target()},
                        {"count", encounter.count},
                        {"strikes", std::move(strikes)}});
    }
    return faults;
  }

  World& world_;
  const Biography& life_;
  const Biography::Ending& ending_;
  const TraceNames& names_;
  const Ledger::Kind& kind_;
  std::set<Account> told_;
  std::vector<Json> lanes_;
  std::vector<Json> steps_;
  bool was_sent_ = false;
};

}  // namespace

std::string_view reason_for(Repeat repeat) {
  constexpr std::array reasons{"the queue delivered it again, as no ack for it had arrived",
                               "the publisher sent it again, though an earlier attempt had reached the queue",
                               "it was dead-lettered into a queue that had had it before",
                               "a handler or a shovel published it into a queue that had had it before",
                               "the broker stopped before its removal was on disk, and recovery brought it back",
                               "the handler was retried after a call that had already done its work"};
  return reasons.at(static_cast<std::size_t>(repeat));
}

void add_steps(Json& story, World& world, const Biography& life) { Narrator(world, life).write(story); }

}  // namespace brokersim
