// Harm that only the new side shows, under faults or without any.

#include <fmt/format.h>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/diff/systems.hpp"
#include "sim/scenario/document.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule new_cause{"new-cause", "A run that passed before the change fails after it.", true};

using hunt::Breach;

/// A kind of breach and its cause.
using Harm = std::pair<Breach::Kind, std::string>;
/// A publisher and a queue.
using Place = std::pair<std::string, std::string>;

Harm harm_of(const Breach& breach) { return {breach.kind, breach.cause}; }

bool shows(const hunt::Verdict& verdict, const Harm& harm) {
  return std::ranges::any_of(verdict.breaches, [&](const Breach& breach) { return harm_of(breach) == harm; });
}

std::string label_of(const Harm& harm) {
  return (harm.first == Breach::Kind::lost     ? "lost."
          : harm.first == Breach::Kind::failed ? "failed."
                                               : "") +
         harm.second;
}

Time downtime_of(const hunt::Trial& trial) {
  Time sum = 0;
  for (const FaultSpec& fault : trial.faults) {
    sum += std::min(fault.downtime.center, longest_span);
  }
  return sum;
}

/// What a hunt found, by harm.
struct Hunted {
  struct Sighting {
    std::vector<hunt::Finding> findings;
    /// Each place has one of the paths that it is on, as the hunt describes it.
    std::map<Place, Json> places;
  };

  Hunted(const Source& source, const hunt::Options& options, const Progress& progress) {
    hunt::Hunt hunt(source, options);
    hunt.run(progress);
    const Json account = hunt.describe();
    doubts = account["verdict"]["doubts"];
    schedules = account["tried"]["schedules"];
    std::size_t index = 0;
    for (hunt::Finding& finding : hunt.findings()) {
      Sighting& sighting = sightings[harm_of(finding.breach)];
      for (const char* list : {"paths", "alike_paths"}) {
        for (const Json& path : account["findings"][index][list]) {
          for (const Json& queue : path["queues"]) {
            sighting.places.try_emplace({path["publisher"], queue}, path);
          }
        }
      }
      sighting.findings.push_back(std::move(finding));
      ++index;
    }
  }

  std::map<Harm, Sighting> sightings;
  std::vector<std::string> doubts;
  std::uint64_t schedules = 0;
};

/// Whether the harm comes on top of what there was, and has not merely taken the place of as much or worse.
bool adds_to_the_harm(const Both<Json>& results, const Harm& harm) {
  const auto count_in = [&](const Json& result) {
    const Json& messages = result["messages"];
    return messages["lost"].get<std::uint64_t>() +
           (harm.first == Breach::Kind::lost ? 0 : messages["failed"].get<std::uint64_t>());
  };
  const char* causes = harm.first == Breach::Kind::lost ? "lost_by_cause" : "failed_by_cause";
  return count_in(results.after) >=
         count_in(results.before) + results.after[causes].value(harm.second, std::uint64_t{0});
}

/// A change may only have moved the moment at which a weakness shows. So the trial is varied a little.
bool shows_nearby(const Source& source, const Harm& harm, const Progress& beat) {
  constexpr std::uint64_t most_tries = 200;
  constexpr std::uint64_t most_messages = 200'000;
  Scenario scenario = read_scenario(source);
  hunt::Trial trial{std::exchange(scenario.faults, {}), {}, scenario.duration};
  const hunt::Judge judge(std::move(scenario));
  std::uint64_t messages = 0;
  for (std::uint64_t draw = 0; draw < (trial.faults.empty() ? 1 : most_tries) && messages < most_messages; ++draw) {
    const auto share = [&](std::uint64_t use) { return to_open_unit(mix(draw, use)); };
    hunt::Trial varied = trial;
    if (draw > 0) {
      const auto width = static_cast<double>(std::array{100 * microsecond, millisecond, 10 * millisecond}.at(draw % 3));
      varied.start_at(
          std::max<Time>(0, trial.faults.front().at->center + static_cast<Time>((2 * share(0) - 1) * width)));
      for (FaultSpec& fault : varied.faults) {
        const Time more = static_cast<Time>(static_cast<double>(fault.downtime.center) * share(1) / 10);
        fault.downtime.center += draw % 2 == 0 && fault.downtime.center < longest_span / 2 ? more : 0;
      }
    }
    const hunt::Verdict verdict = judge.run(varied, beat);
    if (shows(verdict, harm)) {
      return true;
    }
    messages += verdict.produced;
  }
  return false;
}

