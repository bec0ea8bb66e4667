#include "sim/jobs/estimate/retry_path.hpp"

#include <cmath>
#include <set>

#include "sim/jobs/estimate/markov.hpp"
#include "sim/jobs/estimate/misfit.hpp"

namespace brokersim::theory {
namespace {

using core::DeathReason;
using core::method::Outcome;

/// A state is one stay in a queue, or one delivery from it. Routes and handlers are those that a run would use.
class PathChain {
 public:
  PathChain(Deployment& deployment, std::uint32_t kind) : deployment_(deployment), kind_(kind) {
    const Ledger& ledger = deployment.cluster.ledger();
    const std::string& name = ledger.class_of(kind);
    for (const Feed& feed : deployment.shared.feeds) {
      if (const auto& give_up = feed.consumer().spec().handler_for(name).give_up) {
        patiences_.emplace_back(&feed.queue(), give_up->after);
      }
    }
  }

  PathEstimate solve(const core::Queue& queue, const core::Content& content) {
    constexpr std::size_t most_states = 100'000;
    state_of(queue, content, 0);
    for (std::size_t index = 0; index < states_.size(); ++index) {
      assume(states_.size() < most_states, "its path has too many steps");
      expand(index);
    }
    absorb_loops();
    const std::vector<double> visits = expected_visits(states_.size(), transitions_);
    PathEstimate estimate{.endings = {{"processed", 0}, {"parked", 0}, {"stuck", 0}, {"looping", 0}, {"lost", 0}}};
    for (std::size_t index = 0; index < states_.size(); ++index) {
      estimate.calls += visits[index] * states_[index].calls;
      estimate.deliveries += states_[index].calls > 0 ? visits[index] : 0;
      for (const auto& [ending, chance] : states_[index].endings) {
        estimate.endings[ending] += visits[index] * chance;
      }
    }
    return estimate;
  }

 private:
  struct State {
    const core::Queue* queue;
    const core::Content* content;
    /// The requeues that count towards the delivery limit.
    std::uint64_t returns;
    double calls = 0;
    std::map<std::string, double> endings{};
  };

  Feed* feed_from(const core::Queue& queue) const {
    Feed* found = nullptr;
    for (Feed& feed : deployment_.shared.feeds) {
      if (&feed.queue() == &queue) {
        assume(found == nullptr,
               "queue '" + queue.name() + "' has several consumers, and which gets it depends on timing");
        assume(!feed.consumer().spec().shovel, "a shovel takes it from queue '" + queue.name() + "'");
        found = &feed;
      }
    }
    return found;
  }

  /// Two copies are in the same state if nothing that decides their future differs, however often they have gone round.
  std::size_t state_of(const core::Queue& queue, const core::Content& content, std::uint64_t returns) {
    std::vector<std::int64_t> history{content.ttl(), RepublishCounts::of(content).retries};
    for (const auto& [source, most] : patiences_) {
      history.push_back(std::min<std::int64_t>(content.rejections_in(source->name()), most));
    }
    queues_.insert(&queue);
    for (const core::Queue* earlier : queues_) {
      if (content.would_cycle_into(earlier->name())) {
        history.push_back(earlier->id());
      }
    }
    const auto [place, is_new] =
        known_.try_emplace({queue.id(), returns, content.routing_keys(), history}, states_.size());
    if (is_new) {
      states_.push_back({&queue, &content, returns});
    }
    return place->second;
  }

  void end(std::size_t from, const char* ending, double chance) { states_[from].endings[ending] += chance; }

  void send(std::size_t from, const core::Content& content, double chance) {
    std::vector<core::Queue*> targets = states_[from].queue->vhost().route(content).queues;
    std::erase_if(targets, [&](const core::Queue* target) { return content.would_cycle_into(target->name()); });
    assume(targets.size() <= 1, "it goes on from queue '" + states_[from].queue->name() + "' to several at once");
    if (targets.empty()) {
      end(from, "lost", chance);
    } else {
      transitions_.push_back({from, state_of(*targets.front(), content, 0), chance});
    }
  }

  void dead_letter(std::size_t from, DeathReason reason, double chance) {
    const core::Queue& queue = *states_[from].queue;
    if (!queue.settings().dead_letters) {
      end(from, "lost", chance);
      return;
    }
    const std::size_t before = transitions_.size();
    send(from, states_[from].content->dead_lettered(queue.name(), reason, *queue.settings().dead_letters, 0), chance);
    assume(transitions_.size() > before || !queue.settings().at_least_once,
           "queue '" + queue.name() + "' keeps dead letters that have nowhere to go");
  }

