#pragma once

#include <compare>

#include "sim/scenario/traffic/readings.hpp"

namespace brokersim::traffic {

/// One counter or gauge of a scrape. The metric has no prefix, and a label that it lacks is empty.
struct Series {
  std::string metric;
  std::string vhost;
  std::string queue;
  std::string exchange;
  std::string channel;

  auto operator<=>(const Series&) const = default;  // NOLINT(modernize-use-nullptr): it misreads `<=>`.
};

/// What one node's Prometheus endpoint said at one moment.
struct Scrape {
  std::string file;
  std::string node;
  /// The other nodes of its cluster.
  std::set<std::string> peers;
  /// The node's uptime, which /metrics/detailed leaves out.
  std::optional<double> uptime;
  std::optional<double> mean_size;
  /// Only series about one queue, exchange or channel are kept.
  std::map<Series, double> values;
};

/// Whether the text has metrics of RabbitMQ in Prometheus's text format.
bool is_a_scrape(std::string_view text);
/// Throws InputError for a line that is no sample.
Scrape parse_scrape(std::string_view text, const std::string& file);

}  // namespace brokersim::traffic
