#include "sim/results/remedies/inquest.hpp"

#include <fmt/format.h>

#include <cmath>

namespace brokersim::remedies {
namespace {

Time wait_after(const RetrySpec& retry, std::uint32_t failures) {
  const double wait = static_cast<double>(retry.initial_interval.center) * std::pow(retry.multiplier, failures - 1);
  return static_cast<Time>(std::min(wait, static_cast<double>(retry.max_interval.center)) * (1 - retry.jitter));
}

/// The fewest attempts between which it waits so long, or `most` if that takes more.
std::uint32_t attempts_for(const RetrySpec& retry, Time span, std::uint32_t most) {
  std::uint32_t attempts = 1;
  for (Time waited = 0; waited < span && attempts < most; ++attempts) {
    waited += wait_after(retry, attempts);
  }
  return attempts;
}

}  // namespace

const core::Queue& Inquest::queue(Account account, Time time) const {
  const core::Queue& first = world.cluster().accounts().first_of(account);
  const bool is_replaced = std::ranges::any_of(world.changes().steps(), [&](const Change& step) {
    return step.spec().kind == ChangeSpec::Kind::declare_queue && step.began_at() <= time &&
           step.queues().contains(account);
  });
  return is_replaced ? world.cluster().accounts().called(first.vhost(), first.name()) : first;
}

const core::VirtualHost& Inquest::vhost_of(const Loss& loss) const {
  const Publisher* publisher = publisher_of(loss);
  return publisher != nullptr ? world.cluster().broker().vhosts().at(publisher->spec().vhost)
                              : queue(loss.account).vhost();
}

const Publisher* Inquest::publisher_of(const Loss& loss) const {
  const std::uint32_t index = ledger.kind(loss.kind).publisher;
  return index < world.publishers().size() && !world.publishers()[index].spec().backlog_of ? &world.publishers()[index]
                                                                                           : nullptr;
}

std::vector<const Consumer*> Inquest::consumers_of(Account account) const {
  std::vector<const Consumer*> consumers;
  for (const Feed& feed : world.feeds()) {
    if (feed.account() == account) {
      consumers.push_back(&feed.consumer());
    }
  }
  return consumers;
}

const ShovelSpec* Inquest::owner_of(Account account) const {
  for (const Consumer* consumer : consumers_of(account)) {
    if (const auto& shovel = consumer->spec().shovel; shovel && shovel->source.exchange) {
      return shovel.get();
    }
  }
  return nullptr;
}

bool Inquest::has_struck(const FaultFilter& filter) const {
  return std::ranges::any_of(world.faults(),
                             [&](const Fault& fault) { return fault.fired() > 0 && filter(fault.spec()); });
}

bool Inquest::has_struck(FaultKind kind, const std::string& target) const {
  return has_struck([&](const FaultSpec& fault) { return fault.kind == kind && fault.aims_at(target); });
}

bool Inquest::strikes_for_good(const FaultFilter& filter, Time time) const {
  return std::ranges::any_of(world.faults(), [&](const Fault& fault) {
    return fault.fired() > 0 && fault.strikes().front().downtime >= forever && fault.strikes().front().at <= time &&
           filter(fault.spec());
  });
}

Time Inquest::longest_outage(const FaultFilter& filter) const {
  std::vector<std::pair<Time, Time>> outages;
  for (const Fault& fault : world.faults()) {
    for (const Fault::Strike& strike : fault.strikes()) {
      if (filter(fault.spec())) {
        outages.emplace_back(strike.at, strike.downtime < forever ? strike.at + strike.downtime : scenario.duration);
      }
    }
  }
  for (const Change& step : world.changes().steps()) {
    if (step.spec().restarts_nodes() && step.began_at() != never) {
      outages.emplace_back(step.began_at(), step.began_at() + step.spec().downtime);
    }
  }
  std::ranges::sort(outages);
  Time longest = 0;
  Time start = 0;
  Time end = 0;
  for (const auto& [from, until] : outages) {
    start = from > end ? from : start;
    end = std::max(end, until);
    longest = std::max(longest, end - start);
  }
  return longest;
}

bool Inquest::has_restarted() const {
  return has_struck([](const FaultSpec& fault) { return takes_node_away(fault.kind); }) ||
         std::ranges::any_of(scenario.changes, &ChangeSpec::restarts_nodes);
}

void Inquest::set_for_connection(const ClientSpec& client, const std::string& key, const Json& value) {
  Setting setting;
  std::vector<std::string> paths;
  const auto add = [&](const char* list, const ClientSpec& other) {
    if (other.name == client.name || (!client.connection.empty() && other.connection == client.connection)) {
      setting.assignments.push_back({{list, other.name, key}, value});
      paths.push_back(brokersim::to_string(setting.assignments.back().path));
    }
  };
  std::ranges::for_each(scenario.publishers, [&](const ClientSpec& other) { add("publishers", other); });
  std::ranges::for_each(scenario.consumers, [&](const ClientSpec& other) { add("consumers", other); });
  setting.text = fmt::format("{}: {}", fmt::join(paths, " and "), shown(value));
  draft.add(std::move(setting));
}

void Inquest::retry_for(const Path& section, const RetrySpec* retry, std::uint32_t attempts, Time span) {
  constexpr std::uint32_t most_with_own_waits = 200;
  constexpr std::uint32_t most = 1'000'000;
  const Path key = section + Path{"max_attempts"};
  if (retry != nullptr) {
    const std::uint32_t lasting = attempts_for(*retry, span, std::max(most_with_own_waits, retry->max_attempts));
    if (lasting < std::max(most_with_own_waits, retry->max_attempts)) {
      if (lasting - 1 + attempts > retry->max_attempts) {
        draft.set(key, lasting - 1 + attempts);
      }
      return;
    }
  }
  // A preset has waits of its own for a new section, so the number holds only if the waits are given too.
  const RetrySpec backoff{
      .initial_interval = {.center = 100 * millisecond}, .multiplier = 2, .max_interval = {.center = 10 * second}};
  attempts += attempts_for(backoff, span, most) - 1;
  Setting setting{fmt::format("{}: {{max_attempts: {}, initial_interval: 100ms, multiplier: 2, max_interval: 10s}}",
                              brokersim::to_string(section), attempts)};
  if (retry == nullptr || retry->initial_interval.center != backoff.initial_interval.center) {
    setting.assignments.push_back({section + Path{"initial_interval"}, "100ms"});
  }
  if (retry == nullptr || retry->multiplier != backoff.multiplier) {
    setting.assignments.push_back({section + Path{"multiplier"}, 2});
  }
  if (retry == nullptr || retry->max_interval.center != backoff.max_interval.center) {
    setting.assignments.push_back({section + Path{"max_interval"}, "10s"});
  }
  setting.assignments.push_back({key, attempts});
  draft.add(std::move(setting));
}

std::int64_t round_up(double number) {
  constexpr std::int64_t largest = 1'000'000'000'000'000;
  for (std::int64_t power = 1; power < largest; power *= 10) {
    for (const std::int64_t step : {1, 2, 5}) {
      if (static_cast<double>(step * power) >= number) {
        return step * power;
      }
    }
  }
  return largest;
}

std::string heartbeat_within(Time idle_timeout) {
  const Time half = idle_timeout / 2;
  return half >= second ? fmt::format("{}s", half / second)
                        : fmt::format("{}ms", std::max<Time>(half / millisecond, 1));
}

std::string round_up_time(Time time) {
  return time <= second / 2 ? fmt::format("{}ms", round_up(to_milliseconds(time)))
                            : fmt::format("{}s", round_up(to_seconds(time)));
}

std::int64_t high_draw(const Distribution& distribution) {
  const std::uint64_t draws = distribution.is_constant() ? 1 : 200;
  std::int64_t highest = 0;
  for (std::uint64_t draw = 0; draw < draws; ++draw) {
    highest = std::max(highest, distribution.draw(Dice(0).with(draw)));
  }
  return highest;
}

Time span_of(const RetrySpec& retry) {
  constexpr std::uint32_t most = 10'000;
  Time span = 0;
  for (std::uint32_t failures = 1; failures < std::min(retry.max_attempts, most) && span < longest_span; ++failures) {
    span += wait_after(retry, failures);
  }
  return span;
}

}  // namespace brokersim::remedies
