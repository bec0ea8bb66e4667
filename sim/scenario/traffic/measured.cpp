#include "sim/scenario/traffic/measured.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/scenario/traffic/consumption.hpp"
#include "sim/scenario/traffic/placeholder.hpp"
#include "sim/scenario/traffic/route_rates.hpp"

namespace brokersim::traffic {
namespace {

/// Fewer messages than this say little about the size of the others.
constexpr double fair_sample = 10;
/// The default of `network.rtt`, in seconds.
constexpr double usual_rtt = 1e-3;

/// A queue of the topology that has rates.
struct Measured {
  Reading reading;
  Flow flow;
  Levels levels;
  Consumption consumption;
  bool is_modelled = true;
};

class LoadBuilder {
 public:
  LoadBuilder(const Router& router, const Readings& readings) : router_(router), readings_(readings) {
    load_.premises = readings.premises;
    load_.notes = readings.notes;
  }

  Load build() {
    match_queues();
    add_publishers();
    add_consumers();
    add_backlogs();
    if (load_.entries().find("publishers") == nullptr && load_.entries().find("queues") == nullptr) {
      throw InputError("the files show no publish and no backlog in any queue. Take them while the system is at work");
    }
    note_origins();
    load_.name_clients();
    return std::move(load_);
  }

 private:
  /// `sentence` has a place for the names.
  void note(const std::vector<Address>& queues, std::string_view sentence) {
    if (!queues.empty()) {
      load_.notes.push_back(fmt::format(fmt::runtime(sentence), some_queues(queues)));
    }
  }

  template <typename Predicate>
  [[nodiscard]] std::vector<Address> queues_where(Predicate holds) const {
    std::vector<Address> found;
    for (const auto& [address, queue] : queues_) {
      if (queue.is_modelled && holds(address, queue)) {
        found.push_back(address);
      }
    }
    return found;
  }

  void match_queues() {
    for (const Topology::Queue& queue : router_.topology().queues) {
      const Address address{queue.vhost, queue.declaration.queue};
      if (const std::optional<Reading> best = readings_.best_of(address); best && best->flow) {
        queues_.emplace(address, Measured{*best, *best->flow, best->levels.value_or(Levels{}),
                                          Consumption(router_, readings_, address, *best), queue.is_modelled});
      } else if (queue.is_modelled) {
        unmeasured_.push_back(address);
      }
    }
    std::vector<Address> strangers;
    double left_out = 0;
    for (const auto& [address, all] : readings_.queues) {
      if (router_.find_queue(address) == nullptr) {
        strangers.push_back(address);
        left_out += readings_.best_of(address).value_or(Reading{}).flow.value_or(Flow{}).per_second.published;
      }
    }
    if (queues_.empty()) {
      throw InputError(fmt::format(
          "the files are about queues that the topology does not have, such as {}. {}", some_queues(strangers),
          unmeasured_.empty() ? "Name the broker's export under `definitions`" : "It has " + some_queues(unmeasured_)));
    }
    if (left_out > 0) {
      load_.premises.push_back(
          fmt::format("that {} messages a second to queues that the topology lacks do not matter ({})",
                      rounded(left_out), some_queues(strangers)));
    }
    note(strangers, "The traffic's files have queues that the topology lacks, which are left out: {}.");
    if (!unmeasured_.empty()) {
      load_.premises.push_back(fmt::format(
          "that queues without rates in the files have no publishers of their own ({})", some_queues(unmeasured_)));
    }
  }

  /// The counters leave out what other protocols and some plugins publish, which then shows only as it leaves.
  void add_uncounted(std::map<std::string, std::map<std::string, Demand>>& demands) {
    std::set<Address> fed_by_others;
    for (const auto& [address, queue] : queues_) {
      for (const std::string& next : router_.dead_letter_targets(address)) {
        fed_by_others.emplace(address.first, next);
      }
    }
    std::vector<Address> uncounted;
    for (const auto& [address, queue] : queues_) {
      const double arrivals = queue.consumption.removed_per_second() + queue.flow.growth;
      const bool is_clear =
          arrivals * queue.flow.seconds >= fair_sample && arrivals > 0.2 * std::abs(queue.flow.growth);
      if (queue.reading.totals.published == 0 && is_clear && !fed_by_others.contains(address) && queue.is_modelled &&
          queue.levels.ready <= queue.flow.growth * queue.flow.seconds + std::max(fair_sample, 2 * arrivals)) {
        demands[address.first][address.second] = {arrivals};
        uncounted.push_back(address);
      }
    }
    note(uncounted, "No publish to {} was counted, so the rate is that at which messages showed up there.");
  }

