#pragma once

#include <variant>
#include <vector>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

/// The exchanges, queues and bindings that a publisher declares, as the scenario's topology has them. Each is one step.
class Declarations {
 public:
  Declarations(Cluster& cluster, const PublisherSpec& spec);

  /// The steps that come before a publish of this class. Each takes a round trip.
  [[nodiscard]] const std::vector<std::size_t>& steps_for(std::size_t message_class) const {
    return steps_by_class_[message_class];
  }
  [[gnu::noinline]] void make(Socket& socket, core::Label channel, std::size_t step) const;
  void make_all(Socket& socket, core::Label channel) const;
  /// What a range of steps asks of queues and of the metadata store.
  [[nodiscard]] std::vector<Errand> errands(std::size_t from = 0, std::size_t to = SIZE_MAX) const;

 private:
  struct Exchange {
    std::string name;
  };
  struct Queue {
    std::string name;
  };
  using Step = std::variant<Exchange, Queue, const core::method::Bind*>;

  Cluster& cluster_;
  core::VirtualHost& vhost_;
  std::vector<Step> steps_;
  std::vector<std::vector<std::size_t>> steps_by_class_;
};

}  // namespace brokersim
