#include "sim/scenario/traffic/scrape_rates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::traffic {
namespace {

/// Two scrapes of one node.
struct Pair {
  const Scrape* first = nullptr;
  const Scrape* last = nullptr;
  double seconds = 0;

  [[nodiscard]] std::string files() const { return first->file + " and " + last->file; }
};

bool is_counter(const Series& series) { return series.metric.ends_with("_total"); }
/// The log of a quorum queue outlives a restart of its node, and counters do not.
bool outlives_restarts(const Series& series) { return series.metric.starts_with("raft_"); }

bool has_metric(const Scrape& scrape, const std::string& metric) {
  const auto found = scrape.values.lower_bound({metric});
  return found != scrape.values.end() && found->first.metric == metric;
}

/// How many more of the chosen series rose than fell.
int rises(const Scrape& from, const Scrape& to, bool (*is_chosen)(const Series&)) {
  int balance = 0;
  for (const auto& [series, before] : from.values) {
    if (const auto after = to.values.find(series); after != to.values.end() && is_chosen(series)) {
      balance += static_cast<int>(after->second > before) - static_cast<int>(after->second < before);
    }
  }
  return balance;
}

/// The prefix of the metrics that count a queue's deliveries. Those of channels end with their channel, so they serve
/// only on a broker that has no others.
std::string delivery_prefix(const Scrape& scrape) {
  return has_metric(scrape, "queue_messages_delivered_ack_total") ? "queue_" : "channel_";
}

std::string publish_metric(const Scrape& scrape) {
  return has_metric(scrape, "queue_exchange_messages_published_total") ? "queue_exchange_messages_published_total"
                                                                       : "queue_messages_published_total";
}

/// Adds to the counts that a metric of deliveries, without its prefix, is part of.
void count_deliveries(Counts& counts, std::string_view metric, double amount) {
  counts.delivered += metric == "messages_delivered_ack_total" || metric == "get_ack_total" ? amount : 0;
  counts.auto_acked += metric == "messages_delivered_total" || metric == "get_total" ? amount : 0;
  counts.fetched += metric == "get_ack_total" || metric == "get_total" ? amount : 0;
  counts.acked += metric == "messages_acked_total" ? amount : 0;
  counts.redelivered += metric == "messages_redelivered_total" ? amount : 0;
}

/// Only a queue's leader has its levels.
std::map<Address, Levels> levels_in(const Scrape& scrape) {
  std::map<Address, Levels> queues;
  for (const auto& [series, ready] : scrape.values) {
    if (series.metric == "queue_messages_ready") {
      const auto gauge = [&, &of = series](const char* metric) {
        const auto found = scrape.values.find({metric, of.vhost, of.queue});
        return found != scrape.values.end() ? std::optional(found->second) : std::nullopt;
      };
      queues[{series.vhost, series.queue}] = {ready, gauge("queue_messages_unacked").value_or(0),
                                              gauge("queue_consumers"), gauge("queue_messages_bytes"),
                                              gauge("queue_messages_persistent")};
    }
  }
  return queues;
}

class ScrapeReader {
 public:
  ScrapeReader(std::optional<double> interval, Readings& readings) : interval_(interval), readings_(readings) {}

  void read(const std::vector<Scrape>& scrapes) {
    std::map<std::string, std::vector<const Scrape*>> by_node;
    for (const Scrape& scrape : scrapes) {
      by_node[scrape.node].push_back(&scrape);
      readings_.nodes.insert(scrape.peers.begin(), scrape.peers.end());
      readings_.mean_size = std::max(readings_.mean_size, scrape.mean_size);
    }
    const std::size_t obstacles = readings_.obstacles.size();
    std::vector<Pair> pairs;
    for (const auto& [node, own] : by_node) {
      if (const std::optional<Pair> pair = pair_among(own)) {
        pairs.push_back(*pair);
      }
    }
    if (readings_.obstacles.size() == obstacles && !by_node.contains("")) {
      check_nodes(by_node);
    }
    if (readings_.obstacles.size() == obstacles) {
      time_by_replies(pairs);
    }
    if (readings_.obstacles.size() == obstacles) {
      add_rates(pairs);
    } else {
      for (const Scrape& scrape : scrapes) {
        for (const auto& [queue, levels] : levels_in(scrape)) {
          readings_.queues[queue].push_back({.origin = scrape.file, .levels = levels});
        }
      }
    }
    for (const auto& [node, own] : by_node) {
      read_clients(**std::ranges::max_element(
          own, {}, [](const Scrape* each) { return std::tuple(!each->values.empty(), each->uptime, each->file); }));
    }
  }

