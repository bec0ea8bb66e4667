#include "sim/world/ledger/accounts.hpp"

#include "sim/scenario/topology.hpp"

namespace brokersim {

void Accounts::open(const core::Broker& broker) {
  std::map<std::uint32_t, const core::Queue*> queues;
  broker.for_each_queue([&](const core::Queue& queue) { queues[queue.id()] = &queue; });
  for (const auto& [id, queue] : queues) {
    of(*queue);
  }
}

Account Accounts::of_unknown(const core::Queue& queue) {
  const auto [place, is_new] = by_name_.try_emplace({queue.vhost().name(), queue.name()});
  if (is_new) {
    place->second = ledger_.open_account(qualified_name(queue.vhost().name(), queue.name()));
    firsts_.push_back(&queue);
  }
  by_id_.resize(std::max<std::size_t>(by_id_.size(), queue.id() + 1), unrouted);
  return by_id_[queue.id()] = place->second;
}

}  // namespace brokersim
