#include "sim/jobs/hunt/shrink.hpp"

#include "sim/jobs/hunt/fewest.hpp"
#include "sim/jobs/hunt/moments.hpp"

namespace brokersim::hunt {
namespace {

/// The most clients that are tried one by one, since each takes runs of its own.
constexpr std::size_t most_tried_singly = 12;

class Shrinker {
 public:
  Shrinker(const Judge& judge, Trial trial, const Breach& breach, const Progress& beat)
      : base_(judge.base()), judge_(judge), best_(std::move(trial)), breach_(breach), beat_(beat) {}

  Trial run() {
    // Shrinking is repeated, since shorter outages need fewer messages, and fewer messages allow earlier faults.
    constexpr int most_rounds = 4;
    drop_faults();
    for (int round = 0; round < most_rounds; ++round) {
      const std::pair before{best_.faults.size(), total_of(best_.counts)};
      if (!breach_.needs_whole_load() && !best_.counts.empty()) {
        cut_counts();
        start_sooner();
        cut_counts();
      }
      for (std::size_t index = 0; index < best_.faults.size(); ++index) {
        soften(index);
        round_time(index);
      }
      drop_faults();
      if (round > 0 && before == std::pair{best_.faults.size(), total_of(best_.counts)}) {
        break;
      }
    }
    restore_duration();
    return best_;
  }

 private:
  [[nodiscard]] Verdict verdict_on(const Trial& trial, TraceSink* trace = nullptr) const {
    beat_(0);
    return judge_.run(trial, beat_, {.trace = trace});
  }

  [[nodiscard]] bool shows_breach(const Trial& trial) const { return verdict_on(trial).find(breach_) != nullptr; }

  /// A smaller load can go wrong by itself, as when it never fills a batch. That would be another finding.
  [[nodiscard]] bool needs_its_faults(const Trial& trial) const {
    return trial.faults.empty() || !shows_breach({{}, trial.counts, trial.duration});
  }

  /// Keeps the change if the breach survives it.
  template <typename Change>
  bool attempt(Change change) {
    Trial trial = best_;
    change(trial);
    if (!shows_breach(trial) || (trial.counts != best_.counts && !needs_its_faults(trial))) {
      return false;
    }
    best_ = std::move(trial);
    return true;
  }

  void drop_faults() {
    best_.faults = fewest(best_.faults, [&](const std::vector<FaultSpec>& rest) {
      return attempt([&](Trial& trial) { trial.faults = rest; });
    });
  }

  /// Finds the least value from 0 to `most` that the breach survives, to within one part in `precision`.
  template <typename Change>
  void bisect(std::uint64_t most, Change change) {
    constexpr std::uint64_t precision = 500;
    for (std::uint64_t least = 0; least + most / precision < most;) {
      const std::uint64_t count = least < 2 ? least : least + (most - least) / 2;
      if (attempt([&](Trial& trial) { change(trial, count); })) {
        most = count;
      } else {
        least = count + 1;
      }
    }
  }

  void cut_counts() {
    if (best_.counts.size() > most_tried_singly) {
      bisect(largest_count(), [](Trial& trial, std::uint64_t limit) { trial.counts = capped(trial.counts, limit); });
      return;
    }
    for (const PublisherSpec& publisher : base_.publishers) {
      bisect(best_.counts.at(publisher.name),
             [&](Trial& trial, std::uint64_t count) { trial.counts[publisher.name] = count; });
    }
  }

  [[nodiscard]] std::uint64_t largest_count() const {
    std::uint64_t largest = 0;
    for (const auto& [publisher, count] : best_.counts) {
      largest = std::max(largest, count);
    }
    return largest;
  }

