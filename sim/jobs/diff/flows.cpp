// Where each publisher's messages are handled, and how fast.

#include <fmt/format.h>

#include <cmath>

#include "sim/formats/output/text.hpp"
#include "sim/jobs/diff/systems.hpp"
#include "sim/jobs/parallel/parallel.hpp"

namespace brokersim::diff {
namespace {

constexpr Rule flow_lost{"flow-lost", "A publisher's messages are no longer handled where they were.", true};
constexpr Rule lower_capacity{"lower-capacity", "A load that the system kept up with now makes a backlog grow.", true};

constexpr std::uint64_t trial_messages = 2000;
/// A smaller drop is within what chance can do to the verdict.
constexpr double smallest_drop = 0.08;
/// Likewise for the share of the messages that is handled.
constexpr double smallest_loss = 0.01;
/// A capacity of this many times the load has room to spare.
constexpr double ample = 1.25;

struct Flow {
  std::uint64_t handled = 0;
  /// In the publisher's messages a second; 0 if too few were handled to tell.
  double capacity = 0;
  std::vector<std::string> consumers;
  /// The fewest calls that one of the consumers gives a delivery.
  std::uint64_t attempts = std::numeric_limits<std::uint64_t>::max();
};

/// By the name of the queue.
using Flows = std::map<std::string, Flow>;

/// One publisher and all that it leads to. Without a rate, it publishes a fixed number as fast as it can.
Scenario under_load(const Side& side, std::size_t publisher, std::optional<double> rate) {
  Scenario scenario = side.system.scenario_of(side.system.reach_of({publisher}));
  scenario.changes.clear();
  scenario.expectations = only_no_loss();
  scenario.duration =
      rate ? hunt::whole_seconds(static_cast<Time>(std::min(trial_messages / *rate, 1e7) * second)) : 30 * day;
  PublisherSpec& spec = scenario.publishers.front();
  spec.rate = rate ? std::optional(brokersim::Arrivals{.per_second = *rate}) : std::nullopt;
  spec.count = rate ? std::nullopt : std::optional(trial_messages);
  spec.until.reset();
  spec.start = {};
  for (ConsumerSpec& consumer : scenario.consumers) {
    consumer.start = {};
  }
  return scenario;
}

Flows measure(const Side& side, std::size_t publisher, const Progress& beat) {
  constexpr std::uint64_t most_events = 2000 * trial_messages;
  const Scenario scenario = under_load(side, publisher, std::nullopt);
  World world(scenario);
  Flows flows;
  std::map<std::string, std::vector<std::pair<std::uint64_t, Time>>> progress;
  const std::vector<std::string>& names = world.cluster().ledger().names().queues;
  for (Time until = millisecond; until < scenario.duration && world.events() < most_events; until += until / 8) {
    world.advance(until, beat);
    std::map<std::string, std::pair<std::uint64_t, Time>> now;
    for (const Feed& feed : world.feeds()) {
      auto& [handled, last] = now[names[feed.account()]];
      handled += feed.statistics().successes;
      last = std::max(last, feed.statistics().last_success_at);
    }
    for (const auto& [queue, point] : now) {
      progress[queue].push_back(point);
    }
  }
  for (const Feed& feed : world.feeds()) {
    Flow& flow = flows[names[feed.account()]];
    flow.consumers.push_back(feed.consumer().name());
    const auto consumer = std::ranges::find(scenario.consumers, feed.consumer().name(), &ConsumerSpec::name);
    if (consumer != scenario.consumers.end()) {
      const auto& retry = consumer->handler.retry;
      flow.attempts = std::min<std::uint64_t>(flow.attempts, retry ? retry->max_attempts : 1);
    }
  }
  // The start and the end are left out, since not all workers are busy then.
  for (auto& [queue, flow] : flows) {
    const auto& points = progress[queue];
    flow.handled = points.back().first;
    const auto at = [&, total = flow.handled](std::uint64_t percent) {
      return *std::ranges::find_if(points, [&](const auto& point) { return point.first * 100 >= total * percent; });
    };
    const auto [first, last] = std::pair(at(20), at(80));
    if (last.second > first.second) {
      const double share = static_cast<double>(last.first - first.first) / static_cast<double>(flow.handled);
      const Totals::Queue& totals =
          world.cluster().ledger().totals().queues[std::ranges::find(names, queue) - names.begin()];
      // What a limit has dropped would have been work too.
      const double kept = static_cast<double>(flow.handled) /
                          static_cast<double>(flow.handled + totals.shed + totals.fates[Fate::lost]);
      flow.capacity = kept * share * trial_messages / to_seconds(last.second - first.second);
    }
  }
  return flows;
}

class FlowComparison {
 public:
  FlowComparison(const Systems& systems, Both<std::size_t> publisher, bool is_safer, const Progress& beat)
      : systems_(systems),
        sides_(systems.sides()),
        publisher_(publisher),
        spec_(sides_.after.system.scenario().publishers[publisher.after]),
        is_safer_(is_safer),
        beat_(beat),
        flows_{measure(sides_.before, publisher.before, beat), measure(sides_.after, publisher.after, beat)} {}