 private:
  std::nullopt_t give_up(std::string reason) {
    readings_.obstacles.push_back(std::move(reason));
    return std::nullopt;
  }

  static std::optional<Pair> pair_by_uptime(std::vector<const Scrape*> scrapes) {
    std::erase_if(scrapes, [](const Scrape* scrape) { return !scrape->uptime; });
    if (scrapes.empty()) {
      return std::nullopt;
    }
    const auto [first, last] = std::ranges::minmax(scrapes, {}, &Scrape::uptime);
    const double seconds = last->uptime.value_or(0) - first->uptime.value_or(0);
    return seconds >= 1 ? std::optional(Pair{first, last, seconds}) : std::nullopt;
  }

  /// The pair's `seconds` is 0 if the node's scrapes do not tell it.
  std::optional<Pair> pair_among(const std::vector<const Scrape*>& all) {
    std::vector<const Scrape*> scrapes = all;
    std::erase_if(scrapes, [](const Scrape* scrape) { return scrape->values.empty(); });
    if (scrapes.empty() && std::ranges::any_of(all, [](const Scrape* scrape) { return !scrape->peers.empty(); }) &&
        all.size() > 1) {
      // A node of a cluster may have no queue and no client.
      return pair_by_uptime(all);
    }
    if (scrapes.empty()) {
      return give_up(all.front()->file +
                     " has only sums over all queues. Scrape /metrics/per-object or /metrics/detailed instead");
    }
    if (const std::optional<Pair> pair = pair_by_uptime(scrapes)) {
      return is_of_one_life(*pair) ? pair : std::nullopt;
    }
    if (scrapes.size() == 1) {
      return give_up(scrapes.front()->file + " is the only scrape of its node's queues, and a rate needs two");
    }
    Pair pair{scrapes.front(), scrapes.front()};
    for (const Scrape* scrape : scrapes) {
      pair.first = rises(*scrape, *pair.first, is_counter) > 0 ? scrape : pair.first;
      pair.last = rises(*pair.last, *scrape, is_counter) > 0 ? scrape : pair.last;
    }
    if (pair.first == pair.last) {
      return give_up(fmt::format("no counter rises between {} and {}", scrapes.front()->file, scrapes.back()->file));
    }
    if (const std::optional<Pair> beside = pair_by_uptime(all); beside && !interval_) {
      pair.seconds = beside->seconds;
      readings_.notes.push_back(fmt::format("{} have no time, and are taken to be {} s apart, like {}.", pair.files(),
                                            rounded(pair.seconds), beside->files()));
    }
    pair.seconds = interval_.value_or(pair.seconds);
    return pair;
  }

  /// After a restart the later scrape has the lower uptime and the lower counters, so it looks like the earlier.
  bool is_of_one_life(const Pair& pair) {
    const int log_rises = rises(*pair.first, *pair.last, outlives_restarts);
    if (log_rises < 0 || rises(*pair.first, *pair.last, is_counter) < 0) {
      give_up(fmt::format("the node restarted between {}, which reset its counters", pair.files()));
      return false;
    }
    if (log_rises == 0 && pair.first > pair.last) {
      readings_.premises.push_back(
          fmt::format("that {} was taken before {}, and not after a restart", pair.first->file, pair.last->file));
    }
    return true;
  }

