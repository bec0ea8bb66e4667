#include "sim/ledger/accounts.hpp"

#include "sim/scenario/topology.hpp"

namespace brokersim {

void Accounts::open(const core::Broker& broker) {
  std::map<std::uint32_t, const core::Queue*> queues;
  broker.for_each_queue([&](const core::Queue& queue) { queues[queue.id()] = &queue; });
  for (const auto& [id, queue] : queues) {
    by_id_.push_back(static_cast<Account>(names_.size()));
    by_name_[{&queue->vhost(), queue->name()}] = by_id_.back();
    firsts_.push_back(queue);
    names_.push_back(qualified_name(queue->vhost().name(), queue->name()));
  }
}

Account Accounts::of_redeclared(const core::Queue& queue) {
  const auto [place, is_new] = redeclared_.try_emplace(&queue);
  if (is_new) {
    place->second = by_name_.at({&queue.vhost(), queue.name()});
  }
  return place->second;
}

}  // namespace brokersim
