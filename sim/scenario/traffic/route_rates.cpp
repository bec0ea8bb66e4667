#include "sim/scenario/traffic/route_rates.hpp"

#include <cmath>

namespace brokersim::traffic {
namespace {

/// Counters are not read at one instant, so a difference of this share between two queues is noise.
constexpr double noise = 0.02;

/// Finds rates of at least 0 for routes, so that the routes into each queue add up to its demand.
class Fit {
 public:
  Fit(std::vector<Route> routes, const std::map<std::string, Demand>& demands) {
    for (const auto& [queue, demand] : demands) {
      for (const auto& [exchange, rate] : demand.by_exchange.value_or(std::map<std::string, double>{})) {
        add_target({queue, exchange}, rate);
      }
      if (!demand.by_exchange) {
        add_target({queue, std::nullopt}, demand.total);
      }
    }
    for (Route& route : routes) {
      consider(std::move(route), demands);
    }
    std::ranges::stable_sort(options_, {}, [](const Option& option) {
      return std::tuple(option.route.dead_ends, -std::ssize(option.targets), option.route.is_relay,
                        option.route.queues.size());
    });
    // Of the routes that the figures cannot tell apart, the likeliest is enough.
    std::set<std::pair<std::string, std::vector<std::size_t>>> seen;
    std::erase_if(options_, [&](const Option& option) {
      return !seen.emplace(option.route.message.exchange, option.targets).second;
    });
  }

  /// `budgets` has the most that enters each exchange, as far as that is known.
  void solve(std::map<std::string, double> budgets) {
    std::erase_if(options_, [&](const Option& option) {
      const auto budget = budgets.find(option.route.message.exchange);
      return budget != budgets.end() && budget->second == 0 && !targets_[option.targets.front()].exchange;
    });
    for (Option& option : options_) {
      double& budget = budgets.try_emplace(option.route.message.exchange, HUGE_VAL).first->second;
      budget -= take(option, budget);
    }
    fill();
    // Taking the widest routes first can leave a rest that a better mix would not.
    const auto greedy = std::pair(options_, targets_);
    const double greedy_rest = rest();
    if (greedy_rest > 0) {
      balance();
      if (rest() >= greedy_rest) {
        std::tie(options_, targets_) = greedy;
      }
    }
  }

  std::vector<Route> take_routes(const Router& router, const std::string& vhost) {
    std::vector<Route> routes;
    for (Option& option : options_) {
      const auto is_felt = [&](std::size_t target) {
        return option.route.per_second > noise / 4 * targets_[target].rate;
      };
      if (std::ranges::any_of(option.targets, is_felt)) {
        routes.push_back(std::move(option.route));
      }
    }
    std::map<std::string, double> by_name;
    for (const Target& target : targets_) {
      if (target.left > noise * target.rate) {
        by_name[target.queue] += target.left;
      }
    }
    for (const auto& [queue, rate] : by_name) {
      routes.push_back(router.route(vhost, {"", queue}));
      routes.back().per_second = rate;
    }
    return routes;
  }

 private:
  /// A queue, and the exchange that its messages enter if that is known.
  using Inflow = std::pair<std::string, std::optional<std::string>>;

  struct Target {
    std::string queue;
    std::optional<std::string> exchange;
    double rate = 0;
    double left = 0;
  };

  struct Option {
    Route route;
    std::vector<std::size_t> targets;
  };

  void add_target(const Inflow& inflow, double rate) {
    if (rate > 0) {
      places_[inflow] = targets_.size();
      targets_.push_back({inflow.first, inflow.second, rate, rate});
    }
  }

  /// A route is no option if it leads to a queue that is known to get nothing that way.
  void consider(Route route, const std::map<std::string, Demand>& demands) {
    std::vector<std::size_t> targets;
    for (const std::string& queue : route.queues) {
      if (const auto demand = demands.find(queue); demand != demands.end()) {
        const auto place =
            places_.find({queue, demand->second.by_exchange ? std::optional(route.message.exchange) : std::nullopt});
        if (place == places_.end()) {
          return;
        }
        targets.push_back(place->second);
      }
    }
    if (!targets.empty()) {
      options_.push_back({std::move(route), std::move(targets)});
    }
  }

  void change(Option& option, double amount) {
    option.route.per_second += amount;
    for (const std::size_t target : option.targets) {
      targets_[target].left -= amount;
    }
  }

  /// Raises a route's rate by at most `most`, until one of its queues has all that it needs.
  double take(Option& option, double most) {
    for (const std::size_t target : option.targets) {
      most = std::clamp(targets_[target].left, 0.0, most);
    }
    change(option, most);
    return most;
  }

  void fill() {
    for (Option& option : options_) {
      take(option, HUGE_VAL);
    }
  }

  /// The demand that is not met, apart from noise and from what was published by name.
  [[nodiscard]] double rest() const {
    double sum = 0;
    for (const Target& target : targets_) {
      sum += target.left > noise * target.rate && target.exchange != "" ? target.left : 0;
    }
    return sum;
  }

  /// Least squares of the relative errors, one route at a time, cut back so that no queue gets too much.
  void balance() {
    constexpr int most_rounds = 500;
    double largest_step = 1;
    for (int round = 0; round < most_rounds && largest_step > 1e-6; ++round) {
      largest_step = 0;
      for (Option& option : options_) {
        double pull = 0;
        double weight = 0;
        for (const std::size_t target : option.targets) {
          pull += targets_[target].left / targets_[target].rate;
          weight += 1 / targets_[target].rate;
        }
        const double step = std::max(pull / weight, -option.route.per_second);
        change(option, step);
        largest_step = std::max(largest_step, std::abs(step) * weight);
      }
    }
    std::vector<double> wishes;
    for (Option& option : options_) {
      wishes.push_back(option.route.per_second);
      change(option, -option.route.per_second);
    }
    for (std::size_t index = 0; index < options_.size(); ++index) {
      take(options_[index], wishes[index]);
    }
    fill();
  }

  std::map<Inflow, std::size_t> places_;
  std::vector<Target> targets_;
  std::vector<Option> options_;
};

}  // namespace

std::vector<Route> routes_for(const Router& router, const std::string& vhost,
                              const std::map<std::string, Demand>& demands,
                              const std::map<Address, double>& exchange_rates) {
  std::map<std::string, double> budgets;
  for (auto at = exchange_rates.lower_bound({vhost, ""}); at != exchange_rates.end() && at->first.first == vhost;
       ++at) {
    budgets[at->first.second] = at->second;
  }
  Fit fit(router.routes(vhost, true), demands);
  fit.solve(std::move(budgets));
  return fit.take_routes(router, vhost);
}

}  // namespace brokersim::traffic