  /// A shovel publishes like any client, and the simulation has the shovel already.
  void subtract_shovels(std::map<std::string, std::map<std::string, Demand>>& demands) const {
    for (const auto& [address, queue] : queues_) {
      const ShovelSpec* shovel = router_.shovel_of(address);
      if (shovel == nullptr) {
        continue;
      }
      const double moved = queue.flow.per_second.deliveries() / std::max(queue.levels.consumers.value_or(1), 1.0);
      Probe original{"", address.second};
      for (const Route& route : router_.routes(address.first, false)) {
        original = route.queues.contains(address.second) ? route.message : original;
      }
      const auto [exchange, key] = shovel->address_for(original.exchange, original.key);
      const std::string& vhost = shovel->destination.vhost;
      for (const std::string& name : router_.route(vhost, {exchange, key, original.headers}).queues) {
        const auto demand = demands[vhost].find(name);
        const auto reduce = [&](double& rate) { rate = rate > 1.05 * moved ? rate - moved : 0; };
        if (demand != demands[vhost].end()) {
          reduce(demand->second.by_exchange ? (*demand->second.by_exchange)[exchange] : demand->second.total);
        }
      }
    }
  }

  void add_publishers() {
    std::map<std::string, std::map<std::string, Demand>> demands;
    for (const auto& [address, queue] : queues_) {
      demands[address.first][address.second] = {queue.flow.per_second.published, queue.flow.by_exchange};
    }
    add_uncounted(demands);
    subtract_shovels(demands);
    for (const auto& [vhost, of_vhost] : demands) {
      for (const Route& route :
           of_vhost.empty() ? std::vector<Route>{} : routes_for(router_, vhost, of_vhost, readings_.exchange_rates)) {
        add_publisher(route);
      }
    }
    if (readings_.unroutable_per_second > 0) {
      load_.notes.push_back(fmt::format(
          "On the live broker, {} messages a second were unroutable. The simulated load does not have them.",
          rounded(readings_.unroutable_per_second)));
    }
  }

  void add_publisher(const Route& route) {
    bool is_too_low = false;
    for (const std::string& name : route.queues) {
      arrivals_[{route.vhost, name}] += route.per_second;
      const auto queue = queues_.find({route.vhost, name});
      is_too_low |= queue != queues_.end() && queue->second.flow.basis == Flow::Basis::lower_bound;
    }
    DocumentNode& publisher = load_.add_publisher(route);
    put(publisher, "rate", rate_text(route.per_second), is_too_low ? Evidence::assumed : Evidence::measured);
    describe_messages(publisher, route);
    describe_confirms(publisher, route);
    if (const std::optional<double> wait =
            route.queues.size() == 1 ? own_ttl_in({route.vhost, *route.queues.begin()}) : std::nullopt) {
      put(publisher, "ttl", fmt::format("{:.0f}ms", std::max(1.0, 1000 * *wait)), Evidence::assumed);
      delays_.emplace(route.vhost, *route.queues.begin());
    }
  }

  /// Messages that leave a queue without a consumer, a TTL or a limit have a TTL of their own. It is their mean wait.
  [[nodiscard]] std::optional<double> own_ttl_in(const Address& address) const {
    const auto found = queues_.find(address);
    if (found == queues_.end()) {
      return std::nullopt;
    }
    const Measured& queue = found->second;
    const core::QueueSettings& settings = router_.find_queue(address)->settings();
    const double published = queue.flow.per_second.published;
    const bool is_full = 2 * queue.levels.ready > static_cast<double>(settings.max_length) ||
                         2 * queue.levels.bytes.value_or(0) > static_cast<double>(settings.max_bytes);
    const bool has_other_exit = queue.consumption.has_consumers() || router_.shovel_of(address) != nullptr ||
                                settings.message_ttl != never || is_full;
    return settings.dead_letters && !has_other_exit && published > 0 && queue.flow.growth < published / 2
               ? std::optional(queue.levels.ready / published)
               : std::nullopt;
  }

  void describe_messages(DocumentNode& publisher, const Route& route) const {
    Levels sample;
    const auto consider = [&](const std::string& queue) {
      const Levels levels = readings_.fullest({route.vhost, queue});
      sample = levels.messages() > sample.messages() ? levels : sample;
    };
    std::ranges::for_each(route.queues, consider);
    const bool is_sure = sample.messages() >= fair_sample;
    for (const std::string& queue : is_sure ? std::set<std::string>{} : route.queues) {
      std::ranges::for_each(router_.dead_letter_targets({route.vhost, queue}), consider);
    }
    const double size =
        sample.messages() > 0 ? sample.bytes.value_or(0) / sample.messages() : readings_.mean_size.value_or(1024);
    put(publisher, "size", fmt::format("{:.0f}", size), is_sure ? Evidence::measured : Evidence::assumed);
    const bool is_known = sample.messages() > 0 && sample.persistent;
    put(publisher, "persistent", !is_known || 2 * sample.persistent.value_or(0) >= sample.messages() ? "true" : "false",
        is_known ? Evidence::measured : Evidence::assumed);
  }