Source without_consumers(const Source& source, const std::set<std::string>& names) {
  Source::Parts parts = source.parts();
  if (DocumentNode* consumers = parts.document.find("consumers")) {
    std::erase_if(consumers->items, [&](const DocumentNode& item) { return names.contains(item.text_of("name")); });
  }
  return Source(std::move(parts));
}

class CauseComparison {
 public:
  CauseComparison(const Systems& systems, Changes& changes, const Progress& progress)
      : systems_(systems),
        sides_(systems.sides()),
        changes_(changes),
        progress_(progress),
        hunted_{{sides_.before.source, systems.options(), progress},
                {sides_.after.source, systems.options(), progress}} {}

  bool run() {
    for (const auto& [harm, sighting] : hunted_.after.sightings) {
      examine(harm, sighting);
    }
    compare_returns();
    compare_as_written(nullptr);
    std::set<std::string> tried;
    for (const bool is_after : {true, false}) {
      const DocumentNode* faults = sides_.on(is_after).source.document().find("faults");
      if (faults != nullptr && tried.insert(one_line(*faults)).second) {
        compare_as_written(faults);
      }
    }
    std::vector<std::string> gone;
    for (const auto& [harm, sighting] : hunted_.before.sightings) {
      const auto later = hunted_.after.sightings.find(harm);
      if (later == hunted_.after.sightings.end() || later->second.places.size() < sighting.places.size()) {
        gone.push_back(label_of(harm));
      }
    }
    if (!gone.empty()) {
      changes_.differences.push_back("the hunt finds these no longer, or in fewer places: " + summary::some_of(gone));
    }
    for (const std::string& doubt : hunted_.after.doubts) {
      changes_.undecided.push_back(doubt);
    }
    changes_.assumptions.push_back(
        fmt::format("A hunt tried {} schedules of faults on the new side. A rarer cause may remain.",
                    grouped(hunted_.after.schedules)));
    return !gone.empty();
  }

 private:
  void examine(const Harm& harm, const Hunted::Sighting& sighting) {
    if (harm.first == Breach::Kind::internal_error) {
      return changes_.undecided.push_back("a run ended in an internal error: " +
                                          sighting.findings.front().breach.meaning);
    }
    const auto known = hunted_.before.sightings.find(harm);
    const bool is_known = known != hunted_.before.sightings.end();
    const auto fresh = std::ranges::find_if(sighting.places, [&](const auto& entry) {
      const auto& [publisher, queue] = entry.first;
      return is_known && !known->second.places.contains(entry.first) && sides_.before.publisher(publisher) &&
             sides_.before.queues_in_use.contains(queue);
    });
    for (const hunt::Finding& finding : sighting.findings) {
      const auto needs_more = [&](const hunt::Finding& old) {
        return !old.trial.faults.empty() &&
               (finding.trial.faults.empty() || downtime_of(old.trial) > downtime_of(finding.trial) * 5 / 4);
      };
      const bool is_suspect =
          !is_known || fresh != sighting.places.end() || std::ranges::all_of(known->second.findings, needs_more);
      if (is_suspect && replay(finding, {})) {
        return;
      }
    }
    if (fresh != sighting.places.end()) {
      hunt_on_path(harm, fresh->second);
    }
  }

