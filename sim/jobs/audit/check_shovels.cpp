#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/listed_rules.hpp"
#include "sim/jobs/audit/mending.hpp"

namespace brokersim::audit {
namespace {

constexpr Rule shovel_unconfirmed{
    "shovel-unconfirmed", "What the destination refuses is lost, and so is what is on its way when the shovel stops.",
    "", mending::confirm_shovel};
constexpr Rule shovel_from_exchange{
    "shovel-from-exchange", "Its queue is exclusive, so what waits there or is published while it is down is lost.", "",
    mending::keep_shovel_source};
constexpr Rule shovel_unroutable{"shovel-unroutable",
                                 "The destination confirms what no binding matches, and the shovel acknowledges it.",
                                 "Bind a queue for each key, set an alternate-exchange, or use a dest-queue."};
constexpr Rule shovel_cannot_run{"shovel-cannot-run", "It fails each time that it starts, and moves nothing.",
                                 "Declare what is missing, or correct its name."};
constexpr Rule shovel_stays_down{"shovel-never-reconnects", "After its first failure, messages wait in its source.", "",
                                 mending::reconnect_shovel};

/// Every proof has a source or a destination that stands in for the real one, which may be on another broker.
constexpr const char* stand_in_source = "shovel.source";
constexpr const char* stand_in_destination = "shovel.destination";

class ShovelCheck {
 public:
  ShovelCheck(const IdleBroker& broker, const ShovelSpec& shovel, Findings& findings)
      : broker_(broker), shovel_(shovel), findings_(findings) {}

  void run() {
    if (!shovel_.lacks.empty()) {
      add(shovel_cannot_run, Severity::high, "there is no " + shovel_.lacks, {});
      return;
    }
    if (shovel_.ack_mode != ShovelSpec::AckMode::on_confirm) {
      check_ack_mode();
    }
    if (shovel_.source.exchange) {
      check_source_exchange();
    }
    if (shovel_.reconnect_delay == 0) {
      check_reconnects();
    }
    if (shovel_.is_modelled && !shovel_.destination.queue) {
      check_destination();
    }
  }

 private:
  [[nodiscard]] const Survey& survey_of(const std::string& vhost) const {
    return *std::find_if(broker_.surveys().begin(), broker_.surveys().end(),
                         [&](const Survey& survey) { return survey.vhost().name() == vhost; });
  }

  void add(const Rule& rule, Severity severity, const std::string& message, std::vector<Experiment> experiments) {
    findings_.push_back({&rule, severity, &survey_of(shovel_.vhost), shovel_.name, message, std::move(experiments)});
  }

  /// `ends` has the keys of the shovel's source and destination.
  [[nodiscard]] Experiment with_shovel(Probe message, const std::string& ends) const {
    Experiment plan{.message = std::move(message)};
    plan.shovel = "name: " + yaml::quote(shovel_.name) + ", component: shovel, value: {" + ends +
                  ", ack-mode: " + name_of(shovel_.ack_mode) +
                  ", reconnect-delay: " + std::to_string(shovel_.reconnect_delay / second) + "}";
    return plan;
  }

  [[nodiscard]] Experiment between_stand_ins() const {
    Experiment plan = with_shovel(
        {"", stand_in_source}, std::string("src-queue: ") + stand_in_source + ", dest-queue: " + stand_in_destination);
    plan.new_queues = {stand_in_source, stand_in_destination};
    return plan.tell("Two plain queues stand in for its ends.");
  }

  void check_ack_mode() {
    Experiment plan = between_stand_ins();
    plan.count = 20'000;
    plan.faults.emplace_back("{kind: broker_kill, at: 200ms}");
    plan.publisher += ", retry: {max_attempts: 100}";
    plan.tell("The broker is killed while messages flow.").expect({"lost"}, "{min: 1}");
    add(shovel_unconfirmed, Severity::high, "has the ack-mode " + name_of(shovel_.ack_mode), {plan});
  }

  void check_source_exchange() {
    Experiment plan = with_shovel({stand_in_source, ""}, std::string("src-exchange: ") + stand_in_source +
                                                             ", dest-queue: " + stand_in_destination);
    plan.new_exchanges = {stand_in_source};
    plan.new_queues = {stand_in_destination};
    plan.publisher += ", rate: 1/s";
    plan.faults.push_back(outage());
    plan.tell("An exchange and a queue stand in for its ends. It loses its connection for a while.")
        .expect_loss("route_removed");
    add(shovel_from_exchange, Severity::high, "reads from the exchange '" + shovel_.source.exchange.value_or("") + "'",
        {plan});
  }

  void check_reconnects() {
    Experiment plan = between_stand_ins();
    plan.publisher += ", rate: 1/s";
    plan.faults.push_back(outage());
    plan.tell("It loses its connection for a while.").expect({"queues", stand_in_source, "pending"}, "{min: 1}");
    add(shovel_stays_down, Severity::medium, "does not reconnect", {plan});
  }

