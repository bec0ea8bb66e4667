#pragma once

#include "sim/cli/measure/connection.hpp"

namespace brokersim::measure {

/// Queues with unique names, which the destructor deletes.
class TemporaryQueues : Pinned {
 public:
  TemporaryQueues(const Endpoint& endpoint, int count, bool is_quorum);
  ~TemporaryQueues() { remove(); }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  void remove() noexcept;

  const Endpoint& endpoint_;
  std::vector<std::string> names_;
};

}  // namespace brokersim::measure
