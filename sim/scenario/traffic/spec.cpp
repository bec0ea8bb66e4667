#include "sim/scenario/traffic/spec.hpp"

namespace brokersim {

Keys keys_of(TrafficSpec& traffic) {
  using namespace formats;
  return {key("files", traffic.files, names("name or list"), unset,
              {"Replies of the management API and Prometheus scrapes, in any order, relative to this file.",
               "a placeholder load on every route"}),
          key("scale", traffic.scale, number(1e-6, 1e6), "1", "Multiplies the rate of every imported publisher."),
          key("interval", traffic.interval, positive_duration(), unset,
              {"The time from the first to the last scrape of `/metrics/detailed`, which has no clock.",
               "what the other files tell"})};
}

}  // namespace brokersim
