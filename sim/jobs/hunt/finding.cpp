#include "sim/jobs/hunt/finding.hpp"

#include "sim/jobs/hunt/shrink.hpp"

namespace brokersim::hunt {
namespace {

/// Removes the trial's counts and targets that the scenario does not have.
Trial restricted(Trial trial, const Scenario& scenario) {
  std::set<std::string> names;
  const auto add = [&](const auto& each) { names.insert(each.name); };
  std::for_each(scenario.publishers.begin(), scenario.publishers.end(), add);
  std::erase_if(trial.counts, [&](const auto& entry) { return !names.contains(entry.first); });
  std::for_each(scenario.consumers.begin(), scenario.consumers.end(), add);
  std::for_each(scenario.downstreams.begin(), scenario.downstreams.end(), add);
  for (const Topology::Queue& queue : scenario.topology.queues) {
    names.insert(qualified_name(queue.vhost, queue.declaration.queue));
  }
  for (const Topology::Exchange& exchange : scenario.topology.exchanges) {
    names.insert(qualified_name(exchange.vhost, exchange.declaration.exchange));
  }
  std::vector<FaultSpec> faults;
  for (FaultSpec& fault : trial.faults) {
    const bool needs_a_name = !fault.targets.empty() && victim_of(fault.kind) != Victim::node;
    std::erase_if(fault.targets, [&](const std::string& target) { return needs_a_name && !names.contains(target); });
    if (!needs_a_name || !fault.targets.empty()) {
      faults.push_back(std::move(fault));
    }
  }
  trial.faults = std::move(faults);
  return trial;
}

void remove_other_clients(Source::Parts& parts, const System& system, const std::set<std::size_t>& publishers) {
  std::set<std::string> kept;
  std::set<std::string> classes;
  for (const std::size_t place : publishers) {
    const PublisherSpec& publisher = system.scenario().publishers[place];
    kept.insert(publisher.name);
    for (const MessageClass& message : publisher.classes) {
      classes.insert(message.name);
    }
  }
  for (std::string& consumer : system.consumer_names(system.reach_of(publishers).queues)) {
    kept.insert(std::move(consumer));
  }
  const auto keep_only = [](DocumentNode* list, const std::set<std::string>& names) {
    if (list != nullptr) {
      std::erase_if(list->items, [&](const DocumentNode& item) { return !names.contains(item.text_of("name")); });
    }
  };
  keep_only(parts.document.find("publishers"), kept);
  if (DocumentNode* consumers = parts.document.find("consumers")) {
    keep_only(consumers, kept);
    for (DocumentNode& consumer : consumers->items) {
      keep_only(consumer.find("classes"), classes);
    }
  }
  std::erase_if(parts.handlers, [&](const auto& handler) { return !kept.contains(handler.first); });
}

class Prover {
 public:
  Prover(const Stage& stage, const Source& source, const Progress& beat)
      : stage_(stage), system_(stage.system()), source_(source), beat_(beat) {}

  std::optional<Finding> prove(Finding found) {
    if (!found.breach.needs_whole_load() && found.trial.counts.empty()) {
      hold_load(found);
    }
    if (found.breach.kind != Breach::Kind::shortfall) {
      drop_publishers(found);
    }
    Finding small = found;
    small.trial = shrink(narrowed_ ? *narrowed_ : stage_.judge(), found.trial, found.breach, beat_);
    std::erase_if(small.publishers, [&](std::size_t place) {
      const auto count = small.trial.counts.find(system_.scenario().publishers[place].name);
      return count != small.trial.counts.end() && count->second == 0 && total_of(small.trial.counts) > 0;
    });
    for (const bool keeps_all_clients : {false, true}) {
      for (Finding candidate : {small, found}) {
        candidate.keeps_all_clients = keeps_all_clients;
        if (replays(candidate, true)) {
          return candidate;
        }
      }
    }
    return std::nullopt;
  }

 private:
  /// Gives the load fixed counts if the breach survives that, since a load that `duration` ends cannot be shrunk.
  void hold_load(Finding& finding) const {
    Trial held = finding.trial;
    held.counts = stage_.full_load().counts;
    if (stage_.judge().run(held, beat_).find(finding.breach) != nullptr) {
      finding.trial = std::move(held);
    }
  }

  bool makes_do_with(Finding& finding, const std::set<std::size_t>& publishers) {
    Judge judge(system_.scenario_of(system_.reach_of(publishers)));
    judge.limit_effort_like(stage_.judge());
    Trial trial = restricted(finding.trial, judge.base());
    const Verdict verdict = judge.run(trial, beat_);
    const Breach* breach = verdict.find_related(finding.breach);
    if (breach == nullptr ||
        (!trial.faults.empty() && judge.run({{}, trial.counts, trial.duration}, beat_).find(*breach) != nullptr)) {
      return false;
    }
    finding.breach = *breach;
    finding.trial = std::move(trial);
    finding.publishers = publishers;
    narrowed_ = std::move(judge);
    return true;
  }

