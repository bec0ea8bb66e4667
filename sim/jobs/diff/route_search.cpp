#include "sim/jobs/diff/route_search.hpp"

#include <algorithm>
#include <deque>

namespace brokersim::diff {

core::Route route_of(const Survey& survey, const Probe& probe) {
  const core::VirtualHost& vhost = survey.vhost();
  return vhost.find_route(vhost.find_exchange(probe.exchange),
                          core::Content(probe.exchange, probe.key, properties_of(probe)));
}

class RouteSearch::Walk {
 public:
  Walk(RouteSearch& search, const Passage& passage, const std::string& origin, const MessageKind& kind,
       const std::function<bool(const Loss&)>& on_loss)
      : search_(search),
        vhost_(search.surveys_.before->vhost()),
        passage_(passage),
        origin_(origin),
        kind_(kind),
        on_loss_(on_loss) {}

  void run() {
    const core::Exchange* first = vhost_.find_exchange(passage_.exchange);
    const Step start{first, passage_.key ? kind_.with_key(*passage_.key) : kind_,
                     passage_.is_altered ? first : nullptr};
    if (passage_.exchange.empty()) {
      return follow_by_name(start);
    }
    go_to(start);
    for (; !open_.empty() && goes_on_; open_.pop_front()) {
      follow(open_.front());
    }
  }

 private:
  struct Step {
    const core::Exchange* exchange;
    MessageKind kind;
    /// Null while the way is the same as before.
    const core::Exchange* blamed;
    /// The number of keys to try, since the messages have passed a consistent hash.
    std::size_t shares = 0;
  };

  struct Outcome {
    Both<std::set<std::string>> queues;
    /// An alternate exchange caught it before, and now a binding is meant for it.
    bool has_found_a_home = false;
  };

  void go_to(Step step) {
    if (step.exchange != nullptr && seen_.emplace(step.exchange, step.kind, step.blamed != nullptr).second) {
      open_.push_back(std::move(step));
    }
  }

  void follow(const Step& step) {
    constexpr std::size_t few = 16;
    const core::Exchange& exchange = *step.exchange;
    const Delta& delta = search_.delta_of(exchange);
    const auto blamed_if = [&](bool is_changed) {
      return step.blamed == nullptr && (is_changed || delta.is_replaced) ? &exchange : step.blamed;
    };
    const bool is_hash = exchange.matching() == core::Matching::consistent_hash;
    const std::size_t shares = is_hash ? std::max(step.shares, 32 * exchange.bindings().size()) : step.shares;
    const bool needs_all = blamed_if(false) != nullptr || delta.suspects.size() > few;
    for (const core::Binding* binding : needs_all ? step.kind.candidates_in(exchange) : delta.suspects) {
      const core::Exchange* blamed = blamed_if(delta.removed.contains(binding));
      if (blamed == nullptr && !binding->to_exchange) {
        continue;
      }
      for (MessageKind& kind : step.kind.narrowed_by(exchange, *binding)) {
        if (binding->to_exchange) {
          go_to({vhost_.find_exchange(binding->destination), std::move(kind), blamed, shares});
        } else if (goes_on_) {
          arrive({&exchange, std::move(kind), blamed, shares}, *binding);
        }
      }
    }
    if (const std::optional<std::string>& name = exchange.alternate()) {
      const core::Exchange* alternate = vhost_.find_exchange(*name);
      go_to({alternate, step.kind, blamed_if(delta.has_other_alternate), shares});
      for (const core::Binding* binding : delta.added) {
        for (MessageKind& kind : step.kind.narrowed_by(*delta.successor, *binding)) {
          go_to({alternate, std::move(kind), blamed_if(true), shares});
        }
      }
    }
  }

  void follow_by_name(const Step& step) {
    for (const Probe& probe : examples_of(step, search_.word_)) {
      for (const std::string& name : outcome_of(probe).queues.before) {
        if (goes_on_ && !outcome_of(probe).queues.after.contains(name)) {
          goes_on_ = on_loss_({vhost_.find_queue(name), probe, step.exchange});
          return;
        }
      }
    }
  }

