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
  Time duration = 10 * minute;
  Time fsync = 0;
  std::vector<std::string> expectations{};
  /// What happens, in sentences for the description.
  std::string story{};

  /// Beside what the message meets.
  std::vector<Probe> other_routes{};
  std::vector<const core::Policy*> other_policies{};
  /// Declared without bindings, if the topology lacks them.
  std::vector<std::string> new_queues{};
  std::vector<std::string> new_exchanges{};
  /// By queue. The story must own up to them.
  std::map<std::string, core::Table> changed_arguments{};
  /// It wins its ties.
  const core::Policy* favoured_policy = nullptr;

  Experiment& tell(const std::string& sentence);
  Experiment& expect(const std::vector<std::string>& path, const std::string& value);
  Experiment& expect_loss(const std::string& cause);

  /// Each returns the consumer's name.
  std::string consume(const core::Queue& source, const std::string& settings);
  std::string fail_every_call(const core::Queue& source, const std::string& on_failure);

  /// Each makes messages die in that queue, or fills it.
  Experiment& reject_in(const core::Queue& source);
  Experiment& expire_in(const core::Queue& source);
  Experiment& requeue_in(const core::Queue& source);
  Experiment& overfill(const core::Queue& target);
};

/// Publishes to the queue by its name, or as the arrival came.
Experiment publish_to(const core::Queue& queue);
Experiment publish_as(const Arrival& arrival);

/// Runs in which a setting that someone meant the queue to have is seen to have no effect. `intended` has policy keys.
std::vector<Experiment> show_missing(const Survey& survey, const core::Queue& queue, const core::Table& intended);
std::vector<Experiment> show_missing(const core::Exchange& exchange, const core::Table& intended);

}  // namespace brokersim::audit
