#include "sim/world/changes/change.hpp"

#include <fmt/format.h>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim {

Change::Change(Deployment& deployment, const ChangeSpec& spec)
    : deployment_(deployment), cluster_(deployment.cluster), spec_(spec) {}

std::string Change::path() const { return fmt::format("changes[{}]", &spec_ - cluster_.scenario().changes.data()); }

const core::Queue* Change::live_queue() const {
  using enum ChangeSpec::Kind;
  const bool names_queue = spec_.kind == declare_queue || spec_.kind == delete_queue || spec_.kind == shovel ||
                           ((spec_.kind == bind || spec_.kind == unbind) && !spec_.binding.declaration.to_exchange);
  return names_queue ? cluster_.broker().vhost(spec_.vhost).find_queue(spec_.name) : nullptr;
}

bool Change::are_all_nodes_up() const {
  return std::all_of(cluster_.machines().begin(), cluster_.machines().end(), [&](const Machine& machine) {
    return machine.is_up && machine.stops_at == never &&
           std::max(machine.open_at(), machine.split_until) <= cluster_.engine().now();
  });
}

bool Change::can_proceed() const {
  if (ended_at_ != never || cluster_.engine().now() < rests_until_) {
    return false;
  }
  if (spec_.restarts_nodes()) {
    return are_all_nodes_up();
  }
  const bool is_shovel = spec_.kind == ChangeSpec::Kind::shovel;
  if (status_ == Status::not_begun) {
    return (!spec_.changes_topology() && !is_shovel) || cluster_.node_for_operator(live_queue());
  }
  if (is_shovel) {
    return consumer().shovel()->deleted_at() != never || consumer().shovel()->has_emptied_source();
  }
  return std::none_of(consumer().instances().begin(), consumer().instances().end(),
                      [](const ConsumerInstance& instance) { return instance.shutdown().is_under_way(); });
}

void Change::proceed() {
  const Time now = cluster_.engine().now();
  if (status_ == Status::not_begun) {
    status_ = Status::running;
    began_at_ = now;
    begin();
  } else if (spec_.restarts_nodes()) {
    restart_next_node();
  } else if (spec_.kind != ChangeSpec::Kind::shovel) {
    end(Status::done, now);
  } else if (Shovel& shovel = *consumer().shovel(); shovel.deleted_at() == never) {
    shovel.wind_down();
  } else {
    remark_ = fmt::format("it moved {}", grouped(consumer().statistics().processed));
    end(Status::done, shovel.deleted_at());
  }
}

void Change::begin() {
  if (spec_.changes_topology()) {
    change_topology();
    return;
  }
  if (spec_.restarts_nodes()) {
    remark_ = spec_.refusal;
    remark_.empty() ? restart_next_node() : end(Status::refused, began_at_);
    return;
  }
  for (const Feed* feed : consumer().feeds()) {
    queues_.insert(feed->account());
  }
  if (spec_.kind == ChangeSpec::Kind::shovel) {
    consumer().shovel()->begin();
  } else if (spec_.kind == ChangeSpec::Kind::scale_consumer) {
    consumer().scale_to(spec_.instances);
  } else {
    consumer().move_to(spec_.destinations, spec_.downtime);
    consumer().choose_prefetch(cluster_);
    rests_until_ = began_at_ + spec_.downtime;
  }
}

void Change::change_topology() {
  using enum ChangeSpec::Kind;
  const core::VirtualHost& vhost = cluster_.broker().vhost(spec_.vhost);
  const core::Queue* queue = live_queue();
  if (queue != nullptr) {
    queues_.insert(cluster_.accounts().of(*queue));
  }
  if (const std::uint64_t held = queue != nullptr ? queue->ready() + queue->unacked() : 0; spec_.kind == delete_queue) {
    remark_ = held > 0 ? "it held " + grouped(held) : "it was empty";
  }
  std::map<const core::Queue*, core::Table> policies;
  for (std::size_t index = 0; spec_.kind >= set_policy && index < vhost.all_queues().size(); ++index) {
    policies.emplace(vhost.all_queues()[index].get(), vhost.all_queues()[index]->policy());
  }
  try {
    cluster_.change_topology(spec_, cluster_.node_for_operator(queue).value_or(0));
  } catch (const core::AmqpError& error) {
    const std::vector<std::string> planned = cluster_.planned_topology().queue_names(spec_.vhost);
    const bool is_back = spec_.kind == declare_queue && queue != nullptr &&
                         std::find(planned.begin(), planned.end(), spec_.name) == planned.end();
    remark_ = fmt::format("{} {}{}", static_cast<int>(error.code()), error.reply_text(),
                          is_back ? " (a client had declared the queue meanwhile)" : "");
    end(Status::refused, began_at_);
    return;
  }
  if (spec_.kind >= set_policy) {
    compare_policies(policies);
  } else if (spec_.kind == declare_queue) {
    queues_.insert(cluster_.accounts().of(*live_queue()));
    for (Consumer& each : deployment_.consumers) {
      each.choose_prefetch(cluster_);
    }
  }
  end(Status::done, began_at_);
}

// Only one policy applies to a queue, so a new one takes away the keys of the one that it outranks.
void Change::compare_policies(const std::map<const core::Queue*, core::Table>& before) {
  std::set<std::string> lost_keys;
  for (const auto& [queue, old] : before) {
    if (queue->policy() == old) {
      continue;
    }
    queues_.insert(cluster_.accounts().of(*queue));
    for (const auto& [key, value] : old) {
      if (!queue->policy().contains(key)) {
        lost_keys.insert(key);
      }
    }
    if (old.contains("dead-letter-exchange") && !queue->policy().contains("dead-letter-exchange") &&
        !queue->declaration().arguments.contains("x-dead-letter-exchange")) {
      bereft_queues_.insert(cluster_.accounts().of(*queue));
    }
  }
  remark_ = queues_.empty()       ? "it changed no queue"
            : queues_.size() == 1 ? "it changed queue '" + cluster_.accounts().names()[*queues_.begin()] + "'"
                                  : fmt::format("it changed {} queues", grouped(queues_.size()));
  if (!lost_keys.empty()) {
    remark_ += ", and took away " + summary::some_of({lost_keys.begin(), lost_keys.end()});
  }
}

// Nodes of two versions keep to the old rules until the last one has the new version too.
void Change::restart_next_node() {
  const Time now = cluster_.engine().now();
  const std::vector<std::string> nodes = cluster_.scenario().broker.node_names();
  if (std::exchange(awaits_node_, false)) {
    rests_until_ = now + spec_.pause;
    if (restarted_nodes_ == nodes.size()) {
      end(Status::done, now);
    }
    return;
  }
  restart_.targets = {nodes[restarted_nodes_++]};
  Effect::create(deployment_, restart_)->strike(now + spec_.downtime, Dice(0), caught_);
  awaits_node_ = true;
  rests_until_ = now + spec_.downtime;
  if (spec_.kind == ChangeSpec::Kind::upgrade && restarted_nodes_ == nodes.size()) {
    cluster_.broker().upgrade(now, spec_.limits);
    for (Consumer& each : deployment_.consumers) {
      each.choose_prefetch(cluster_);
    }
  }
}

void Change::end(Status status, Time time) {
  status_ = status;
  ended_at_ = time;
}

}  // namespace brokersim