  void requeue(std::size_t from, SettleAction action, double chance) {
    const State state = states_[from];
    const core::QueueSettings& settings = state.queue->settings();
    const bool counts =
        settings.delivery_limit != core::unlimited && (settings.nacks_count || action == SettleAction::reject_requeue);
    assume(!counts || settings.nacks_count || !state.content->is_dead_letter(),
           "its failures in earlier queues count too");
    if (counts && state.returns >= settings.delivery_limit) {
      dead_letter(from, DeathReason::delivery_limit, chance);
    } else {
      transitions_.push_back({from, state_of(*state.queue, *state.content, state.returns + (counts ? 1 : 0)), chance});
    }
  }

  void conclude(std::size_t from, const ConsumerSpec& spec, const Conclusion& conclusion, bool is_success,
                double chance) {
    if (chance == 0) {
      return;
    }
    const std::optional<Outcome> outcome =
        spec.settles_after_handler() || spec.ack == AckMode::never ? outcome_of(conclusion.action) : Outcome::ack;
    if (conclusion.route) {
      assume(outcome == Outcome::ack, "consumer '" + spec.name + "' publishes a copy and keeps the original too");
      assume(!conclusion.route->spec().mandatory, "consumer '" + spec.name + "' publishes with mandatory");
      send(from, conclusion.route->content_after(*states_[from].content), chance);
    } else if (!outcome) {
      assume(spec.prefetch == 0, "consumer '" + spec.name + "' holds deliveries, which blocks others");
      end(from, is_success ? "processed" : "stuck", chance);
    } else if (outcome == Outcome::ack) {
      end(from, is_success ? "processed" : "lost", chance);
    } else if (outcome == Outcome::discard) {
      dead_letter(from, DeathReason::rejected, chance);
    } else {
      requeue(from, conclusion.action, chance);
    }
  }

  void expand(std::size_t index) {
    const core::Queue& queue = *states_[index].queue;
    const core::Content& content = *states_[index].content;
    const core::QueueSettings& settings = queue.settings();
    const std::string name = "queue '" + queue.name() + "'";
    assume(queue.storage() != core::Queue::Storage::none, name + " is a store or is not modelled");
    assume(!settings.has_length_limit() && settings.expires == never, name + " has a length limit or expires");
    const bool has_ttl = std::min(settings.message_ttl, content.ttl()) != never;
    Feed* feed = feed_from(queue);
    if (feed == nullptr) {
      has_ttl ? dead_letter(index, DeathReason::expired, 1) : end(index, "parked", 1);
      return;
    }
    const ConsumerSpec& spec = feed->consumer().spec();
    assume(spec.queues.size() == 1, "consumer '" + spec.name + "' serves other queues too");
    assume(feed->consumer().refusal().empty(),
           "the broker refuses the global prefetch of consumer '" + spec.name + "'");
    const Behaviour& behaviour = feed->behaviour_for(kind_);
    const HandlerSpec& handler = behaviour.handler;
    assume(!has_ttl, "in " + name + " a TTL races the consumer");
    assume(handler.fail_first == 0 && handler.downstream.empty() && handler.takes_down == FailureScope::call &&
               !handler.settles_twice && spec.batch.size == 1 && spec.deduplicate == Deduplication::none &&
               !(spec.settles_multiple && spec.shares_channel),
           "the calls of consumer '" + spec.name + "' are not independent of each other");
    const double failure = handler.failure_rate;
    const double attempts = handler.retry ? handler.retry->max_attempts : 1;
    const double all_fail = std::pow(failure, attempts);
    states_[index].calls = failure == 1 ? attempts : (1 - all_fail) / (1 - failure);
    conclude(index, spec, behaviour.success, true, 1 - all_fail);
    conclude(index, spec, behaviour.after_failure(queue, content), false, all_fail);
  }

  /// A state from which no ending can be reached gets the ending `looping`.
  void absorb_loops() {
    std::vector<bool> can_end(states_.size());
    std::transform(states_.begin(), states_.end(), can_end.begin(),
                   [](const State& state) { return !state.endings.empty(); });
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (auto step = transitions_.rbegin(); step != transitions_.rend(); ++step) {
        if (can_end[step->to] && !can_end[step->from]) {
          can_end[step->from] = has_grown = true;
        }
      }
    }
    std::erase_if(transitions_, [&](const Transition& step) { return !can_end[step.from]; });
    for (std::size_t index = 0; index < states_.size(); ++index) {
      if (!can_end[index]) {
        end(index, "looping", 1);
      }
    }
  }

  Deployment& deployment_;
  std::uint32_t kind_;
  /// The queue of each consumer that gives such a message up, and after how many rejections it does.
  std::vector<std::pair<const core::Queue*, std::int64_t>> patiences_;
  std::vector<State> states_;
  std::vector<Transition> transitions_;
  std::set<const core::Queue*> queues_;
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::vector<std::string>, std::vector<std::int64_t>>, std::size_t>
      known_;
};

}  // namespace

PathEstimate estimate_path(Deployment& deployment, std::uint32_t kind, const core::Queue& queue,
                           const core::Content& content) {
  return PathChain(deployment, kind).solve(queue, content);
}

}  // namespace brokersim::theory
