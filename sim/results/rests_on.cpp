#include "sim/results/rests_on.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim {

std::vector<std::string> rests_on(const Scenario& scenario, bool with_faults) {
  using Names = std::vector<std::string>;
  // In the order in which they are told.
  static const Names always{"rate",     "ttl", "handler.time",         "instances",
                            "prefetch", "ack", "handler.failure_rate", "handler.on_failure"};
  static const Names under_faults{"confirm.strategy", "retry.max_attempts", "persistent", "size"};
  struct Group {
    std::string list;
    Names clients;
    Names keys;
  };
  std::vector<Group> groups;
  Names keys = always;
  keys.insert(keys.end(), under_faults.begin(), with_faults ? under_faults.end() : under_faults.begin());
  for (const std::string& key : keys) {
    Group group{.keys = {key}};
    for (const Guess& guess : scenario.traffic.guesses) {
      if (guess.key == key) {
        group.list = guess.list;
        group.clients.push_back(guess.client);
      }
    }
    if (const auto same = std::ranges::find(groups, group.clients, &Group::clients); same != groups.end()) {
      same->keys.push_back(key);
    } else if (!group.clients.empty()) {
      groups.push_back(std::move(group));
    }
  }
  Names phrases;
  for (const Group& group : groups) {
    const std::size_t count = group.clients.size();
    phrases.push_back(fmt::format(
        "{} of {}", fmt::join(group.keys, ", "),
        count > summary::most_unfolded ? grouped(count) + " " + group.list : summary::some_of(group.clients)));
  }
  phrases.insert(phrases.end(), scenario.traffic.premises.begin(), scenario.traffic.premises.end());
  return phrases;
}

std::vector<std::string> rests_on(const Scenario& scenario) { return rests_on(scenario, !scenario.faults.empty()); }

void add_rests_on(Json& result, const std::vector<std::string>& phrases) {
  if (!phrases.empty()) {
    append(result, "rests_on", phrases);
  }
}

std::vector<std::string> rests_on_in(const Json& result) {
  return result.value("rests_on", std::vector<std::string>{});
}

std::string with_reservation(const std::string& news, const std::vector<std::string>& phrases) {
  return phrases.empty()
             ? news
             : fmt::format("on assumed values, {}\nAssumed, as no export tells: {}.", news, fmt::join(phrases, "; "));
}

}  // namespace brokersim