  Changes run() {
    const auto has_lost_work = [&](const auto& flows, const auto& others) {
      return std::ranges::count_if(
          flows, [&](const auto& entry) { return entry.second.handled > 0 && !others.contains(entry.first); });
    };
    // A queue that is gone, while another has come, may only have been renamed.
    const bool is_renamed = has_lost_work(flows_.before, flows_.after) <= has_lost_work(flows_.after, flows_.before);
    std::optional<std::pair<double, std::string>> worst;
    for (const auto& [queue, before] : flows_.before) {
      const auto after = flows_.after.find(queue);
      if (after == flows_.after.end()) {
        if (before.handled > 0 && !is_renamed) {
          report_lost(queue, before);
        }
        continue;
      }
      examine_attempts(queue, before, after->second);
      if (const double capacity = after->second.capacity;
          capacity > 0 && capacity < before.capacity * (1 - smallest_drop)) {
        worst = std::min(worst.value_or(std::pair(1.0, queue)), {capacity / before.capacity, queue});
      }
    }
    if (worst) {
      examine_capacity(worst->second);
    }
    return std::move(changes_);
  }

 private:
  void add(const Rule& rule, const std::string& queue, std::string message, std::vector<std::string> clients,
           Proof proof) {
    Regression& regression =
        changes_.regressions.emplace_back(Regression{&rule, spec_.vhost, spec_.name, queue, std::move(message)});
    clients.insert(clients.end(), {spec_.name, ""});
    systems_.blame(regression, clients);
    regression.proof = std::move(proof);
  }

  /// Both sides with this publisher alone.
  [[nodiscard]] Both<Source> sources_with(const hunt::Trial& trial,
                                          const std::vector<Expectation>& expectations) const {
    const auto source_on = [&](bool is_after) {
      Source source = sides_.on(is_after).source_of({publisher_.on(is_after)}, trial, only_no_loss());
      source.set({"changes"}, {});
      source.set({"expect"}, hunt::expect_node(expectations));
      return source;
    };
    return {source_on(false), source_on(true)};
  }

  /// Both sides with so many messages, of which the queue is to see at least `least` handled.
  [[nodiscard]] Both<Source> sources_handling(const std::string& queue, std::uint64_t count, double least) const {
    const Account account = sides_.before.queues_in_use.at(queue);
    const std::set<Reach::Hop>& hops = sides_.before.system.reach(publisher_.before).hops;
    const bool hands_on = std::ranges::any_of(hops, [&](const Reach::Hop& hop) {
      return hop.from == account &&
             (hop.kind == Reach::Hop::Kind::handler_publish || hop.kind == Reach::Hop::Kind::shovel);
    });
    const hunt::Trial trial{.counts = {{spec_.name, count}}, .duration = sides_.before.system.scenario().duration};
    return sources_with(trial, {{.path = {"queues", queue, hands_on ? "handed_on" : "processed"}, .min = least}});
  }

  /// With fewer attempts, more messages may be parked, which a hunt does not count as harm.
  void examine_attempts(const std::string& queue, const Flow& before, const Flow& after) {
    const auto share = [](const Flow& flow) { return static_cast<double>(flow.handled) / trial_messages; };
    if (after.attempts >= before.attempts || share(after) >= share(before) * (1 - smallest_loss)) {
      return;
    }
    const double least = std::floor((share(before) + share(after)) / 2 * trial_messages);
    if (std::optional<Proof> proof = prove(sources_handling(queue, trial_messages, least), beat_)) {
      add(flow_lost, queue,
          fmt::format("of {} messages from '{}', {} are handled in queue '{}', and {} were", grouped(trial_messages),
                      spec_.name, grouped(after.handled), queue, grouped(before.handled)),
          after.consumers, std::move(*proof));
    }
  }

  void report_lost(const std::string& queue, const Flow& before) {
    const Account account = sides_.before.queues_in_use.at(queue);
    Both<Source> sources =
        sources_handling(queue, std::clamp(20 * trial_messages / before.handled, std::uint64_t{20}, trial_messages), 1);
    // A queue that a binder declares is left out with its consumer.
    const bool exists = std::ranges::any_of(
        read_scenario(sources.after).topology.queues,
        [&](const Topology::Queue& each) { return qualified_name(each.vhost, each.declaration.queue) == queue; });
    // `expect` can name only a queue that is there.
    if (!exists) {
      const core::Queue& old = sides_.before.system.queue(account);
      Source::Parts parts = sources.after.parts();
      DocumentNode* queues = parts.document.find("queues");
      queues =
          queues != nullptr ? queues : &hunt::put(parts.document, {.kind = DocumentNode::Kind::list, .key = "queues"});
      queues->items.push_back(
          {.kind = DocumentNode::Kind::map,
           .items = {hunt::entry("name", old.name(), true), hunt::entry("vhost", old.vhost().name(), true)}});
      sources.after = Source(std::move(parts));
    }
    if (std::optional<Proof> proof = prove(sources, beat_)) {
      add(flow_lost, queue, fmt::format("the messages of '{}' are no longer handled in queue '{}'", spec_.name, queue),
          before.consumers, std::move(*proof));
    }
  }

