#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/jobs/audit/survey.hpp"

namespace brokersim::audit {

/// The plan of a scenario that should show a finding. Clients and faults are in YAML's flow style.
struct Experiment {
  Probe message;
  /// If set, the other queues that would get the published message are left out.
  const core::Queue* queue = nullptr;
  std::uint64_t count = 10;
  std::uint64_t size = 100;
  std::string publisher = "confirm: {strategy: async}";
  std::vector<std::string> consumers{};
  std::vector<std::string> faults{};
  std::vector<std::string> changes{};
  Time duration = 10 * minute;
  Time fsync = 0;
  /// Further keys of `broker`, each after a comma.
  std::string broker{};
  std::vector<std::string> expectations{};
  /// What happens, in sentences for the description.
  std::string story{};

  /// The routes and policies to include besides those that the message meets.
  std::vector<Probe> other_routes{};
  std::vector<const core::Policy*> other_policies{};
  /// These are declared without bindings, because the topology lacks them.
  std::vector<std::string> new_queues{};
  std::vector<std::string> new_exchanges{};
  /// The arguments to change, by queue name. The story must mention each change.
  std::map<std::string, core::Table> changed_arguments{};
  /// This policy is made to win ties of priority.
  const core::Policy* favoured_policy = nullptr;

  /// A shovel to include, in YAML's flow style.
  std::string shovel{};
  /// The survey of the vhost that has the message's route, if it is not that of the finding.
  const Survey* survey = nullptr;

  Experiment& tell(const std::string& sentence);
  Experiment& expect(const std::vector<std::string>& path, const std::string& value);
  Experiment& expect_loss(const std::string& cause);

  /// These add a consumer, and return its name.
  std::string consume(const core::Queue& source, const std::string& settings);
  std::string fail_every_call(const core::Queue& source, const std::string& on_failure);

  /// These make messages die in the given queue, or fill it.
  Experiment& reject_in(const core::Queue& source);
  Experiment& expire_in(const core::Queue& source);
  Experiment& requeue_in(const core::Queue& source);
  Experiment& overfill(const core::Queue& target);
};

/// These publish to the queue by its name, or along the route that the arrival took.
Experiment publish_to(const core::Queue& queue);
Experiment publish_as(const Arrival& arrival);

/// Plans runs that show that a setting which someone meant the queue to have has no effect. `intended` has policy keys.
std::vector<Experiment> show_missing(const Survey& survey, const core::Queue& queue, const core::Table& intended);
std::vector<Experiment> show_missing(const core::Exchange& exchange, const core::Table& intended);

}  // namespace brokersim::audit
