#include "sim/jobs/hunt/options.hpp"

#include <algorithm>

#include "sim/jobs/parallel/parallel.hpp"

namespace brokersim::hunt {

Options read_options(const DocumentNode& map) {
  using namespace formats;
  constexpr std::int64_t most_faults = 20;
  Options options;
  const auto read_kinds = [&](const DocumentNode& list) {
    if (list.items.empty()) {
      throw list.error("kinds: the list is empty");
    }
    for (DocumentNode item : list.items) {
      item.key = list.key;
      options.kinds.push_back(static_cast<FaultKind>(read_choice(item, fault_names())));
    }
  };
  read_keys(map, {{"kinds", "list", unset, "", read_kinds},
                  key("budget", options.budget, integer(1, largest_int), unset),
                  key("time_limit", options.time_limit, duration(), unset),
                  key("max_faults", options.max_faults, integer(1, most_faults), unset),
                  key("max_downtime", options.max_downtime, duration(), unset),
                  key("jobs", options.jobs, integer(1, most_jobs), unset)});
  std::sort(options.kinds.begin(), options.kinds.end());
  options.kinds.erase(std::unique(options.kinds.begin(), options.kinds.end()), options.kinds.end());
  options.max_downtime = std::min(options.max_downtime, 30 * day);
  return options;
}

}  // namespace brokersim::hunt
