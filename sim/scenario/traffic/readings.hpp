#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// What an operator's files say about a live broker, in one form for all kinds of file.
namespace brokersim::traffic {

/// A vhost and a name in it.
using Address = std::pair<std::string, std::string>;

/// A queue's counters, or their rates.
struct Counts {
  /// Dead letters are not included.
  double published = 0;
  /// Deliveries that need an acknowledgement.
  double delivered = 0;
  double auto_acked = 0;
  /// Those of both kinds that a `basic.get` asked for.
  double fetched = 0;
  double acked = 0;
  double redelivered = 0;

  [[nodiscard]] double deliveries() const { return delivered + auto_acked; }
};

/// What is in a queue at one moment.
struct Levels {
  double ready = 0;
  double unacked = 0;
  std::optional<double> consumers;
  std::optional<double> bytes;
  std::optional<double> persistent;

  [[nodiscard]] double messages() const { return ready + unacked; }
};

struct Flow {
  /// From the worst source of a rate to the best.
  enum class Basis : std::uint8_t { lower_bound, moment, short_scrapes, average, scrapes };

  Basis basis{};
  /// How long the rates were measured for.
  double seconds = 0;
  Counts per_second;
  /// By how many messages a second the queue grows, and its unacknowledged part.
  double growth = 0;
  double unacked_growth = 0;
  /// The publishes a second by the exchange that they entered, if the file tells.
  std::optional<std::map<std::string, double>> by_exchange;
  bool counts_deliveries = true;
};

/// One source's account of one queue.
struct Reading {
  /// The file or files.
  std::string origin;
  std::optional<Levels> levels;
  Counts totals;
  std::optional<Flow> flow;
};

/// One consumer on the live broker.
struct Subscriber {
  std::string channel;
  double prefetch = 0;
  bool acks = true;
};

struct Readings {
  std::map<Address, std::vector<Reading>> queues;
  /// From the management API, by queue and then by channel and consumer tag.
  std::map<Address, std::map<std::string, Subscriber>> subscribers;
  /// From scrapes, the prefetch of each channel that a queue delivers to.
  std::map<Address, std::vector<double>> prefetches;
  /// By the name of the channel.
  std::map<std::string, double> global_prefetches;
  /// The publishes a second into each exchange that a reply lists.
  std::map<Address, double> exchange_rates;
  /// Whether most publishes into an exchange are confirmed.
  std::map<Address, bool> exchange_confirms;
  /// For each vhost, whether its publishing channels are in confirm mode, or not, or both.
  std::map<std::string, std::set<bool>> channel_confirms;
  std::optional<double> mean_size;
  double unroutable_per_second = 0;
  std::set<std::string> nodes;
  /// Why some files give no rates, which is an error if no others do.
  std::vector<std::string> obstacles;
  /// What had to be taken for granted to get rates, each as a clause that begins with "that".
  std::vector<std::string> premises;
  std::vector<std::string> notes;

  /// The reading with the best rates, completed from the others.
  [[nodiscard]] std::optional<Reading> best_of(const Address& queue) const;
  /// The levels with the most messages, which tell their size best.
  [[nodiscard]] Levels fullest(const Address& queue) const;
};

}  // namespace brokersim::traffic
