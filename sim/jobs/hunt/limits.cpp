#include "sim/jobs/hunt/limits.hpp"

#include "sim/jobs/hunt/downtimes.hpp"

namespace brokersim::hunt {
namespace {

using Standing = Limit::Standing;

/// A backlog of more messages would take gigabytes.
constexpr std::uint64_t most_messages = 6'000'000;
/// An outage can outlast its fault by this much, as TCP waits to send again and a client waits to reconnect.
constexpr Time aftermath = 3 * minute;

/// Notes what one queue does in a run.
class QueueWatch final : public TraceSink {
 public:
  QueueWatch(std::string name, Time since) : name_(std::move(name)), since_(since) {}

  void begin(const TraceNames& names) override {
    queue_ =
        static_cast<std::int32_t>(std::find(names.queues.begin(), names.queues.end(), name_) - names.queues.begin());
    was_full_ = false;
    first_delivery_ = never;
  }

  void write(const TraceRow& row) override {
    if (row.queue == queue_ && row.time >= since_) {
      was_full_ |=
          row.cause == Cause::overflow || row.cause == Cause::queue_full || row.cause == Cause::dead_letter_refused;
      first_delivery_ = row.event == Event::delivered ? std::min(first_delivery_, row.time) : first_delivery_;
    }
  }

  [[nodiscard]] bool was_full() const { return was_full_; }
  [[nodiscard]] Time first_delivery() const { return first_delivery_; }

 private:
  std::string name_;
  Time since_;
  std::int32_t queue_ = -1;
  bool was_full_ = false;
  Time first_delivery_ = never;
};

/// The usual size of the largest class of message.
double largest_size_in(const Stage& stage) {
  double largest = 1;
  for (const PublisherSpec& publisher : stage.judge().base().publishers) {
    for (const MessageClass& message : publisher.classes) {
      const auto center = static_cast<double>(message.size.center);
      const bool is_range = message.size.kind == Distribution::Kind::uniform;
      largest = std::max(largest, is_range ? (center + message.size.spread) / 2 : center);
    }
  }
  return largest;
}

class Pusher {
 public:
  Pusher(const Limit& limit, const Stage& stage, const Progress& beat)
      : limit_(limit),
        stage_(stage),
        system_(stage.system()),
        planner_(*stage.planner()),
        longest_(stage.options().max_downtime),
        beat_(beat),
        consumers_(system_.consumer_names(limit.queue != unrouted ? std::set{limit.queue} : stage.slice().focus)) {}

  /// Keeps the consumers away for longer than a message or the queue may wait.
  [[nodiscard]] Push outwait() const {
    const auto limit = static_cast<Time>(limit_.amount);
    const std::vector<FaultSpec> faults = hindrances();
    if (limit >= longest_ + aftermath || faults.empty()) {
      return {Standing::out_of_reach};
    }
    const Stage::Load& load = stage_.brief_load();
    const FaultSpec fault = timed(faults.front(), first_delivery(0, {}), std::min(well_beyond(limit), longest_));
    Played played = stage_.play({fault}, load.counts, beat_);
    const bool is_cut = played.trial.faults.front().downtime.center < fault.downtime.center;
    return {limit >= longest_ ? Standing::out_of_reach
            : is_cut          ? Standing::untested
                              : Standing::reached,
            std::move(played)};
  }

  /// Crashes or disconnects the consumers each time that they have the first message in hand.
  [[nodiscard]] Push chase() const {
    const std::vector<FaultSpec> ends = allowed({FaultKind::consumer_crash, FaultKind::connection_reset}, consumers_);
    if (limit_.amount >= static_cast<double>(stage_.options().max_faults) || ends.empty()) {
      return {Standing::out_of_reach};
    }
    std::vector<FaultSpec> faults;
    for (Time since = 0; static_cast<double>(faults.size()) <= limit_.amount;) {
      const Time delivery = first_delivery(since, faults);
      if (delivery == never) {
        return {Standing::out_of_reach};
      }
      faults.push_back(timed(ends.front(), delivery, std::min(second, longest_)));
      since = faults.back().at->center + 1;
    }
    return {Standing::reached, stage_.play(faults, stage_.brief_load().counts, beat_)};
  }

  /// Lets the load go on while messages are held up, in one way after another, until there are too many.
  [[nodiscard]] Push fill() const {
    // Branches that meet bring several copies of a message, and a random size may be far above its median.
    const double copies = 2 * static_cast<double>(stage_.slice().queues.size());
    const Time last_start = stage_.full_load().moments->end_of_load();
    Push push{Standing::out_of_reach};
    if (copies * static_cast<double>(total_of(stage_.load_until(last_start + longest_ + aftermath))) < limit_.amount) {
      return push;
    }
    for (const FaultSpec& fault : hindrances()) {
      Push next = fill_by(fault);
      push.standing = next.standing != Standing::out_of_reach ? next.standing : push.standing;
      push.played = next.played ? std::move(next.played) : std::move(push.played);
      if (push.standing == Standing::reached || (push.played && !push.played->verdict.breaches.empty())) {
        break;
      }
    }
    return push;
  }

