#include "sim/results/plot_data.hpp"

#include <numeric>

#include "sim/formats/output/json_object.hpp"
#include "sim/results/close_up.hpp"
#include "sim/results/route_map.hpp"

namespace brokersim {
namespace {

constexpr std::array plotted_percentiles{0.0,  5.0,  10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0,  85.0,
                                         90.0, 93.0, 95.0, 97.0, 98.0, 99.0, 99.5, 99.8, 99.9, 99.95, 99.99};

Json distribution_of(const Histogram& histogram) {
  const std::uint64_t count = histogram.size();
  std::vector<double> values;
  if (count > 0) {
    auto fractions = plotted_percentiles;
    for (double& fraction : fractions) {
      // The smallest value has rank 1, so the fraction must be above 0.
      fraction = std::max(fraction / 100, 0.5 / static_cast<double>(count));
    }
    std::ranges::transform(histogram.quantiles(fractions), std::back_inserter(values), to_milliseconds);
  }
  return object_of({{"count", count}, {"ms", values}});
}

Json describe_distributions(const World& world) {
  Json publishers = Json::object();
  for (const Publisher& publisher : world.publishers()) {
    append(publishers, publisher.name(), distribution_of(publisher.statistics().confirm_latency));
  }
  Json consumers = Json::object();
  for (const Consumer& consumer : world.consumers()) {
    append(consumers, consumer.name(), distribution_of(consumer.statistics().latency));
  }
  return object_of({{"percentiles", plotted_percentiles},
                    {"publishers", std::move(publishers)},
                    {"consumers", std::move(consumers)}});
}

Json describe_flows(const World& world, const Totals& totals) {
  Json flows = Json::object();
  for (const Publisher& publisher : world.publishers()) {
    const FateCounts& others = totals.unprocessed[flows.size()];
    const std::uint64_t unprocessed = std::accumulate(others.begin(), others.end(), std::uint64_t{0});
    append(flows, publisher.name(),
           object_of({{"processed", publisher.workload().produced() - unprocessed},
                      {"pending", others[Fate::pending]},
                      {"unmodelled", others[Fate::unmodelled]},
                      {"failed", others[Fate::failed]},
                      {"lost", others[Fate::lost]}}));
  }
  return flows;
}

}  // namespace

PlotData::PlotData(World& world)
    : world_(world),
      timeline_(world.cluster().ledger().timeline()),
      routes_(map_routes(world)),
      timer_(world.cluster().engine(), Callback::to<&PlotData::sample>(this)) {
  timer_.set_background(true);
  timeline_.listen(Callback::to<&PlotData::await_end_of_interval>(this));
  await_end_of_interval();
}

PlotData::~PlotData() { timeline_.listen(std::nullopt); }

void PlotData::await_end_of_interval() {
  const Time interval = timeline_.interval();
  const Time last_instant = (world_.cluster().engine().now() / interval + 1) * interval - 1;
  if (timer_.due() != last_instant) {
    timer_.set(last_instant);
  }
}

void PlotData::sample() {
  Sample& sample = samples_.emplace_back(Sample{world_.cluster().engine().now(), {}});
  world_.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    if (const std::uint64_t depth = queue.ready() + queue.unacked(); depth > 0) {
      sample.depths.emplace_back(world_.cluster().accounts().of(queue), depth);
    }
  });
  if (std::exchange(interval_, timeline_.interval()) != timeline_.interval()) {
    const auto share_an_interval = [&](const Sample& one, const Sample& other) {
      return one.time / interval_ == other.time / interval_;
    };
    samples_.erase(samples_.begin(), std::unique(samples_.rbegin(), samples_.rend(), share_an_interval).base());
  }
}

std::vector<Account> PlotData::queues_with_a_backlog() const {
  std::map<Account, std::uint64_t> peaks;
  for (const Sample& sample : samples_) {
    for (const auto& [account, depth] : sample.depths) {
      peaks[account] = std::max(peaks[account], depth);
    }
  }
  std::vector<Account> queues;
  queues.reserve(peaks.size());
  for (const auto& [account, peak] : peaks) {
    queues.push_back(account);
  }
  std::stable_sort(queues.begin(), queues.end(), [&](Account one, Account other) { return peaks[one] > peaks[other]; });
  return queues;
}

Json PlotData::depths_before(const std::vector<Time>& times, const std::vector<Account>& queues) const {
  std::vector<std::vector<std::uint64_t>> series(queues.size(), std::vector<std::uint64_t>(times.size()));
  for (std::size_t index = 0; index < times.size(); ++index) {
    const auto next = std::partition_point(samples_.begin(), samples_.end(),
                                           [&](const Sample& sample) { return sample.time < times[index]; });
    if (next == samples_.begin()) {
      continue;
    }
    for (const auto& [account, depth] : std::prev(next)->depths) {
      if (const auto place = std::find(queues.begin(), queues.end(), account); place != queues.end()) {
        series[static_cast<std::size_t>(place - queues.begin())][index] += depth;
      }
    }
  }
  Json depths = Json::object();
  for (std::size_t rank = 0; rank < queues.size(); ++rank) {
    append(depths, world_.cluster().accounts().names()[queues[rank]], series[rank]);
  }
  return depths;
}

Json PlotData::describe_close_up(const std::vector<Account>& queues) const {
  std::optional<CloseUp> close_up = close_up_of(timeline_, world_.length());
  if (!close_up) {
    return {};
  }
  std::vector<Time>& ends = close_up->ends;
  std::vector<double> seconds(ends.size());
  std::transform(ends.begin(), ends.end(), seconds.begin(), to_seconds);
  // The last interval has what happens at the very last instant too.
  ends.back() = never;
  Json counts = Json::object();
  for (std::size_t series = 0; series < Timeline::series_count; ++series) {
    std::vector<std::int64_t> values(ends.size());
    for (const Timeline::Interval& busy : timeline_.busy_intervals()) {
      const auto index = std::upper_bound(ends.begin(), ends.end(), busy.start) - ends.begin();
      values[static_cast<std::size_t>(index)] += busy.counts.at(series);
    }
    if (series == Timeline::queued) {
      std::partial_sum(values.begin(), values.end(), values.begin());
    }
    append(counts, Timeline::names.at(series), values);
  }
  return object_of({{"interval_seconds", to_seconds(close_up->interval)},
                    {"ends", seconds},
                    {"waits", close_up->waits},
                    {"counts", std::move(counts)},
                    {"depths", depths_before(ends, queues)}});
}

Json PlotData::describe() {
  constexpr std::size_t most_queues = 6;
  sample();
  std::vector<Account> queues = queues_with_a_backlog();
  const std::size_t left_out = queues.size() - std::min(queues.size(), most_queues);
  queues.resize(queues.size() - left_out);

  const Time interval = timeline_.even().interval;
  std::vector<Time> ends;
  for (Time end = interval; end <= world_.length(); end += interval) {
    ends.push_back(end);
  }
  ends.push_back(never);
  Json depth = object_of({{"interval_seconds", to_seconds(interval)},
                          {"queues", depths_before(ends, queues)},
                          {"queues_left_out", left_out}});
  for (const PublisherSpec& spec : world_.scenario().publishers) {
    if (spec.backlog_of) {
      depth["at_start"][qualified_name(spec.vhost, *spec.backlog_of)] = spec.count.value_or(0);
    }
  }
  return object_of({{"depth", std::move(depth)},
                    {"close_up", describe_close_up(queues)},
                    {"latency", describe_distributions(world_)},
                    {"flows", describe_flows(world_, world_.cluster().ledger().totals())},
                    {"topology", std::move(routes_)}});
}

}  // namespace brokersim
