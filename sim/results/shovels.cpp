#include "sim/results/shovels.hpp"

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"

namespace brokersim {

void note_shovel(const Consumer& consumer, std::vector<std::string>& notes) {
  const Shovel& shovel = *consumer.shovel();
  const std::string name = qualified_name(shovel.spec().vhost, shovel.spec().name);
  if (shovel.failures() > 0) {
    notes.push_back(fmt::format(
        "Shovel '{}' failed {}{}: {}.", name, shovel.failures() == 1 ? "once" : grouped(shovel.failures()) + " times",
        shovel.spec().reconnect_delay == 0 ? ", and did not start again" : "", shovel.last_failure()));
  }
  if (shovel.deleted_at() != never && !shovel.spec().step) {
    notes.push_back(fmt::format("Shovel '{}' deleted itself at {:g} s, when it had moved {}.", name,
                                to_seconds(shovel.deleted_at()), grouped(consumer.statistics().processed)));
  }
}

}  // namespace brokersim
