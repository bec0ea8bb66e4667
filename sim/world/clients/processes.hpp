#pragma once

#include <deque>
#include <map>

#include "sim/world/clients/process.hpp"

namespace brokersim {

/// Gives each instance of each client its process. Clients that name the same connection get the same ones.
class Processes {
 public:
  explicit Processes(Cluster& cluster) : cluster_(cluster) {}

  [[nodiscard]] const std::deque<Process>& all() const { return all_; }

  const std::vector<Process*>& of(const ClientSpec& spec) {
    const bool is_shared = !spec.connection.empty();
    std::vector<Process*>& group = groups_[{is_shared, is_shared ? spec.connection : spec.name}];
    while (group.size() < spec.instances) {
      group.push_back(&all_.emplace_back(cluster_, spec, static_cast<std::uint32_t>(group.size())));
    }
    return group;
  }

 private:
  Cluster& cluster_;
  std::deque<Process> all_;
  std::map<std::pair<bool, std::string>, std::vector<Process*>> groups_;
};

}  // namespace brokersim