  void check_nodes(const std::map<std::string, std::vector<const Scrape*>>& by_node) {
    std::vector<std::string> missing;
    std::ranges::copy_if(readings_.nodes, std::back_inserter(missing),
                         [&](const std::string& node) { return !by_node.contains(node); });
    if (!missing.empty()) {
      give_up(
          fmt::format("a node counts only its own clients, and there is no scrape of {}", summary::some_of(missing)));
    }
  }

  /// Finds the time that scrapes without one must be apart to show the same rates as the management API.
  void time_by_replies(std::vector<Pair>& pairs) {
    const auto untimed = std::ranges::find(pairs, 0, &Pair::seconds);
    if (untimed == pairs.end()) {
      return;
    }
    std::map<Address, double> published;
    for (const Pair& pair : pairs) {
      const std::string metric = publish_metric(*pair.last);
      for (const auto& [series, value] : pair.last->values) {
        published[{series.vhost, series.queue}] += series.metric == metric ? rise_of(pair, series, value) : 0;
      }
    }
    double messages = 0;
    double per_second = 0;
    for (const auto& [queue, count] : published) {
      if (const std::optional<Reading> reply = readings_.best_of(queue); reply && reply->flow) {
        messages += count;
        per_second += reply->flow->per_second.published;
      }
    }
    if (messages == 0 || per_second == 0) {
      give_up(fmt::format("{} do not say how far apart they were taken. Give that as `traffic.interval`, such as 30s",
                          untimed->files()));
      return;
    }
    readings_.notes.push_back(fmt::format("{} have no time. To fit the management API's rates, they are {} s apart.",
                                          untimed->files(), rounded(messages / per_second)));
    for (Pair& pair : pairs) {
      pair.seconds = pair.seconds == 0 ? messages / per_second : pair.seconds;
    }
  }

  /// A counter that is new, or has fallen, began again from 0.
  static double rise_of(const Pair& pair, const Series& series, double value) {
    const auto before = pair.first->values.find(series);
    return before != pair.first->values.end() && before->second <= value ? value - before->second : value;
  }

  void add_rates(const std::vector<Pair>& pairs) {
    bool counts_deliveries = false;
    bool counts_publishes = false;
    std::vector<std::string> files;
    double seconds = 0;
    for (const Pair& pair : pairs) {
      counts_deliveries |= has_metric(*pair.last, delivery_prefix(*pair.last) + "messages_delivered_ack_total");
      counts_publishes |= has_metric(*pair.last, publish_metric(*pair.last));
      files.insert(files.end(), {pair.first->file, pair.last->file});
      seconds = std::max(seconds, pair.seconds);
      add_counters(pair);
      add_levels(pair);
    }
    if (!counts_publishes && !pairs.empty()) {
      give_up(pairs.front().files() + " count no publishes to queues. Add the family queue_exchange_metrics");
    }
    constexpr double long_enough = 10;
    std::vector<std::string> broken;
    for (auto& [queue, sum] : sums_) {
      sum.flow.basis = sum.was_reset            ? Flow::Basis::lower_bound
                       : seconds >= long_enough ? Flow::Basis::scrapes
                                                : Flow::Basis::short_scrapes;
      sum.flow.seconds = seconds;
      sum.flow.counts_deliveries = counts_deliveries;
      if (sum.was_reset) {
        broken.push_back("'" + qualified_name(queue.first, queue.second) + "'");
      }
      readings_.queues[queue].push_back({files.size() == 2 ? pairs.front().files() : summary::some_of(files),
                                         sum.levels, sum.totals,
                                         counts_publishes ? std::optional(sum.flow) : std::nullopt});
    }
    if (!broken.empty()) {
      readings_.notes.push_back(fmt::format(
          "Counters of {} were reset between the scrapes, as when a queue is declared again or a channel closes, so "
          "the scrapes give rates that are too low there.",
          summary::some_of(broken)));
    }
    readings_.unroutable_per_second = std::max(readings_.unroutable_per_second, unroutable_per_second_);
  }

