#include "sim/cli/measure/temporary_queues.hpp"

#include <fmt/format.h>

#include <iostream>
#include <random>

#include "sim/formats/output/text.hpp"

namespace brokersim::measure {

TemporaryQueues::TemporaryQueues(const Endpoint& endpoint, int count, bool is_quorum) : endpoint_(endpoint) {
  Connection connection(endpoint);
  std::random_device random;
  try {
    for (int index = 0; index < count; ++index) {
      names_.push_back(fmt::format("brokersim.measure.{:08x}{:08x}", random(), random()));
      connection.declare_queue(names_.back(), is_quorum);
    }
  } catch (...) {
    remove();
    throw;
  }
}

// Deleting needs a new connection: an alarm blocks those that have published, and an error may have closed the others.
void TemporaryQueues::remove() noexcept {
  try {
    Connection connection(endpoint_);
    for (const std::string& name : names_) {
      connection.delete_queue(name);
    }
  } catch (const std::exception& error) {
    std::cerr << "brokersim: any queue brokersim.measure.* that is left expires after two minutes; deleting failed: "
              << printable(error.what()) << "\n";
  }
}

}  // namespace brokersim::measure