  /// Runs the longest outage of the consumers under a load that goes on, if that run is cheap.
  [[nodiscard]] Push pile_up() const {
    constexpr std::uint64_t affordable = 100'000;
    const std::vector<FaultSpec> faults = hindrances();
    const Time start = stage_.full_load().moments->busiest(longest_);
    Counts counts = stage_.load_until(start + longest_);
    if (faults.empty() || counts == stage_.full_load().counts || total_of(counts) > affordable) {
      return {Standing::out_of_reach};
    }
    return {Standing::reached, stage_.play({timed(faults.front(), start, longest_)}, std::move(counts), beat_)};
  }

 private:
  static FaultSpec timed(FaultSpec fault, Time at, Time downtime) {
    fault.at = {.center = just_after(at != never ? at : 0)};
    fault.downtime.center = downtime;
    return fault;
  }

  [[nodiscard]] std::vector<FaultSpec> allowed(std::initializer_list<FaultKind> kinds,
                                               const std::vector<std::string>& targets) const {
    std::vector<FaultSpec> faults;
    for (const FaultKind kind : kinds) {
      const Victim victim = victim_of(kind);
      if (planner_.find(kind) != nullptr &&
          (!targets.empty() || victim == Victim::node || victim == Victim::downstream)) {
        faults.push_back({.kind = kind, .targets = targets});
      }
    }
    return faults;
  }

  /// Faults that make messages pile up, the plainest first: the queue's consumers are away; all consumers are away, so
  /// that earlier queues dead-letter to it; downstream calls fail; publishers are held up and then flood the queue.
  [[nodiscard]] std::vector<FaultSpec> hindrances() const {
    using enum FaultKind;
    const std::initializer_list<FaultKind> absences{consumer_crash, connection_reset, consumer_pause, black_hole};
    const std::vector<std::string> all = system_.consumer_names(stage_.slice().focus);
    std::vector<FaultSpec> faults;
    for (const std::vector<FaultSpec>& choices :
         {allowed(absences, consumers_), allowed(absences, all != consumers_ ? all : std::vector<std::string>{}),
          allowed({downstream_outage}, {}),
          allowed({broker_restart, broker_kill, power_loss, broker_pause, memory_alarm, disk_alarm, disk_stall}, {})}) {
      if (!choices.empty()) {
        faults.push_back(choices.front());
      }
    }
    return faults;
  }

  [[nodiscard]] Time first_delivery(Time since, const std::vector<FaultSpec>& faults) const {
    QueueWatch watch(system_.name_of(limit_.queue), since);
    const Trial trial{faults, stage_.brief_load().counts,
                      whole_seconds(since + stage_.judge().base().duration + minute)};
    static_cast<void>(stage_.judge().run(trial, beat_, {.trace = &watch}));
    return watch.first_delivery();
  }

  [[nodiscard]] Time time_for(double messages) const {
    const double seconds = messages / std::max(stage_.rate(), 1 / to_seconds(day));
    return well_beyond(static_cast<Time>(std::min(seconds, to_seconds(longest_)) * second));
  }

  /// How long the queue may take to fill if it must wait for other queues to dead-letter to it.
  [[nodiscard]] Time time_to_spill() const {
    Time latest = 0;
    std::set<Account> others = stage_.slice().focus;
    others.erase(limit_.queue);
    std::erase_if(others, [&](Account account) { return !system_.queue(account).settings().dead_letters; });
    for (const Limit& limit : queue_limits(stage_, others)) {
      const Time time = limit.kind == Limit::Kind::age      ? well_beyond(static_cast<Time>(limit.amount))
                        : limit.kind == Limit::Kind::length ? time_for(limit.amount)
                                                            : 0;
      latest = time < well_beyond(longest_) ? std::max(latest, time) : latest;
    }
    return latest + time_for(limit_.amount);
  }

  /// The fault goes on after the load, for as long as any timeout or retry budget needs to run out.
  [[nodiscard]] Time patience() const {
    Time most = 0;
    for (const Planner::FaultChoices& choices : planner_.all_choices()) {
      const bool is_plain = choices.kind == FaultKind::connection_reset || choices.kind == FaultKind::memory_alarm ||
                            choices.kind == FaultKind::consumer_crash;
      most = is_plain ? std::max(most, choices.downtimes.back()) : most;
    }
    return most;
  }