  [[nodiscard]] std::string outage() const {
    return "{kind: connection_reset, target: " + yaml::quote("shovel/" + shovel_.name) + ", at: 2500ms, for: 3s}";
  }

  /// The messages that the shovel is known to publish, or may.
  [[nodiscard]] std::vector<Probe> copies() const {
    const Survey& source = survey_of(shovel_.source.vhost);
    std::vector<Probe> copies;
    for (const Arrival* arrival : source.arrivals_at(*source.vhost().find_queue(shovel_.source_queue()))) {
      Probe& copy = copies.emplace_back(arrival->probe);
      std::tie(copy.exchange, copy.key) = shovel_.address_for(copy.exchange, copy.key);
      copy.is_guess = copy.is_guess && !shovel_.destination.routing_key;
    }
    return copies;
  }

  void check_destination() {
    const Survey& survey = survey_of(shovel_.destination.vhost);
    for (const Probe& copy : copies()) {
      const core::Exchange* exchange = survey.vhost().find_exchange(copy.exchange);
      if (exchange == nullptr || exchange->declaration().internal) {
        add(shovel_cannot_run, Severity::high,
            "it publishes to the exchange '" + copy.exchange + "', which " +
                (exchange == nullptr ? "does not exist" : "is internal"),
            exchange == nullptr ? to_missing_exchange() : std::vector<Experiment>{});
        continue;
      }
      const bool reads_headers = exchange->matching() == core::Matching::headers;
      if (survey.route(copy).empty()) {
        const bool is_certain = survey.leads_nowhere(*exchange) || (!copy.is_guess && !reads_headers);
        add_unroutable(survey, copy, is_certain ? Severity::high : Severity::medium);
      } else if (const auto stray = copy.is_guess || reads_headers ? stray_probe_for(*exchange) : std::nullopt;
                 stray && survey.route(*stray).empty()) {
        add_unroutable(survey, *stray, Severity::medium);
      }
    }
  }

  [[nodiscard]] std::vector<Experiment> to_missing_exchange() const {
    Experiment plan = with_shovel({"", stand_in_source}, std::string("src-queue: ") + stand_in_source +
                                                             ", dest-exchange: " + stand_in_destination);
    plan.new_queues = {stand_in_source};
    plan.new_exchanges = {stand_in_destination};
    plan.faults.push_back(std::string("{kind: exchange_deleted, target: ") + stand_in_destination + ", at: 0s}");
    plan.publisher += ", start: 1s";
    plan.duration = minute;
    const bool keeps = shovel_.ack_mode == ShovelSpec::AckMode::on_confirm;
    plan.tell("A queue and an exchange that is deleted stand in for its ends.")
        .expect(
            keeps ? std::vector<std::string>{"queues", stand_in_source, "pending"} : std::vector<std::string>{"lost"},
            "{min: 1}");
    return {plan};
  }

  void add_unroutable(const Survey& survey, const Probe& copy, Severity severity) {
    Experiment plan =
        with_shovel({"", stand_in_source, copy.headers}, std::string("src-queue: ") + stand_in_source +
                                                             ", dest-exchange: " + yaml::quote(copy.exchange) +
                                                             ", dest-exchange-key: " + yaml::quote(copy.key));
    plan.survey = &survey;
    plan.other_routes = {copy};
    plan.new_queues = {stand_in_source};
    plan.tell("A plain queue stands in for its source.").expect_loss("republish_unroutable");
    const std::string exchange = copy.exchange.empty() ? "the default exchange" : "exchange '" + copy.exchange + "'";
    add(shovel_unroutable, severity,
        exchange + (severity == Severity::high ? " routes the key '" + copy.key + "' to no queue"
                                               : " routes only some of what it may publish"),
        {plan});
  }

  const IdleBroker& broker_;
  const ShovelSpec& shovel_;
  Findings& findings_;
};

}  // namespace

ListedRules shovel_rules() {
  return {{&shovel_unconfirmed, "high",
           "A [shovel](shovels.md) with `on-publish` or `no-ack`, also one to or from another broker."},
          {&shovel_from_exchange, "high",
           "A shovel with a `src-exchange`, whose queue is deleted whenever the shovel stops."},
          {&shovel_unroutable, "high; medium if it depends on the publisher's key or headers",
           "A shovel whose destination in this broker routes a message to no queue."},
          {&shovel_cannot_run, "high",
           "A shovel that needs a missing exchange or predeclared queue, or that publishes to an internal exchange."},
          {&shovel_stays_down, "medium", "A shovel with a `reconnect-delay` of 0."}};
}

void check_shovels(const IdleBroker& broker, Findings& findings) {
  if (broker.surveys().empty()) {
    return;
  }
  for (const ShovelSpec& shovel : broker.surveys().front().topology().shovels) {
    ShovelCheck(broker, shovel, findings).run();
  }
}

}  // namespace brokersim::audit