  /// A hunt leaves the topology alone, so it cannot show what a publisher gives up with `mandatory`.
  void compare_returns() {
    const auto is_mandatory = [](const Side& side, std::size_t publisher) {
      return std::ranges::any_of(side.system.scenario().publishers[publisher].classes, &MessageClass::mandatory);
    };
    for (const auto& [name, index] : sides_.after.publishers) {
      const std::optional<std::size_t> old = sides_.before.publisher(name);
      if (!old || !is_mandatory(sides_.before, *old) || is_mandatory(sides_.after, index)) {
        continue;
      }
      for (const FaultKind kind : {FaultKind::binding_removed, FaultKind::queue_deleted}) {
        FaultSpec fault{.kind = kind, .at = Distribution{}};
        fault.at->center = sides_.after.system.scenario().publishers[index].start.center + millisecond;
        fault.downtime.center = minute;
        for (const Account account : sides_.after.system.reach(index).accounts) {
          fault.targets.push_back(sides_.after.system.name_of(account));
        }
        hunt::Finding finding{.trial = {{fault}, {{name, 20}}, sides_.after.system.scenario().duration},
                              .publishers = {index},
                              .expectations = only_no_loss()};
        finding.breach.kind = Breach::Kind::lost;
        finding.breach.cause = "route_removed";
        if (replay(finding, {})) {
          return;
        }
      }
    }
  }

  /// The hunt's example is from a path that had the harm before, so the new path needs one of its own.
  void hunt_on_path(const Harm& harm, const Json& path) {
    const Side& side = sides_.after;
    const std::size_t publisher = side.publishers.at(path["publisher"]);
    std::set<std::string> others;
    for (const std::string& name : side.system.consumer_names(side.system.reach_of({publisher}).queues)) {
      if (std::find(path["consumers"].begin(), path["consumers"].end(), name) == path["consumers"].end()) {
        others.insert(name);
      }
    }
    auto hunted = paths_.find(path.dump());
    if (hunted == paths_.end()) {
      const Source alone = side.source_of({publisher}, {.duration = side.system.scenario().duration}, only_no_loss());
      hunted = paths_.try_emplace(path.dump(), without_consumers(alone, others), systems_.options(), progress_).first;
    }
    for (hunt::Finding finding : hunted->second.sightings[harm].findings) {
      finding.publishers = {publisher};
      if (replay(finding, others)) {
        return;
      }
    }
  }

  /// The finding's scenario for one side. A client that has another name there is stood in for by all of its kind.
  [[nodiscard]] Source source_on(const Side& side, const hunt::Finding& finding) const {
    hunt::Trial trial = finding.trial;
    std::set<std::size_t> publishers;
    std::uint64_t most = 1;
    for (const std::size_t index : finding.publishers) {
      const std::string& name = sides_.after.system.scenario().publishers[index].name;
      most = std::max(most, trial.counts.contains(name) ? trial.counts.at(name) : 0);
      if (const std::optional<std::size_t> same = side.publisher(name)) {
        publishers.insert(*same);
      }
    }
    if (publishers.empty()) {
      for (const auto& [name, index] : side.publishers) {
        publishers.insert(index);
        trial.counts[name] = most;
      }
    }
    const Scenario part = side.system.scenario_of(side.system.reach_of(publishers));
    for (FaultSpec& fault : trial.faults) {
      std::erase_if(fault.targets, [&](const std::string& target) {
        const auto has = [&](const auto& list) {
          return std::ranges::any_of(list, [&](const auto& each) { return each.name == target; });
        };
        return victim_of(fault.kind) != Victim::node && !has(part.publishers) && !has(part.consumers) &&
               !has(part.downstreams) && !side.queues_in_use.contains(target);
      });
      fault.instance = &side == &sides_.after || fault.instance <= 1U ? fault.instance : std::nullopt;
    }
    return side.source_of(std::move(publishers), std::move(trial), finding.expectations);
  }

  bool replay(const hunt::Finding& finding, const std::set<std::string>& left_out) {
    const Harm harm = harm_of(finding.breach);
    try {
      const Both<Source> sources{without_consumers(source_on(sides_.before, finding), left_out),
                                 without_consumers(source_on(sides_.after, finding), left_out)};
      std::optional<Proof> proof = prove(sources, progress_, [&](const Both<Json>& results) {
        return adds_to_the_harm(results, harm) && !shows_nearby(sources.before, harm, progress_);
      });
      std::vector<std::string> faults;
      for (const FaultSpec& fault : finding.trial.faults) {
        faults.push_back(
            fmt::format("a {}{}", name_of(fault.kind),
                        fault.downtime.center > 0 ? " for " + hunt::time_text(fault.downtime.center) : ""));
      }
      return proof && report(finding.breach, faults.empty() ? "without any fault" : "under " + summary::some_of(faults),
                             sources.after, *proof);
    } catch (const InputError& error) {
      changes_.undecided.push_back(fmt::format(
          "{} is found after the change, and its scenario cannot be run before it ({})", label_of(harm), error.what()));
      return false;
    }
  }