  // Only a run shows how much of the load reaches the queue, so each run is four times as long as the last.
  [[nodiscard]] Push fill_by(const FaultSpec& fault) const {
    constexpr Time growth = 4;
    QueueWatch watch(system_.name_of(limit_.queue), 0);
    std::uint64_t depth = 0;
    bool is_full = false;
    const auto inspect = [&](World& world) {
      depth = 0;
      world.cluster().broker().for_each_queue([&](const core::Queue& queue) {
        const bool counts =
            limit_.queue == unrouted || world.cluster().accounts().name_of(queue) == system_.name_of(limit_.queue);
        depth += counts ? queue.statistics().max_ready : 0;
      });
      // The trace has no row when a quorum queue refuses an at-least-once dead letter, so the depth is checked too.
      is_full = limit_.kind == Limit::Kind::alarm
                    ? world.cluster().alarms().times_raised() > 0
                    : watch.was_full() || depth > system_.queue(limit_.queue).settings().max_length;
    };
    const Time telling_span = std::max(time_to_spill(), stage_.full_load().moments->end_of_load());
    Push push{Standing::out_of_reach};
    for (Time span = std::min(time_for(limit_.amount), longest_);; span = std::min(span * growth, longest_)) {
      const Time start = stage_.full_load().moments->busiest(span);
      const Counts counts = stage_.load_until(start + span + (span == longest_ ? aftermath : 0));
      if (total_of(counts) > std::max(most_messages, total_of(stage_.full_load().counts))) {
        return {Standing::untested, std::move(push.played)};
      }
      const std::uint64_t depth_before = depth;
      push.played =
          stage_.play({timed(fault, start, std::min(span + patience(), longest_))}, counts, beat_, {&watch, inspect});
      if (push.played->is_lightened) {
        // Calls that fail without a pause pile up no more than absent consumers do.
        push.standing = fault.kind == FaultKind::downstream_outage ? Standing::out_of_reach : Standing::untested;
        return push;
      }
      push.standing = is_full ? Standing::reached : Standing::out_of_reach;
      const double at_most = 2 * static_cast<double>(depth + 1) * to_seconds(longest_ + aftermath);
      const bool is_hopeless = depth <= depth_before || at_most < limit_.amount * to_seconds(span);
      if (is_full || span == longest_ || (span >= telling_span && is_hopeless)) {
        return push;
      }
    }
  }

  const Limit& limit_;
  const Stage& stage_;
  const System& system_;
  const Planner& planner_;
  Time longest_;
  const Progress& beat_;
  std::vector<std::string> consumers_;
};

}  // namespace

std::vector<Limit> queue_limits(const Stage& stage, const std::set<Account>& queues) {
  using enum Limit::Kind;
  Time shortest_expiration = never;
  for (const PublisherSpec& publisher : stage.judge().base().publishers) {
    for (const MessageClass& message : publisher.classes) {
      shortest_expiration = std::min(shortest_expiration, message.ttl ? message.ttl->center : never);
    }
  }
  const double largest_size = largest_size_in(stage);
  std::vector<Limit> limits;
  for (const Account account : queues) {
    const core::QueueSettings& settings = stage.system().queue(account).settings();
    // Without a consumer, no fault makes a message wait longer or come back.
    const bool is_consumed = !stage.system().consumers_of(account).empty();
    const auto add = [&](Limit::Kind kind, const char* setting, auto amount, auto absent, double scale = 1) {
      if (amount != absent && (is_consumed || kind == length)) {
        limits.push_back({kind, setting, account, static_cast<double>(amount) / scale});
      }
    };
    add(age, "x-message-ttl", settings.message_ttl, never);
    add(age, "expiration", shortest_expiration, never);
    add(age, "x-expires", settings.expires, never);
    add(length, "x-max-length", settings.max_length, core::unlimited);
    add(length, "x-max-length-bytes", settings.max_bytes, core::unlimited, largest_size);
    add(returns, "x-delivery-limit", settings.delivery_limit, core::unlimited);
  }
  return limits;
}

std::vector<Limit> alarm_limits(const Stage& stage) {
  const BrokerSpec& broker = stage.judge().base().broker;
  std::vector<Limit> limits;
  for (const auto& [setting, mark] :
       {std::pair{"broker.memory_alarm", broker.memory_alarm}, {"broker.disk_alarm", broker.disk_alarm}}) {
    if (mark) {
      limits.push_back({Limit::Kind::alarm, setting, unrouted,
                        std::min(static_cast<double>(mark->messages.value_or(never)),
                                 static_cast<double>(mark->bytes.value_or(never)) / largest_size_in(stage))});
    }
  }
  return limits;
}

Push push_beyond(const Limit& limit, const Stage& stage, const Progress& beat) {
  const Pusher pusher(limit, stage, beat);
  switch (limit.kind) {
    case Limit::Kind::age: return pusher.outwait();
    case Limit::Kind::returns: return pusher.chase();
    case Limit::Kind::none: return pusher.pile_up();
    default: return pusher.fill();
  }
}

}  // namespace brokersim::hunt