  void arrive(const Step& step, const core::Binding& binding) {
    const core::Queue* queue = vhost_.find_queue(binding.destination);
    if (step.shares > 0) {
      return arrive_by_hash(step, *queue);
    }
    // Of an exchange that is not modelled, only the way to it is known.
    const bool is_opaque = step.exchange->matching() == core::Matching::unmodelled;
    const bool is_cut = is_opaque && search_.delta_of(*step.exchange).removed.contains(&binding);
    const std::string& name = is_opaque ? step.exchange->store()->name() : queue->name();
    for (const Probe& probe : examples_of(step, search_.word_)) {
      const Outcome& outcome = outcome_of(probe);
      if (outcome.queues.before.contains(name) && (is_cut || !outcome.queues.after.contains(name)) &&
          !outcome.has_found_a_home) {
        goes_on_ = on_loss_({queue, probe, step.blamed});
        return;
      }
    }
  }

  /// Keys move between the queues of a consistent hash, so a queue has lost its route only if it gets none.
  void arrive_by_hash(const Step& step, const core::Queue& queue) {
    const auto header = core::find_as<std::string>(step.exchange->declaration().arguments, "hash-header");
    std::optional<Probe> lost;
    for (std::size_t index = 0; index < step.shares; ++index) {
      const std::string word = search_.word_ + std::to_string(index);
      Probe probe = examples_of(step, word).front();
      if (header) {
        probe.headers[*header] = {word};
      }
      const Outcome& outcome = outcome_of(probe);
      if (outcome.queues.after.contains(queue.name())) {
        return;
      }
      lost = !lost && outcome.queues.before.contains(queue.name()) ? probe : lost;
    }
    if (lost) {
      goes_on_ = on_loss_({&queue, *lost, step.blamed, true});
    }
  }

  /// The messages as they were before the passage gave them its key.
  [[nodiscard]] std::vector<Probe> examples_of(const Step& step, const std::string& word) const {
    return (passage_.key ? kind_.with_headers_of(step.kind) : step.kind).examples(origin_, word, search_.longest_);
  }

  const Outcome& outcome_of(const Probe& probe) {
    const auto [place, is_new] = outcomes_.try_emplace({probe.key, probe.headers});
    Outcome& outcome = place->second;
    if (is_new) {
      const core::Route before = passage_.route.before(probe);
      const core::Route after = passage_.route.after(probe);
      for (const core::Queue* queue : before.queues) {
        outcome.queues.before.insert(queue->name());
      }
      for (const core::Queue* queue : after.queues) {
        outcome.queues.after.insert(queue->name());
      }
      outcome.has_found_a_home = before.caught_by_alternate && !after.caught_by_alternate &&
                                 !std::ranges::includes(outcome.queues.before, outcome.queues.after);
    }
    return outcome;
  }

