#include "sim/scenario/traffic/scrape.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/support/pattern.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::traffic {
namespace {

constexpr std::string_view blanks = " \t";

struct Sample {
  std::string_view metric;
  std::map<std::string_view, std::string> labels;
  double value = 0;
};

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view take_until(std::string_view& text, std::string_view letters) {
  const std::string_view taken = text.substr(0, text.find_first_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

/// Returns nothing if the line is malformed or cut short.
std::optional<Sample> sample_in(std::string_view line) {
  Sample sample{take_until(line, "{ \t")};
  skip(line, blanks);
  if (line.starts_with('{')) {
    for (skip(line, "{ \t"); !line.starts_with('}'); skip(line, ", \t")) {
      std::string& value = sample.labels[take_until(line, "= \t")];
      skip(line, "= \t");
      if (!line.starts_with('"')) {
        return std::nullopt;
      }
      line.remove_prefix(1);
      for (value = take_until(line, "\"\\"); line.starts_with('\\') && line.size() > 1;) {
        value += line[1] == 'n' ? '\n' : line[1];
        line.remove_prefix(2);
        value += take_until(line, "\"\\");
      }
      line.remove_prefix(std::min<std::size_t>(1, line.size()));
    }
    line.remove_prefix(1);
  }
  skip(line, " \t+");
  const std::string_view number = take_until(line, blanks);
  const auto [end, error] = std::from_chars(number.begin(), number.end(), sample.value);
  return error == std::errc{} && end == number.end() ? std::optional(std::move(sample)) : std::nullopt;
}

bool is_needed(std::string_view metric) {
  return std::ranges::any_of(std::array{"queue_messages", "queue_get", "queue_consumers", "queue_exchange_",
                                        "channel_messages_", "channel_get", "exchange_messages_", "consumer_prefetch",
                                        "raft_commit_index", "raft_log_commit_index"},
                             [&](std::string_view start) { return metric.starts_with(start); });
}

}  // namespace

bool is_a_scrape(std::string_view text) {
  static const Pattern metric(R"((?m)^[ \t]*(# (TYPE|HELP) )?(rabbitmq|erlang_vm)_\w+[ {])");
  constexpr std::size_t telling_bytes = 65536;
  return metric.found_in(text.substr(0, telling_bytes));
}

Scrape parse_scrape(std::string_view text, const std::string& file) {
  Scrape scrape{.file = file};
  Location where{std::make_shared<const std::string>(file)};
  double bytes = 0;
  double messages = 0;
  while (!text.empty()) {
    std::string_view line = take_until(text, "\n");
    text.remove_prefix(std::min<std::size_t>(1, text.size()));
    ++where.line;
    skip(line, blanks);
    if (!line.starts_with("rabbitmq_") && !line.starts_with("erlang_vm_dist_node_state")) {
      continue;
    }
    std::string_view metric = line.substr(0, line.find_first_of("{ \t"));
    metric.remove_prefix(metric.starts_with("rabbitmq_detailed_") ? sizeof "rabbitmq_detailed" : sizeof "rabbitmq");
    std::optional<Sample> sample = sample_in(line);
    if (!sample) {
      // The broker writes `undefined` for some values that it does not have.
      if (line.ends_with(" undefined") || line.ends_with(" unknown")) {
        continue;
      }
      throw InputError(where, "this line is no sample of a metric. Was the scrape cut short?");
    }
    auto& labels = sample->labels;
    if (!std::isfinite(sample->value)) {
      continue;
    }
    if (metric == "identity_info") {
      if (!std::exchange(scrape.node, labels["rabbitmq_node"]).empty()) {
        throw InputError(where, "a second scrape begins before this line. Give each its own file");
      }
    } else if (metric == "erlang_uptime_seconds") {
      scrape.uptime = sample->value;
    } else if (metric == "message_size_bytes_sum") {
      bytes += sample->value;
    } else if (metric == "message_size_bytes_count") {
      messages += sample->value;
    } else if (sample->metric == "erlang_vm_dist_node_state") {
      if (!labels["peer"].starts_with("rabbitmqcli")) {
        scrape.peers.insert(labels["peer"]);
      }
    } else if (is_needed(metric) &&
               (labels.contains("queue") || labels.contains("exchange") || labels.contains("channel"))) {
      scrape.values[{std::string(metric), labels[labels.contains("queue_vhost") ? "queue_vhost" : "vhost"],
                     labels["queue"], labels["exchange"], labels["channel"]}] = sample->value;
    }
  }
  if (messages > 0) {
    scrape.mean_size = bytes / messages;
  }
  return scrape;
}

}  // namespace brokersim::traffic
