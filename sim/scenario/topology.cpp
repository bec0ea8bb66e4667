#include "sim/scenario/topology.hpp"

#include <set>

namespace brokersim {

std::string qualified_name(const std::string& vhost, const std::string& name) {
  return vhost == "/" ? name : vhost + "/" + name;
}

std::vector<std::string> Topology::exchange_names(const std::string& vhost) const {
  std::vector<std::string> names;
  for (const Exchange& exchange : exchanges) {
    if (exchange.vhost == vhost) {
      names.push_back(exchange.declaration.exchange);
    }
  }
  names.insert(names.end(), {"amq.direct", "amq.fanout", "amq.topic", "amq.headers", "amq.match", "amq.rabbitmq.trace",
                             "amq.rabbitmq.log"});
  return names;
}

std::vector<std::string> Topology::queue_names(const std::string& vhost) const {
  std::vector<std::string> names;
  for (const Queue& queue : queues) {
    if (queue.vhost == vhost) {
      names.push_back(queue.declaration.queue);
    }
  }
  return names;
}

std::vector<std::string> Topology::vhost_names() const {
  std::set<std::string> names{default_vhost};
  for (const Exchange& exchange : exchanges) {
    names.insert(exchange.vhost);
  }
  for (const Queue& queue : queues) {
    names.insert(queue.vhost);
  }
  return {names.begin(), names.end()};
}

}  // namespace brokersim
