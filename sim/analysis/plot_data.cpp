#include "sim/analysis/plot_data.hpp"

#include <numeric>

#include "sim/analysis/route_map.hpp"
#include "sim/output/json_object.hpp"

namespace brokersim {
namespace {

constexpr std::array plotted_percentiles{0.0,  5.0,  10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 80.0,  85.0,
                                         90.0, 93.0, 95.0, 97.0, 98.0, 99.0, 99.5, 99.8, 99.9, 99.95, 99.99};

Json distribution_of(const Histogram& histogram) {
  std::vector<double> values;
  for (std::size_t index = 0; index < plotted_percentiles.size() && !histogram.empty(); ++index) {
    // The rank of the smallest is 1.
    const double fraction = std::max(plotted_percentiles.at(index) / 100, 0.5 / static_cast<double>(histogram.size()));
    values.push_back(to_milliseconds(histogram.quantile(fraction)));
  }
  return object_of({{"count", histogram.size()}, {"ms", values}});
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
      routes_(map_routes(world)),
      depths_(world.cluster().accounts().names().size()),
      timer_(world.cluster().engine(), Callback::to<&PlotData::sample>(this)) {
  timer_.set_background(true);
  timer_.set(interval_);
}

void PlotData::record_depths() {
  ++samples_;
  world_.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    if (const std::uint64_t depth = queue.ready() + queue.unacked(); depth > 0) {
      std::vector<std::uint64_t>& series = depths_[world_.cluster().accounts().of(queue)];
      series.resize(samples_);
      series.back() += depth;
    }
  });
}

void PlotData::sample() {
  constexpr std::size_t most_samples = 256;
  record_depths();
  if (samples_ == most_samples) {
    for (std::vector<std::uint64_t>& series : depths_) {
      for (std::size_t index = 1; index < series.size(); index += 2) {
        series[index / 2] = series[index];
      }
      series.resize(series.size() / 2);
    }
    samples_ /= 2;
    interval_ *= 2;
  }
  timer_.set(static_cast<Time>(samples_ + 1) * interval_);
}

Json PlotData::describe_depths() {
  constexpr std::size_t most_queues = 6;
  record_depths();
  std::vector<std::pair<std::uint64_t, Account>> peaks;
  for (Account account = 0; account < depths_.size(); ++account) {
    const auto peak = std::max_element(depths_[account].begin(), depths_[account].end());
    if (peak != depths_[account].end() && *peak > 0) {
      peaks.emplace_back(*peak, account);
    }
  }
  std::stable_sort(peaks.begin(), peaks.end(), [](auto left, auto right) { return left.first > right.first; });
  Json queues = Json::object();
  for (std::size_t rank = 0; rank < std::min(peaks.size(), most_queues); ++rank) {
    std::vector<std::uint64_t>& series = depths_[peaks[rank].second];
    series.resize(samples_);
    queues[world_.cluster().accounts().names()[peaks[rank].second]] = series;
  }
  const std::size_t left_out = peaks.size() - queues.size();
  return {{"interval_seconds", to_seconds(interval_)}, {"queues", std::move(queues)}, {"queues_left_out", left_out}};
}

Json PlotData::describe() {
  return object_of({{"depth", describe_depths()},
                    {"latency", describe_distributions(world_)},
                    {"flows", describe_flows(world_, world_.cluster().ledger().totals())},
                    {"topology", std::move(routes_)}});
}

}  // namespace brokersim