  /// Runs both sides with their own loads, and the same faults. Null stands for none.
  void compare_as_written(const DocumentNode* faults) {
    Both<Source> sources{sides_.before.source, sides_.after.source};
    const auto verdict_on = [&](const Source& source, std::uint64_t later_seed) {
      Scenario scenario = read_scenario(source);
      scenario.seed += later_seed;
      const hunt::Trial trial{scenario.faults, {}, scenario.duration};
      return hunt::Judge(std::move(scenario)).run(trial, progress_);
    };
    try {
      for (Source* source : {&sources.before, &sources.after}) {
        source->set({"faults"}, {});
        source->set({"faults"}, faults != nullptr ? *faults : DocumentNode{});
      }
      const hunt::Verdict after = verdict_on(sources.after, 0);
      if (after.breaches.empty() && !after.doubt.empty()) {
        changes_.undecided.push_back(after.doubt);
      }
      // Harm that is down to chance shows before the change too, with other seeds.
      constexpr std::uint64_t seeds = 5;
      std::vector<Breach> suspects = after.breaches;
      std::erase_if(suspects, [&](const Breach& breach) { return reported_.contains(harm_of(breach)); });
      for (std::uint64_t seed = 0; seed < seeds && !suspects.empty(); ++seed) {
        const hunt::Verdict before = verdict_on(sources.before, seed);
        std::erase_if(suspects, [&](const Breach& breach) {
          return std::ranges::any_of(before.breaches, [&](const Breach& old) {
            return harm_of(old) == harm_of(breach) && (old.subject == breach.subject || faults != nullptr ||
                                                       !sides_.before.queues_in_use.contains(breach.subject));
          });
        });
      }
      for (const Breach& breach : suspects) {
        if (const auto proof = prove(sources, progress_, [&](const Both<Json>& results) {
              return adds_to_the_harm(results, harm_of(breach));
            })) {
          report(breach, faults != nullptr ? "under the scenario's own faults" : "without any fault", sources.after,
                 *proof);
        }
      }
    } catch (const InputError& error) {
      changes_.undecided.push_back(fmt::format("the faults of one side cannot be run on the other ({})", error.what()));
    }
  }

  bool report(const Breach& breach, const std::string& condition, const Source& shown, const Proof& proof) {
    if (!reported_.insert(harm_of(breach)).second) {
      return true;
    }
    const bool is_of_messages = breach.kind == Breach::Kind::lost || breach.kind == Breach::Kind::failed;
    const std::string what =
        is_of_messages
            ? fmt::format("messages {} ({})", breach.kind == Breach::Kind::lost ? "are lost" : "fail", breach.cause)
        : breach.meaning.empty() ? fmt::format("{} is {}; expected {}", breach.check, breach.actual, breach.expected)
                                 : breach.meaning;
    Regression regression{&new_cause, "", label_of(harm_of(breach)), "", fmt::format("{}, {}", condition, what)};
    std::vector<std::string> clients;
    const Scenario scenario = read_scenario(shown);
    for (const PublisherSpec& publisher : scenario.publishers) {
      clients.push_back(publisher.name);
    }
    for (const ConsumerSpec& consumer : scenario.consumers) {
      clients.push_back(consumer.name);
    }
    clients.emplace_back();
    systems_.blame(regression, clients);
    regression.vhost = scenario.topology.default_vhost;
    regression.proof = proof;
    changes_.regressions.push_back(std::move(regression));
    return true;
  }

  const Systems& systems_;
  const Both<Side>& sides_;
  Changes& changes_;
  const Progress& progress_;
  Both<Hunted> hunted_;
  std::map<std::string, Hunted> paths_;
  std::set<Harm> reported_;
};

}  // namespace

bool compare_causes(const Systems& systems, Changes& changes, const Progress& progress) {
  return CauseComparison(systems, changes, progress).run();
}

}  // namespace brokersim::diff