  /// Aims the faults at the first few messages, since a fault late in the run needs all the messages before it.
  void start_sooner() {
    constexpr std::uint64_t most_messages = 1024;
    constexpr std::uint64_t tries = 40;
    const std::uint64_t largest = largest_count();
    for (std::uint64_t limit = 1; !best_.faults.empty() && limit < largest; limit *= 2) {
      const Counts counts = capped(best_.counts, limit);
      if (total_of(counts) > most_messages) {
        return;
      }
      Moments moments;
      if (verdict_on({{}, counts, best_.duration}, &moments).find(breach_) != nullptr) {
        continue;
      }
      moments.end();
      for (std::uint64_t draw = 0; draw < tries; ++draw) {
        const Time aimed = just_after(moments.pick(victim_of(best_.faults.front().kind), draw, Dice(limit).with(draw)));
        const auto aim = [&](Trial& trial) {
          trial.counts = counts;
          trial.start_at(aimed);
        };
        const auto aim_the_last_alone = [&](Trial& trial) {
          trial.counts = counts;
          trial.faults = {trial.faults.back()};
          trial.faults.back().at->center = aimed;
        };
        if ((best_.faults.size() > 1 && attempt(aim_the_last_alone)) || attempt(aim)) {
          return;
        }
      }
    }
  }

  void soften(std::size_t index) {
    for (const Time downtime : {Time{0}, second, 2 * second, 5 * second, 10 * second, 30 * second, minute, 2 * minute,
                                5 * minute, 10 * minute, 30 * minute}) {
      const FaultSpec& fault = best_.faults[index];
      const Time saved = fault.downtime.center - downtime;
      const Time end = fault.at->center + fault.downtime.center;
      const auto shorten = [&](Trial& trial) {
        trial.faults[index].downtime.center = downtime;
        // Later faults move too, so that a fault that struck during the recovery still does.
        for (FaultSpec& later : trial.faults) {
          later.at->center -= later.at->center >= end ? saved : 0;
        }
      };
      if (saved <= 0 || ((downtime > 0 || fault.kind == FaultKind::connection_reset) && attempt(shorten))) {
        break;
      }
    }
    if (best_.faults[index].direction) {
      attempt([&](Trial& trial) { trial.faults[index].direction.reset(); });
    }
    if (const FaultSpec& fault = best_.faults[index]; fault.targets.size() != 1) {
      for (const std::string& target : single_targets(fault)) {
        if (attempt([&](Trial& trial) { trial.faults[index].targets = {target}; })) {
          break;
        }
      }
    }
  }

  [[nodiscard]] std::vector<std::string> single_targets(const FaultSpec& fault) const {
    const Victim victim = victim_of(fault.kind);
    if (!fault.targets.empty() || fault.instance) {
      return fault.targets;
    }
    std::vector<std::string> names =
        victim == Victim::node && base_.broker.nodes > 1 ? base_.broker.node_names() : fault.targets;
    const auto add = [&](const ClientSpec& client) {
      if (!client.lives_in_node) {
        names.push_back(client.name);
      }
    };
    if (victim == Victim::client || victim == Victim::publisher) {
      std::for_each(base_.publishers.begin(), base_.publishers.end(), add);
    }
    if (victim == Victim::client || victim == Victim::consumer) {
      std::for_each(base_.consumers.begin(), base_.consumers.end(), add);
    }
    return names.size() <= most_tried_singly ? names : std::vector<std::string>{};
  }

  void round_time(std::size_t index) {
    const Time at = best_.faults[index].at->center;
    for (Time unit = second; unit >= microsecond && at % unit != 0; unit /= 10) {
      for (const Time round : {at / unit * unit, (at / unit + 1) * unit}) {
        if (round > 0 && attempt([&](Trial& trial) { trial.faults[index].at->center = round; })) {
          return;
        }
      }
    }
  }

  /// The written duration is restored only if the run still drains, since a run cut short could show a false stall.
  void restore_duration() {
    const Trial trial{best_.faults, best_.counts, base_.duration};
    if (const Verdict verdict = verdict_on(trial); verdict.is_drained && verdict.find(breach_) != nullptr) {
      best_ = trial;
    }
  }

  const Scenario& base_;
  const Judge& judge_;
  Trial best_;
  const Breach& breach_;
  const Progress& beat_;
};

}  // namespace

Trial shrink(const Judge& judge, Trial trial, const Breach& breach, const Progress& beat) {
  return Shrinker(judge, std::move(trial), breach, beat).run();
}

}  // namespace brokersim::hunt