  /// Accepts a backlog in the other queues that were too slow for this rate already.
  [[nodiscard]] std::vector<Expectation> expectations_at(double rate, const std::string& queue) const {
    std::vector<Expectation> expectations = only_no_loss();
    for (const auto& [other, flow] : flows_.before) {
      if (other != queue && flow.capacity < std::min(rate, flows_.before.at(queue).capacity * (1 - smallest_drop)) &&
          flows_.after.contains(other)) {
        expectations.push_back({.path = {"queues", other, "pending"}, .min = 0});
      }
    }
    return expectations;
  }

  [[nodiscard]] bool copes(bool is_after, double rate, const std::string& queue) const {
    Scenario scenario = under_load(sides_.on(is_after), publisher_.on(is_after), rate);
    scenario.expectations = expectations_at(rate, queue);
    const Json result = judged(scenario, beat_);
    const auto is_from_load = [](const Json& cause) {
      return cause["cause"] == "overflow" || cause["cause"] == "expired" || cause["cause"] == "queue_full";
    };
    const Json& objections = result["verdict"]["objections"];
    return std::none_of(objections.begin(), objections.end(),
                        [](const Json& each) { return each["kind"] == "overload"; }) &&
           std::none_of(result["causes"].begin(), result["causes"].end(), is_from_load);
  }

  /// Looks for a rate that only the old side keeps up with, and with a margin.
  [[nodiscard]] std::optional<double> rate_between(Both<double> capacity, const std::string& queue) const {
    constexpr int most_steps = 6;
    double low = capacity.after / 2;
    double high = capacity.before * 2;
    // A rate near the new capacity makes the shortest story.
    double rate = std::min(std::sqrt(capacity.before * capacity.after), 2 * capacity.after);
    for (int step = 0; step < most_steps; ++step, rate = std::sqrt(low * high)) {
      if (copes(true, rate, queue)) {
        low = rate;
      } else if (!copes(false, rate * (1 + smallest_drop / 3), queue)) {
        high = rate;
      } else {
        return rate;
      }
    }
    return std::nullopt;
  }

  void examine_capacity(const std::string& queue) {
    const Both<double> capacity{flows_.before.at(queue).capacity, flows_.after.at(queue).capacity};
    const std::string text =
        fmt::format("the capacity from '{}' through queue '{}' falls from about {} to {} messages a second", spec_.name,
                    queue, rounded(capacity.before), rounded(capacity.after));
    const double load = spec_.rate ? spec_.rate->mean_per_second(spec_.count.value_or(trial_messages)) : 0;
    if (is_safer_ && capacity.after > ample * load) {
      return changes_.differences.push_back(text + ", as the price of more safety");
    }
    const std::optional<double> rate = rate_between(capacity, queue);
    if (!rate) {
      return;
    }
    Both<Source> sources = sources_with({.duration = under_load(sides_.after, publisher_.after, rate).duration},
                                        expectations_at(*rate, queue));
    for (Source* source : {&sources.before, &sources.after}) {
      for (const char* key : {"count", "until", "start"}) {
        source->set({"publishers", spec_.name, key}, {});
      }
      source->set({"publishers", spec_.name, "rate"}, plain_scalar(fmt::format("{:.4f}/s", *rate), "diff"));
    }
    if (std::optional<Proof> proof = prove(sources, beat_)) {
      add(lower_capacity, queue, text, flows_.after.at(queue).consumers, std::move(*proof));
    } else {
      changes_.undecided.push_back(text + ", which a run of the whole topology did not confirm");
    }
  }

  const Systems& systems_;
  const Both<Side>& sides_;
  Both<std::size_t> publisher_;
  const PublisherSpec& spec_;
  bool is_safer_;
  const Progress& beat_;
  Both<Flows> flows_;
  Changes changes_;
};

}  // namespace

void compare_flows(const Systems& systems, bool is_safer, Changes& changes, const Progress& progress) {
  const Both<Side>& sides = systems.sides();
  std::vector<Both<std::size_t>> publishers;
  for (const auto& [name, index] : sides.after.publishers) {
    const std::optional<std::size_t> before = sides.before.publisher(name);
    if (before && !sides.after.system.scenario().publishers[index].backlog_of) {
      publishers.push_back({*before, index});
    }
  }
  std::vector<Changes> found(publishers.size());
  const auto task = [&](std::size_t index, std::size_t /*worker*/, const Progress& beat) {
    found[index] = FlowComparison(systems, publishers[index], is_safer, beat).run();
  };
  in_parallel(publishers.size(), threads_for(systems.options().jobs), task, progress);
  for (Changes& each : found) {
    std::ranges::move(each.regressions, std::back_inserter(changes.regressions));
    std::ranges::move(each.differences, std::back_inserter(changes.differences));
    std::ranges::move(each.undecided, std::back_inserter(changes.undecided));
  }
}

}  // namespace brokersim::diff