  /// The broker knows whether a channel is in confirm mode, but not how its publisher waits or what it does then.
  void describe_confirms(DocumentNode& publisher, const Route& route) const {
    const auto by_exchange = readings_.exchange_confirms.find({route.vhost, route.message.exchange});
    const auto by_vhost = readings_.channel_confirms.find(route.vhost);
    const bool has_none = by_exchange != readings_.exchange_confirms.end()
                              ? !by_exchange->second
                              : by_vhost != readings_.channel_confirms.end() && !by_vhost->second.contains(true);
    put(publisher, "confirm.strategy", has_none ? "none" : "async", has_none ? Evidence::measured : Evidence::assumed);
    // One publisher stands for many, so its window must not be what limits it.
    if (!has_none) {
      put(publisher, "confirm.window", "1000", Evidence::assumed);
    }
  }

  void add_consumers() {
    double rtt = usual_rtt;
    for (const auto& [address, queue] : queues_) {
      rtt = queue.consumption.has_consumers() ? std::min(rtt, queue.consumption.longest_rtt() / 4) : rtt;
    }
    load_.rtt = rtt < usual_rtt ? std::optional(rtt) : std::nullopt;
    for (const auto& [address, queue] : queues_) {
      if (queue.is_modelled && queue.consumption.has_consumers()) {
        queue.consumption.describe(load_.add_consumer(address), rtt);
      }
    }
    for (const Address& address : unmeasured_) {
      if (!looks_like_a_delay(router_, address) && router_.shovel_of(address) == nullptr) {
        add_placeholder_consumer(load_, address, arrivals_[address]);
      }
    }
    note(queues_where([](const Address&, const Measured& queue) {
           return queue.consumption.is_saturated() && queue.flow.growth > 0.02 * queue.flow.per_second.published &&
                  !queue.consumption.is_stuck();
         }),
         "The consumers of {} were already falling behind on the live broker.");
    note(queues_where([](const Address&, const Measured& queue) { return queue.consumption.is_stuck(); }),
         "On the live broker, messages waited in {} and the consumers took none.");
    note(queues_where([](const Address&, const Measured& queue) { return queue.consumption.settles_both_ways(); }),
         "The consumers of {} requeue some failed messages and reject others. Only one of the two is simulated.");
    const std::vector<Address> filling = queues_where([&](const Address& address, const Measured& queue) {
      const core::QueueSettings& settings = router_.find_queue(address)->settings();
      return !queue.consumption.has_consumers() && router_.shovel_of(address) == nullptr && arrivals_[address] > 0 &&
             settings.message_ttl == never && !delays_.contains(address) &&
             !(settings.dead_letters && settings.has_length_limit());
    });
    if (!filling.empty()) {
      load_.premises.push_back(
          fmt::format("that queues which get publishes and have no consumer may fill up ({})", some_queues(filling)));
    }
  }

  void add_backlogs() {
    for (const auto& [address, queue] : queues_) {
      const Levels& levels = queue.levels;
      const bool waits_unacked = queue.consumption.is_saturated() && levels.unacked > levels.ready;
      // A live queue can be over its limit, if the limit was lowered or unacknowledged messages came back.
      const core::QueueSettings& limits = router_.find_queue(address)->settings();
      const Levels sample = readings_.fullest(address);
      const double size = sample.messages() > 0 ? std::floor(sample.bytes.value_or(0) / sample.messages()) : 0;
      const double waiting =
          std::min({levels.ready + (waits_unacked ? levels.unacked : 0), static_cast<double>(limits.max_length),
                    std::floor(static_cast<double>(limits.max_bytes) / std::max(size, 1.0))});
      // A backlog has no TTL of its own, so it would hold up the messages behind it for ever.
      if (waiting < 1 || !queue.is_modelled || delays_.contains(address)) {
        continue;
      }
      DocumentNode& entry = load_.add_queue(address);
      put(entry, "backlog.messages", fmt::format("{:.0f}", waiting), Evidence::measured);
      if (sample.messages() > 0) {
        put(entry, "backlog.size", fmt::format("{:.0f}", size), Evidence::measured);
      }
    }
  }

  void note_origins() {
    std::set<std::string> origins;
    bool has_moments = false;
    for (const auto& [address, queue] : queues_) {
      if (queue.flow.per_second.published > 0) {
        origins.insert(fmt::format("{} s in {}", rounded(queue.flow.seconds), queue.reading.origin));
        has_moments |= queue.flow.seconds < 10;
      }
    }
    if (!origins.empty()) {
      load_.notes.push_back(fmt::format(
          "The traffic's rates are those of {}, evenly paced, with routing keys made up to fit the bindings.{}",
          summary::some_of({origins.begin(), origins.end()}),
          has_moments ? " So short a time can misjudge a random load; two scrapes a minute apart do better." : ""));
    }
  }

  const Router& router_;
  const Readings& readings_;
  std::map<Address, Measured> queues_;
  /// The modelled queues that the files have no rates for.
  std::vector<Address> unmeasured_;
  /// What the imported publishers send into each queue, per second.
  std::map<Address, double> arrivals_;
  /// The queues in which messages wait for a TTL of their own.
  std::set<Address> delays_;
  Load load_;
};

}  // namespace

Load measured_load(const Router& router, const Readings& readings) { return LoadBuilder(router, readings).build(); }

}  // namespace brokersim::traffic
