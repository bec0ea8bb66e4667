// The half of the bookkeeper that follows a message through the exchanges. Every hop has the same rules.
#include "sim/scenario/federation.hpp"
#include "sim/world/ledger/bookkeeper.hpp"

namespace brokersim {

Paths::Spread Bookkeeper::retrace(Passage& passage, const core::Content& content, const core::Route& route,
                                  const core::VirtualHost& vhost, const core::Queue* from) {
  const core::Queue* store = from != nullptr && vhost.is_delay_store(*from) ? from : nullptr;
  const auto accounts_of = [&](const core::Route& of) {
    std::vector<Account> accounts;
    for (const core::Queue* queue : of.queues) {
      if (from == store || !content.would_cycle_into(queue->name())) {
        accounts.push_back(&of == &route ? accounts_.of(*queue) : accounts_.of_namesake(*queue));
      }
    }
    std::sort(accounts.begin(), accounts.end());
    return accounts;
  };
  Paths::Spread spread{route.exchanges, accounts_of(route)};
  passage = {.topology_version = route.topology_version};
  if (!intact_.has(route, vhost)) {
    const core::Route intended = intact_.route_of(content, vhost, store);
    passage.is_caught = route.caught_by_alternate && !intended.caught_by_alternate;
    for (const Account account : accounts_of(intended)) {
      // An unused queue expires without any fault. It is missed only if the scenario has a consumer for it, or if no
      // other queue gets the message.
      const core::Queue::Statistics& first = accounts_.first_of(account).statistics();
      const bool expired_unused = first.expired && !first.had_consumers;
      if (!std::binary_search(spread.accounts.begin(), spread.accounts.end(), account) &&
          (!expired_unused || consumed_.contains(account) || spread.accounts.empty())) {
        passage.missed.emplace_back(account, expired_unused ? Cause::queue_deleted : Cause::route_removed);
      }
    }
  }
  passage.may_be_federated =
      route.queues.empty() && passage.missed.empty() &&
      std::any_of(route.exchanges.begin(), route.exchanges.end(), [&](const std::string& exchange) {
        return federates(vhost.policies().definition_for({exchange, std::nullopt}));
      });
  for (const auto& [account, cause] : passage.missed) {
    if (!passage.is_caught) {
      spread.accounts.insert(std::lower_bound(spread.accounts.begin(), spread.accounts.end(), account), account);
    }
  }
  return spread;
}

void Bookkeeper::published(const core::Message& message, const core::Route& route) {
  const Ticket ticket = message.ticket;
  for (const core::Queue* queue : route.queues) {
    ledger_.route(ticket, {accounts_.of(*queue)});
  }
  Plan& plan = plans_[ledger_[ticket].kind];
  if (route.topology_version != plan.passage.topology_version) [[unlikely]] {
    retrace_publish(plan, message, route);
  }
  if (!plan.passage.missed.empty() || route.caught_by_alternate) [[unlikely]] {
    owe_missed_routes(ticket, plan, route);
  }
  if (!route.queues.empty()) [[likely]] {
    ledger_.release(ticket);
  } else if (plan.passage.may_be_federated) {
    ledger_.leave_model(ticket, {});
    ledger_.release(ticket);
  } else {
    ledger_.drop_attempt(ticket, Cause::unroutable);
  }
}

void Bookkeeper::found_in(const core::Queue& queue, const core::Message& message) {
  const Account account = accounts_.of(queue);
  if (const std::uint32_t kind = ledger_[message.ticket].kind; plans_[kind].passage.topology_version == 0) {
    plans_[kind].passage.topology_version = queue.vhost().topology_version();
    ledger_.paths().start(kind, {{}, {account}});
  }
  count_queued(message, 1);
  ledger_.route(message.ticket, {account});
  ledger_.count_as_confirmed(message.ticket);
}

void Bookkeeper::retrace_publish(Plan& plan, const core::Message& message, const core::Route& route) {
  ledger_.paths().start(ledger_[message.ticket].kind,
                        retrace(plan.passage, *message.content, route, *plan.vhost, nullptr));
}

void Bookkeeper::owe_missed_routes(Ticket ticket, const Plan& plan, const core::Route& route) {
  for (const auto& [account, cause] : plan.passage.missed) {
    ledger_.owe(ticket, {account}, cause);
    if (plan.passage.is_caught) {
      ledger_.excuse(ticket, {account});
    }
  }
  for (const Promise& promise : plan.promises) {
    if (route.caught_by_alternate && !promise.is_indirect) {
      ledger_.excuse(ticket, {promise.account});
    }
  }
}

bool Bookkeeper::take_hop(const core::Message& letter, const core::Route& route, const core::Queue* from) {
  Paths& paths = ledger_.paths();
  const core::Content& content = *letter.content;
  const Leg source = paths.source_of(content);
  passages_.resize(std::max<std::size_t>(passages_.size(), content.label() + 1));
  Passage& passage = passages_[content.label()];
  const core::VirtualHost* shovelled_to =
      content.label() < shovelled_to_.size() ? shovelled_to_[content.label()] : nullptr;
  if (passage.topology_version != route.topology_version || passage.source != source) {
    const core::VirtualHost& vhost =
        shovelled_to != nullptr ? *shovelled_to : accounts_.first_of(source.account).vhost();
    Paths::Spread spread = retrace(passage, content, route, vhost, from);
    passage.source = source;
    passage.hop = spread.accounts.empty() ? std::nullopt : std::optional(paths.hop_of(content, std::move(spread)));
  }
  if (passage.may_be_federated) {
    ledger_.leave_model(letter.ticket, source);
  }
  if (!passage.hop) {
    return passage.may_be_federated;
  }
  ledger_.take(letter.ticket, *passage.hop);
  if (shovelled_to != nullptr) {
    for (const Leg target : paths[*passage.hop].targets) {
      ledger_.move_in(letter.ticket, target);
    }
  }
  for (const auto& [account, cause] : passage.missed) {
    if (passage.is_caught) {
      break;
    }
    // In a loop, a copy that misses a queue it has been in before may be the last copy, so it counts as dropped.
    if (const Leg leg = ledger_.leg_of(letter, account); ledger_.debt(letter.ticket, leg).was_reached) {
      ledger_.drop(letter.ticket, leg, cause);
    } else {
      ledger_.owe(letter.ticket, leg, cause);
    }
  }
  return true;
}

void Bookkeeper::rerouted(const core::Observation& observation, Leg source) {
  const core::Message letter{observation.letter, observation.message.size, observation.message.ticket};
  ledger_.paths().label(*letter.content, ledger_[letter.ticket].kind, source, Paths::Reason::detour);
  has_gone_on_ = take_hop(letter, *observation.route, observation.queue);
}

void Bookkeeper::published_onward(const core::Message& message, const core::Route& route) {
  if (!take_hop(message, route, nullptr)) {
    drop_attempt(message, Cause::unroutable);
    return;
  }
  ledger_.hand_on(message.ticket, ledger_.paths().source_of(*message.content));
  for (const core::Queue* queue : route.queues) {
    ledger_.forward(message.ticket, ledger_.leg_of(message, accounts_.of(*queue)), false, Repeat::republished);
  }
  ledger_.release(message.ticket);
}

}  // namespace brokersim