  RouteSearch& search_;
  const core::VirtualHost& vhost_;
  const Passage& passage_;
  const std::string& origin_;
  const MessageKind& kind_;
  const std::function<bool(const Loss&)>& on_loss_;
  bool goes_on_ = true;
  std::deque<Step> open_;
  std::set<std::tuple<const core::Exchange*, MessageKind, bool>> seen_;
  std::map<std::pair<std::string, core::Table>, Outcome> outcomes_;
};

RouteSearch::RouteSearch(Both<const Survey*> surveys) : surveys_(surveys) {
  constexpr std::size_t most_words = 16;
  std::set<std::string_view> words;
  for (const Survey* survey : {surveys.before, surveys.after}) {
    for (const auto& [name, exchange] : survey->vhost().exchanges()) {
      for (const core::Binding& binding : exchange.bindings()) {
        const auto own = core::topic_words(binding.key);
        words.insert(own.begin(), own.end());
        longest_ = std::clamp(own.size() + 1, longest_, most_words);
      }
    }
  }
  while (words.contains(word_)) {
    word_ += "-key";
  }
}

void RouteSearch::find_losses(const Passage& passage, const std::string& origin, const MessageKind& kind,
                              const std::function<bool(const Loss&)>& on_loss) {
  Walk(*this, passage, origin, kind, on_loss).run();
}

const RouteSearch::Delta& RouteSearch::delta_of(const core::Exchange& exchange) {
  const auto [place, is_new] = deltas_.try_emplace(&exchange);
  Delta& delta = place->second;
  if (!is_new) {
    return delta;
  }
  const core::Exchange* successor = delta.successor = surveys_.after->vhost().find_exchange(exchange.name());
  delta.is_replaced = successor == nullptr || successor->matching() != exchange.matching();
  delta.has_other_alternate = successor == nullptr || successor->alternate() != exchange.alternate();
  for (const core::Binding& binding : exchange.bindings()) {
    if (successor == nullptr || !successor->bindings().contains(binding)) {
      delta.removed.insert(&binding);
    }
    if (binding.to_exchange || delta.removed.contains(&binding)) {
      delta.suspects.push_back(&binding);
    }
  }
  if (successor != nullptr) {
    for (const core::Binding& binding : successor->bindings()) {
      // Only an exchange can take a message from the alternate exchange and then lead nowhere.
      if (binding.to_exchange && !exchange.bindings().contains(binding)) {
        delta.added.push_back(&binding);
      }
    }
  }
  return delta;
}

const Arrivals& RouteSearch::arrivals_at(const core::Queue& queue) {
  if (arrivals_.empty()) {
    find_arrivals();
  }
  return arrivals_[&queue];
}

void RouteSearch::find_arrivals() {
  struct Sent {
    const core::Exchange* exchange;
    MessageKind kind;
    std::string origin;
  };
  const Survey& survey = *surveys_.before;
  const core::VirtualHost& vhost = survey.vhost();
  std::deque<Sent> open;
  std::set<std::pair<const core::Exchange*, MessageKind>> seen;
  std::map<std::pair<const core::Exchange*, core::Table>, std::size_t> keys_with_headers;
  const auto send = [&](const std::string& name, const MessageKind& kind, const std::string& origin) {
    // Else every key would be tried with the headers of every binding.
    constexpr std::size_t most_keys = 8;
    const core::Exchange* exchange = vhost.find_exchange(name);
    if (exchange != nullptr && seen.emplace(exchange, kind).second &&
        (exchange->matching() != core::Matching::headers ||
         ++keys_with_headers[{exchange, kind.headers()}] <= most_keys)) {
      open.push_back({exchange, kind, origin});
    }
  };
  const auto arrive = [&](const core::Queue& queue, const MessageKind& kind, const std::string& origin) {
    const std::optional<core::DeadLetterAddress>& address = queue.settings().dead_letters;
    if (arrivals_[&queue].emplace(kind, origin).second && address) {
      send(address->exchange, address->routing_key ? kind.with_key(*address->routing_key) : kind, address->exchange);
    }
  };
  for (const core::Exchange* exchange : survey.exchanges()) {
    if (!exchange->declaration().internal) {
      send(exchange->name(), {}, exchange->name());
    }
  }
  // A queue without bindings is fed by name.
  for (const core::Queue* queue : survey.queues()) {
    if (const audit::Arrival& first = *survey.arrivals_at(*queue).front(); first.probe.exchange.empty()) {
      arrive(*queue, MessageKind().with_key(queue->name()), "");
    }
  }
  for (; !open.empty(); open.pop_front()) {
    const auto& [exchange, kind, origin] = open.front();
    if (exchange->name().empty()) {
      for (const core::Queue* queue : route_of(survey, kind.examples("", word_, 0).front()).queues) {
        arrive(*queue, kind, origin);
      }
    }
    for (const core::Binding* binding : kind.candidates_in(*exchange)) {
      for (const MessageKind& narrower : kind.narrowed_by(*exchange, *binding)) {
        binding->to_exchange ? send(binding->destination, narrower, origin)
                             : arrive(*vhost.find_queue(binding->destination), narrower, origin);
      }
    }
    if (exchange->alternate()) {
      send(*exchange->alternate(), kind, origin);
    }
  }
  // Any queue can be fed by name, which is the only way left to one whose exchanges nothing leads to.
  for (const core::Queue* queue : survey.queues()) {
    if (arrivals_[queue].empty()) {
      arrivals_[queue].emplace(MessageKind().with_key(queue->name()), "");
    }
  }
}

}  // namespace brokersim::diff