  void add_counters(const Pair& pair) {
    const std::string publishes = publish_metric(*pair.last);
    const std::string deliveries = delivery_prefix(*pair.last);
    for (const auto& [series, value] : pair.last->values) {
      const double per_second = rise_of(pair, series, value) / pair.seconds;
      if (series.metric == publishes) {
        Sum& sum = sums_[{series.vhost, series.queue}];
        sum.totals.published += value;
        sum.flow.per_second.published += per_second;
        if (!sum.flow.by_exchange) {
          sum.flow.by_exchange.emplace();
        }
        (*sum.flow.by_exchange)[series.exchange] += per_second;
      } else if (series.metric.starts_with(deliveries + "messages_unroutable") ||
                 (deliveries == "queue_" && series.metric.starts_with("exchange_messages_unroutable"))) {
        unroutable_per_second_ += per_second;
      } else if (series.metric.starts_with(deliveries) && is_counter(series) && !series.queue.empty()) {
        Sum& sum = sums_[{series.vhost, series.queue}];
        count_deliveries(sum.totals, series.metric.substr(deliveries.size()), value);
        count_deliveries(sum.flow.per_second, series.metric.substr(deliveries.size()), per_second);
      }
    }
    for (const auto& [series, before] : pair.first->values) {
      const bool is_used = series.metric == publishes || series.metric == deliveries + "messages_delivered_ack_total" ||
                           series.metric == deliveries + "messages_delivered_total";
      const auto after = pair.last->values.find(series);
      if (is_used && before > (after != pair.last->values.end() ? after->second : 0)) {
        sums_[{series.vhost, series.queue}].was_reset = true;
      }
    }
  }

  void add_levels(const Pair& pair) {
    const std::map<Address, Levels> earlier = levels_in(*pair.first);
    for (const auto& [queue, levels] : levels_in(*pair.last)) {
      Sum& sum = sums_[queue];
      if (sum.levels && sum.levels->messages() >= levels.messages()) {
        continue;
      }
      sum.levels = levels;
      if (const auto before = earlier.find(queue); before != earlier.end()) {
        sum.flow.growth = (levels.messages() - before->second.messages()) / pair.seconds;
        sum.flow.unacked_growth = (levels.unacked - before->second.unacked) / pair.seconds;
      }
    }
  }

  /// Prefetches and confirms need only one scrape.
  void read_clients(const Scrape& scrape) {
    const bool has_exchanges = has_metric(scrape, "exchange_messages_published_total");
    const std::string by_exchange = has_exchanges ? "exchange_" : "channel_";
    for (const auto& [series, value] : scrape.values) {
      if (series.metric == "channel_messages_delivered_ack_total" && value > 0) {
        if (const auto prefetch = scrape.values.find({.metric = "consumer_prefetch", .channel = series.channel});
            prefetch != scrape.values.end()) {
          readings_.prefetches[{series.vhost, series.queue}].push_back(prefetch->second);
        }
      }
      const bool is_confirmed = series.metric == by_exchange + "messages_confirmed_total";
      if (is_confirmed || series.metric == by_exchange + "messages_published_total") {
        double& balance = confirm_balances_[{series.vhost, series.exchange}];
        balance += is_confirmed ? 2 * value : -value;
        readings_.exchange_confirms[{series.vhost, series.exchange}] = balance > 0;
      }
    }
  }

  /// One queue's figures from all nodes.
  struct Sum {
    std::optional<Levels> levels;
    Counts totals;
    Flow flow;
    bool was_reset = false;
  };

  std::optional<double> interval_;
  Readings& readings_;
  std::map<Address, Sum> sums_;
  /// For each exchange, the confirmed publishes less the unconfirmed.
  std::map<Address, double> confirm_balances_;
  double unroutable_per_second_ = 0;
};

}  // namespace

void read_scrapes(const std::vector<Scrape>& scrapes, std::optional<double> interval, Readings& readings) {
  if (!scrapes.empty()) {
    ScrapeReader(interval, readings).read(scrapes);
  }
}

}  // namespace brokersim::traffic
