#include "sim/scenario/size_limits.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "sim/formats/input/tree_builder.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim {
namespace {

/// Adds up counts, and throws an error that names the place where the sum passes its limit.
class Tally {
 public:
  Tally(const char* what, std::uint64_t most) : what_(what), most_(most) {}

  void add(std::uint64_t count, const Location& where) {
    sum_ += count;
    if (sum_ > most_) {
      throw InputError(where, fmt::format("this makes {} {}, and the limit is {}", fmt::group_digits(sum_), what_,
                                          fmt::group_digits(most_)));
    }
  }

  [[nodiscard]] std::uint64_t sum() const { return sum_; }

 private:
  const char* what_;
  std::uint64_t most_;
  std::uint64_t sum_ = 0;
};

}  // namespace

const std::vector<DocumentNode>& limited_items(const DocumentNode& list) {
  static const std::map<std::string_view, std::size_t> longest{
      {"bindings", 1'000'000}, {"queues", 200'000}, {"exchanges", 200'000}, {"publishers", 50'000},
      {"consumers", 50'000},   {"classes", 10'000}, {"faults", 10'000},     {"programs", 100},
      {"downstreams", 10'000}, {"vhosts", 10'000},  {"policies", 50'000},   {"parameters", 50'000},
      {"changes", 10'000}};
  check_length(list, longest.at(list.key));
  return items_of(list);
}

void check_size_of_classes(const DocumentNode& document) {
  Tally copies("bytes of settings that classes take from their clients", 1'000'000'000);
  for (const DocumentNode* clients : {document.find("publishers"), document.find("consumers")}) {
    for (std::size_t index = 0; clients != nullptr && index < clients->items.size(); ++index) {
      const DocumentNode& client = clients->items[index];
      if (const DocumentNode* classes = client.find("classes")) {
        copies.add((weight_of(client) - weight_of(*classes)) * classes->items.size(), classes->where);
      }
    }
  }
}

void check_size(const Topology& topology) {
  Tally vhosts("vhosts", 10'000);
  std::map<std::string_view, std::uint64_t> objects;
  const auto count = [&](const auto& object) { vhosts.add(objects[object.vhost]++ == 0 ? 1 : 0, object.where); };
  std::for_each(topology.exchanges.begin(), topology.exchanges.end(), count);
  std::for_each(topology.queues.begin(), topology.queues.end(), count);
  Tally pairs("pairs of a policy and a queue or exchange of its vhost", 100'000'000);
  for (const Topology::Policy& policy : topology.policies) {
    pairs.add(objects[policy.vhost], policy.where);
  }
}

void check_size(const Scenario& scenario, const DocumentNode& document) {
  const auto place = [&](const char* list, std::size_t index) { return document.find(list)->items[index].where; };
  Tally instances("instances of clients", 100'000);
  Tally threads("callers and workers in all instances", 1'000'000);
  std::map<std::string_view, std::uint64_t> instances_of;
  const auto count = [&](const ClientSpec& client, std::uint64_t threads_of_each, const Location& where) {
    instances.add(client.instances, where);
    threads.add(client.instances * threads_of_each, where);
    instances_of[client.name] = client.instances;
  };

  Tally classes("classes in all publishers", 100'000);
  Tally different_classes("different names of classes", 10'000);
  std::set<std::string_view> class_names;
  for (std::size_t index = 0; index < scenario.publishers.size(); ++index) {
    const PublisherSpec& publisher = scenario.publishers[index];
    const Location where = place("publishers", index);
    count(publisher, std::max(publisher.callers, publisher.channel_pool.value_or(0)), where);
    classes.add(publisher.classes.size(), where);
    for (const MessageClass& message : publisher.classes) {
      different_classes.add(class_names.insert(message.name).second ? 1 : 0, where);
    }
  }

  Tally statistics("pairs of a consumer and a class", 1'000'000);
  for (std::size_t index = 0; index < scenario.consumers.size(); ++index) {
    const ConsumerSpec& consumer = scenario.consumers[index];
    const Location where = place("consumers", index);
    // Unlimited workers are made as they are needed.
    const std::uint64_t workers =
        consumer.concurrency == formats::largest_int ? 1 : std::max(consumer.concurrency, consumer.max_concurrency);
    count(consumer, workers * consumer.queues.size(), where);
    statistics.add(class_names.size() * consumer.queues.size(), where);
  }

  Tally victims("pairs of a fault and an instance that it strikes", 5'000'000);
  for (std::size_t index = 0; index < scenario.faults.size(); ++index) {
    const FaultSpec& fault = scenario.faults[index];
    if (!(is_client(victim_of(fault.kind)) || victim_of(fault.kind) == Victim::node) || fault.instance) {
      continue;
    }
    std::uint64_t named = 0;
    for (const std::string& target : fault.targets) {
      named += instances_of[target];
    }
    victims.add(named > 0 ? named : instances.sum(), place("faults", index));
  }
}

}  // namespace brokersim
