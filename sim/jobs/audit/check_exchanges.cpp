#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/mending.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule unbound{"exchange-unbound", "Whatever is published to it is confirmed and discarded.",
                       "Or bind the queue that should get them.", mending::park_unrouted};
constexpr Rule no_alternate{"unroutable-without-alternate",
                            "A message that no binding matches is confirmed and discarded.",
                            "Or publish with mandatory, and handle returns.", mending::park_unrouted};
constexpr Rule alternate_missing{"alternate-exchange-missing",
                                 "Unmatched messages go to an exchange that does not exist.", "",
                                 mending::park_unrouted};
constexpr Rule alternate_unroutable{"alternate-exchange-unroutable",
                                    "The alternate exchange discards unmatched messages too.", "",
                                    mending::park_unrouted};
constexpr Rule dead_end{"binding-dead-end",
                        "A binding leads to an exchange that routes nowhere, yet counts as a match for its source.",
                        "Bind a queue to the destination exchange, or remove the binding."};
constexpr Rule dangling{"binding-dangling", "A binding names something that is not declared; an import fails on it.",
                        "Declare what is missing, or remove the binding."};
constexpr Rule transient_exchange{"exchange-not-durable",
                                  "A restart takes the exchange with its bindings, also those to durable queues.", "",
                                  mending::keep_exchange};

Experiment lose_unrouted(const Probe& probe) {
  return Experiment{.message = probe}
      .tell("The broker confirms messages that reach no queue.")
      .expect_loss("unroutable");
}

void check_unmatched(const Survey& survey, const core::Exchange& exchange, Findings& findings) {
  const auto stray = stray_probe_for(exchange);
  if (!stray || !survey.route(*stray).empty()) {
    return;
  }
  const auto add = [&](const Rule& rule, Severity severity, const std::string& message) {
    findings.push_back({&rule, severity, &survey, exchange.name(), message, {lose_unrouted(*stray)}});
  };
  // A policy for all exchanges makes the alternate exchange its own alternate, which counts as having none.
  if (const auto& name = exchange.alternate(); name && name != exchange.name()) {
    const core::Exchange* alternate = survey.vhost().find_exchange(*name);
    const std::string start = "has the alternate exchange '" + *name + "', which ";
    if (alternate == nullptr) {
      add(alternate_missing, Severity::high, start + "does not exist");
    } else if (survey.leads_nowhere(*alternate)) {
      add(alternate_unroutable, Severity::high, start + "leads to no queue");
    } else {
      add(alternate_unroutable, Severity::medium, start + "routes only some messages");
    }
  } else if (exchange.bindings().empty()) {
    // If the broker sends messages to this exchange, the queue or exchange that sends them gets the finding.
    if (!survey.is_relay(exchange.name()) && !exchange.declaration().internal) {
      add(unbound, Severity::medium, "has no bindings");
    }
  } else if (!survey.is_alternate(exchange.name()) && !exchange.declaration().internal) {
    add(no_alternate, Severity::low, "has no catch-all binding and no alternate exchange");
  }
}

void check_dead_ends(const Survey& survey, const core::Exchange& exchange, Findings& findings) {
  for (const core::Binding& binding : exchange.bindings()) {
    if (!binding.to_exchange) {
      continue;
    }
    const Probe probe = probe_for(exchange, binding);
    const core::Exchange& destination = *survey.vhost().find_exchange(binding.destination);
    const bool is_lost = survey.route(probe).empty();
    const bool is_closed = survey.leads_nowhere(destination);
    if (!is_closed && (!is_lost || probe.is_guess || destination.matching() == core::Matching::headers)) {
      continue;
    }
    Probe passed_on = probe;
    passed_on.exchange = binding.destination;
    const bool skips_alternate = is_lost && exchange.alternate();
    findings.push_back({&dead_end,
                        skips_alternate ? Severity::high : Severity::medium,
                        &survey,
                        exchange.name() + "->" + binding.destination,
                        (is_closed ? "the destination leads to no queue"
                                   : "the destination does not route the key '" + probe.key + "'") +
                            (skips_alternate ? ", and the alternate exchange of the source is not used" : ""),
                        {lose_unrouted(is_lost ? probe : passed_on)}});
  }
}

void check_durability(const Survey& survey, const core::Exchange& exchange, Findings& findings) {
  if (exchange.declaration().durable || survey.broker().limits().has_khepri) {
    return;
  }
  for (const Probe& probe : probes_for(exchange)) {
    if (const Queues reached = survey.route(probe); !reached.empty()) {
      Experiment plan{.message = probe, .queue = reached.front()};
      plan.publisher += ", start: 30s";
      plan.faults.emplace_back("{kind: broker_restart, at: 1s}");
      plan.tell("The broker restarts, and nobody makes the bindings again.").expect({"lost"}, "{min: 1}");
      findings.push_back({&transient_exchange, Severity::medium, &survey, exchange.name(), "is not durable", {plan}});
      return;
    }
  }
}

Finding report_dangling(const Survey& survey, const core::method::Bind& bind) {
  const core::Exchange* source = survey.vhost().find_exchange(bind.source);
  const core::Binding binding{bind.routing_key, bind.destination, bind.to_exchange, bind.arguments};
  const Probe probe = source != nullptr ? probe_for(*source, binding) : Probe{bind.source, bind.routing_key};

  Experiment plan = lose_unrouted(probe);
  if (source != nullptr && !bind.to_exchange && !survey.route(probe).empty()) {
    plan = Experiment{.message = probe, .new_queues = {bind.destination}}.expect_loss("never_routed");
    plan.publisher += ", must_reach: [" + yaml::quote(bind.destination) + "]";
    plan.tell("The queue is declared later, and lacks the binding.");
  } else if (source == nullptr) {
    plan.new_exchanges = {bind.source};
    plan.tell("The exchange is declared later, and lacks the binding.");
  }
  const std::string absent =
      source == nullptr ? "exchange '" + bind.source : (bind.to_exchange ? "exchange '" : "queue '") + bind.destination;
  return {&dangling, Severity::high, &survey, bind.source + "->" + bind.destination, "there is no " + absent + "'",
          {plan}};
}

}  // namespace

ListedRules exchange_rules() {
  return {{&transient_exchange, "medium",
           "An exchange that is not durable, on a broker with [Mnesia](semantics.md#versions)."},
          {&unbound, "medium", "An exchange with no bindings and no alternate exchange."},
          {&no_alternate, "low", "An exchange with no catch-all binding and no alternate exchange."},
          {&alternate_missing, "high", "An alternate exchange that is needed and not declared."},
          {&alternate_unroutable, "high; medium if it routes some messages",
           "An alternate exchange that leads to no queue."},
          {&dead_end, "high if it bypasses an alternate exchange, else medium",
           "A binding to an exchange that routes its messages nowhere."},
          {&dangling, "high", "A binding whose source or destination is not declared."}};
}

void check_exchanges(const Survey& survey, Findings& findings) {
  for (const core::Exchange* exchange : survey.exchanges()) {
    if (exchange->matching() != core::Matching::unmodelled) {
      check_unmatched(survey, *exchange, findings);
      check_dead_ends(survey, *exchange, findings);
      check_durability(survey, *exchange, findings);
    }
  }
  for (const Topology::Binding& binding : survey.topology().dangling_bindings) {
    if (binding.vhost == survey.vhost().name()) {
      findings.push_back(report_dangling(survey, binding.declaration));
    }
  }
}

}  // namespace brokersim::audit
