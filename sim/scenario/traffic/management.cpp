#include "sim/scenario/traffic/management.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/formats/input/scalars.hpp"

namespace brokersim::traffic {
namespace {

enum class Subject : std::uint8_t { queue, consumer, channel, exchange, node, overview };

/// The time that a `rate` covers, with the broker's default interval of statistics.
constexpr double moment_seconds = 5;

Subject subject_of(const DocumentNode& item) {
  const auto has = [&](std::initializer_list<std::string_view> keys) {
    return std::ranges::any_of(keys, [&](std::string_view key) { return item.find(key) != nullptr; });
  };
  if (has({"object_totals", "management_version"})) {
    return Subject::overview;
  }
  if (has({"consumer_tag"}) && has({"queue"})) {
    return Subject::consumer;
  }
  if (has({"consumer_count", "connection_details"})) {
    return Subject::channel;
  }
  if (has({"running", "mem_limit"}) && has({"name"})) {
    return Subject::node;
  }
  if (has({"messages", "messages_ready", "consumers", "exclusive", "node"}) && has({"name"}) && !has({"frame_max"})) {
    return Subject::queue;
  }
  if (has({"internal"}) && has({"name"})) {
    return Subject::exchange;
  }
  if (const DocumentNode* stats = item.find("message_stats"); stats != nullptr && has({"name"}) && has({"vhost"})) {
    return stats->find("publish_in") != nullptr || stats->find("publish_out") != nullptr ? Subject::exchange
                                                                                         : Subject::queue;
  }
  if (has({"error"})) {
    throw item.error(fmt::format("this is an error that the management API gave, and no reply: {} ({})",
                                 item.text_of("error"), item.text_of("reason")));
  }
  throw item.error(has({"rabbit_version", "rabbitmq_version", "bindings"})
                       ? "this is a definitions file, which has no rates. It belongs under `definitions`"
                       : "this is no reply of /api/queues, consumers, channels, exchanges, overview or nodes, and no "
                         "Prometheus scrape");
}

std::vector<const DocumentNode*> items_in(const DocumentNode& reply) {
  const DocumentNode* list = reply.kind == DocumentNode::Kind::list ? &reply : reply.find("items");
  if (list == nullptr) {
    return {&reply};
  }
  std::vector<const DocumentNode*> items;
  items.reserve(list->items.size());
  for (const DocumentNode& item : list->items) {
    items.push_back(&item);
  }
  return items;
}

void keep_figures(DocumentNode& node) {
  static const std::set<std::string, std::less<>> kept{"ack_required",
                                                       "channel_details",
                                                       "confirm",
                                                       "connection_details",
                                                       "consumer_count",
                                                       "consumer_details",
                                                       "consumer_tag",
                                                       "consumers",
                                                       "exclusive",
                                                       "global_prefetch_count",
                                                       "internal",
                                                       "items",
                                                       "management_version",
                                                       "mem_limit",
                                                       "members",
                                                       "name",
                                                       "node",
                                                       "object_totals",
                                                       "page",
                                                       "page_count",
                                                       "prefetch_count",
                                                       "queue",
                                                       "running",
                                                       "vhost"};
  if (node.kind == DocumentNode::Kind::map) {
    std::erase_if(node.items, [](const DocumentNode& item) {
      return !kept.contains(item.key) && !item.key.starts_with("message");
    });
  }
  for (DocumentNode& item : node.items) {
    if (!item.key.starts_with("message")) {
      keep_figures(item);
    }
  }
}

std::optional<double> number_in(const DocumentNode* parent, std::string_view key, double least = 0) {
  constexpr double most = 1e18;
  const DocumentNode* value = parent != nullptr ? parent->find(key) : nullptr;
  if (value == nullptr || value->kind != DocumentNode::Kind::scalar || value->text.empty()) {
    return std::nullopt;
  }
  char* end = nullptr;
  const double number = std::strtod(value->text.c_str(), &end);
  if (*end != '\0' || !(std::abs(number) <= most)) {
    throw expected(*value, "a number");
  }
  return std::max(number, least);
}

const DocumentNode* details_of(const DocumentNode* parent, const std::string& counter) {
  return parent != nullptr ? parent->find(counter + "_details") : nullptr;
}

/// The time that the samples of an averaged rate span; 0 for a rate of the moment.
double span_of(const DocumentNode* details) {
  const DocumentNode* samples = details != nullptr ? details->find("samples") : nullptr;
  if (samples == nullptr || samples->items.empty() || details->find("avg_rate") == nullptr) {
    return 0;
  }
  return std::abs(number_in(&samples->items.front(), "timestamp").value_or(0) -
                  number_in(&samples->items.back(), "timestamp").value_or(0)) /
         1000;
}

double change_of(const DocumentNode* parent, const std::string& counter) {
  const DocumentNode* details = details_of(parent, counter);
  return number_in(details, span_of(details) > 0 ? "avg_rate" : "rate", -HUGE_VAL).value_or(0);
}

template <typename Read>
Counts counts_by(Read read) {
  return {.published = read("publish"),
          .delivered = read("deliver") + read("get"),
          .auto_acked = read("deliver_no_ack") + read("get_no_ack"),
          .fetched = read("get") + read("get_no_ack"),
          .acked = read("ack"),
          .redelivered = read("redeliver")};
}

Address address_of(const DocumentNode& item) { return {item.text_of("vhost", "/"), item.text_of("name")}; }

Reading reading_of(const DocumentNode& queue, const std::string& file) {
  const DocumentNode* stats = queue.find("message_stats");
  Reading reading{.origin = file,
                  .totals = counts_by([&](const char* key) { return number_in(stats, key).value_or(0); })};
  if (queue.find("messages") != nullptr || queue.find("messages_ready") != nullptr) {
    const double unacked = number_in(&queue, "messages_unacknowledged").value_or(0);
    reading.levels = {.ready = number_in(&queue, "messages_ready")
                                   .value_or(std::max(0.0, number_in(&queue, "messages").value_or(0) - unacked)),
                      .unacked = unacked,
                      .consumers = number_in(&queue, "consumers"),
                      .bytes = number_in(&queue, "message_bytes"),
                      .persistent = number_in(&queue, "messages_persistent")};
  }
  const DocumentNode* published = details_of(stats, "publish");
  const DocumentNode* delivered = details_of(stats, "deliver_get");
  // A queue that nobody has published to or consumed from has no `message_stats`.
  if (published == nullptr && delivered == nullptr && details_of(stats, "deliver") == nullptr &&
      (stats != nullptr ? !stats->items.empty() : details_of(&queue, "messages") == nullptr)) {
    return reading;
  }
  bool was_reset = false;
  const Counts rates = counts_by([&](const char* key) {
    const double change = change_of(stats, key);
    was_reset |= change < 0;
    return change >= 0 ? change : number_in(details_of(stats, key), "rate").value_or(0);
  });
  const double span = was_reset ? 0 : std::max(span_of(published), span_of(delivered));
  reading.flow = {.basis = span > moment_seconds ? Flow::Basis::average : Flow::Basis::moment,
                  .seconds = std::max(span, moment_seconds),
                  .per_second = rates,
                  .growth = change_of(&queue, "messages"),
                  .unacked_growth = change_of(&queue, "messages_unacknowledged")};
  return reading;
}

/// A rate of five seconds is mostly chance where arrivals are random, and a total is not. If most queues' totals are
/// their rates times one and the same age, the load has been steady, and total over age is the better rate.
void steady_the_rates(std::map<Address, Reading>& queues) {
  std::vector<Reading*> active;
  for (auto& [address, reading] : queues) {
    if (reading.flow && reading.flow->basis == Flow::Basis::moment && reading.flow->per_second.published > 0) {
      active.push_back(&reading);
    }
  }
  const auto age_of = [](const Reading* reading) {
    return reading->totals.published / reading->flow->per_second.published;
  };
  constexpr std::size_t fewest = 4;
  if (active.size() < fewest) {
    return;
  }
  std::ranges::sort(active, {}, age_of);
  const double age = age_of(active[active.size() / 2]);
  const auto agrees = [&](const Reading* reading) { return std::abs(age_of(reading) - age) <= 0.02 * age; };
  if (age < 4 * moment_seconds ||
      2 * static_cast<std::size_t>(std::ranges::count_if(active, agrees)) <= active.size()) {
    return;
  }
  for (Reading* reading : active) {
    Counts& rates = reading->flow->per_second;
    const double mean = reading->totals.published / age;
    const bool is_chance = std::abs(rates.published - mean) <= 2.5 * std::sqrt(mean / moment_seconds);
    if (is_chance && !agrees(reading) && reading->levels.value_or(Levels{}).ready <= mean) {
      rates.published = mean;
    }
  }
}

void read_consumer(const DocumentNode& consumer, Readings& readings) {
  const DocumentNode* details = consumer.find("channel_details");
  const std::string channel = details != nullptr ? details->text_of("name") : "";
  if (const DocumentNode* queue = consumer.find("queue")) {
    readings.subscribers[address_of(*queue)][channel + consumer.text_of("consumer_tag")] = {
        channel, number_in(&consumer, "prefetch_count").value_or(0), consumer.text_of("ack_required") != "false"};
  }
}

void read_channel(const DocumentNode& channel, Readings& readings) {
  if (const double shared = number_in(&channel, "global_prefetch_count").value_or(0); shared > 0) {
    readings.global_prefetches[channel.text_of("name")] = shared;
  }
  if (number_in(channel.find("message_stats"), "publish") > 0) {
    readings.channel_confirms[channel.text_of("vhost", "/")].insert(channel.text_of("confirm") == "true");
  }
}

void read_details_of_queue(const DocumentNode& queue, Readings& readings) {
  if (const DocumentNode* consumers = queue.find("consumer_details")) {
    for (const DocumentNode& consumer : consumers->items) {
      read_consumer(consumer, readings);
    }
  }
  if (const std::string node = queue.text_of("node"); !node.empty()) {
    readings.nodes.insert(node);
  }
}

void read_reply(const DocumentNode& reply, Readings& readings) {
  std::map<Address, Reading> queues;
  for (const DocumentNode* item : items_in(reply)) {
    const DocumentNode* stats = item->find("message_stats");
    switch (subject_of(*item)) {
      case Subject::queue:
        queues[address_of(*item)] = reading_of(*item, reply.key);
        read_details_of_queue(*item, readings);
        break;
      case Subject::consumer: read_consumer(*item, readings); break;
      case Subject::channel: read_channel(*item, readings); break;
      case Subject::exchange: {
        double& rate = readings.exchange_rates[address_of(*item)];
        rate = std::max(rate, change_of(stats, "publish_in"));
        break;
      }
      case Subject::node:
        if (item->text_of("running") != "false") {
          readings.nodes.insert(item->text_of("name"));
        }
        break;
      case Subject::overview:
        readings.unroutable_per_second =
            std::max(readings.unroutable_per_second,
                     change_of(stats, "drop_unroutable") + change_of(stats, "return_unroutable"));
        break;
    }
  }
  if (!queues.empty() &&
      std::ranges::none_of(queues, [](const auto& queue) { return queue.second.flow.has_value(); })) {
    readings.obstacles.push_back(reply.key + " has no rates, as when the broker's statistics are turned off");
  }
  steady_the_rates(queues);
  for (auto& [address, reading] : queues) {
    readings.queues[address].push_back(std::move(reading));
  }
}

}  // namespace

DocumentNode figures_of_reply(DocumentNode reply) {
  for (const DocumentNode* item : items_in(reply)) {
    subject_of(*item);
  }
  keep_figures(reply);
  return reply;
}

void read_replies(const std::vector<DocumentNode>& replies, Readings& readings) {
  // The pages that are there, by the subject and the number of pages.
  std::map<std::pair<Subject, double>, std::map<double, std::string>> listings;
  for (const DocumentNode& reply : replies) {
    read_reply(reply, readings);
    if (const auto pages = number_in(&reply, "page_count"); pages && !items_in(reply).empty()) {
      listings[{subject_of(*items_in(reply).front()), *pages}][number_in(&reply, "page").value_or(1)] = reply.key;
    }
  }
  for (const auto& [listing, pages] : listings) {
    if (static_cast<double>(pages.size()) < listing.second) {
      readings.notes.push_back(fmt::format("{} is page {} of {}, and only {} of the pages {} given.",
                                           pages.begin()->second, pages.begin()->first, listing.second, pages.size(),
                                           pages.size() == 1 ? "is" : "are"));
    }
  }
}

}  // namespace brokersim::traffic