  /// Drops a half, a quarter or an eighth of the publishers at a time, for as long as the breach survives.
  void drop_publishers(Finding& finding) {
    constexpr std::size_t most_parts = 8;
    for (std::size_t parts = 2; parts <= std::min(most_parts, finding.publishers.size());) {
      const std::vector<std::size_t> all(finding.publishers.begin(), finding.publishers.end());
      bool is_dropped = false;
      for (std::size_t part = 0; part < parts && !is_dropped; ++part) {
        std::set<std::size_t> rest = finding.publishers;
        for (std::size_t index = part * all.size() / parts; index < (part + 1) * all.size() / parts; ++index) {
          rest.erase(all[index]);
        }
        is_dropped = makes_do_with(finding, rest);
      }
      parts = is_dropped ? 2 : 2 * parts;
    }
  }

  /// Gives nothing if the clients that are left contradict each other, as they can about a shared connection.
  [[nodiscard]] std::optional<Scenario> written_scenario(const Finding& finding) const {
    try {
      return read_scenario(source_of(finding, system_, source_));
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// Returns whether the finding's own scenario shows the breach, and if so updates the finding from that run.
  bool replays(Finding& finding, bool may_aim_anew) const {
    std::optional<Scenario> written = written_scenario(finding);
    if (!written) {
      return false;
    }
    drop_foreign_expectations(*written);
    finding.expectations = *written->expectations;
    const Trial trial{written->faults, restricted(finding.trial, *written).counts, written->duration};
    written->faults.clear();
    Judge judge(std::move(*written));
    Moments moments(stage_.bystanders());
    const Verdict calm = judge.run_to_learn_effort({{}, trial.counts, trial.duration}, beat_, {.trace = &moments});
    moments.end();
    const Verdict verdict = trial.faults.empty() ? calm : judge.run(trial, beat_);
    const Breach* breach = verdict.find_related(finding.breach);
    if (breach == nullptr) {
      return may_aim_anew && aim_anew(finding, judge, trial, moments) && replays(finding, false);
    }
    finding.breach = *breach;
    finding.messages = verdict.produced;
    finding.is_shrunk = true;
    // An expectation about the full load, such as `processed: 1000`, would fail a repaired system too.
    std::erase_if(finding.expectations, [&](const Expectation& expectation) {
      return std::any_of(calm.breaches.begin(), calm.breaches.end(), [&](const Breach& other) {
        return other.kind == Breach::Kind::shortfall && other.check != finding.breach.check && other.is_of(expectation);
      });
    });
    return true;
  }

  /// Aims the faults again, since the other queues and clients take some of the broker's time, which moves a short gap.
  bool aim_anew(Finding& finding, const Judge& judge, Trial trial, const Moments& moments) const {
    constexpr std::uint64_t tries = 100;
    for (std::uint64_t draw = 0; draw < tries && !trial.faults.empty(); ++draw) {
      trial.start_at(just_after(moments.pick(victim_of(trial.faults.front().kind), draw, Dice(0).with(draw))));
      const Verdict verdict = judge.run(trial, beat_);
      if (const Breach* breach = verdict.find_related(finding.breach)) {
        finding.breach = *breach;
        finding.trial = trial;
        return true;
      }
    }
    return false;
  }

  const Stage& stage_;
  const System& system_;
  const Source& source_;
  const Progress& beat_;
  /// The judge for the fewest publishers that still show the breach, if those are fewer than the stage has.
  std::optional<Judge> narrowed_;
};

}  // namespace

Source source_of(const Finding& finding, const System& system, const Source& source) {
  const Scenario& written = system.scenario();
  Trial trial = finding.trial;
  for (std::size_t place = 0; place < written.publishers.size(); ++place) {
    if ((finding.keeps_all_clients || written.publishers[place].backlog_of) && !finding.publishers.contains(place)) {
      trial.counts[written.publishers[place].name] = 0;
    }
  }
  Source::Parts parts = source_for(source, written, trial, finding.expectations).parts();
  if (!finding.keeps_all_clients) {
    remove_other_clients(parts, system, finding.publishers);
  }
  put(parts.document,
      entry("description", "A breach that `brokersim hunt` found: " + finding.breach.cause + ".", true));
  return Source(std::move(parts));
}

std::optional<Finding> shrunk_and_replayed(Finding finding, const Stage& stage, const Source& source,
                                           const Progress& beat) {
  return Prover(stage, source, beat).prove(std::move(finding));
}

}  // namespace brokersim::hunt
