#include "sim/scenario/shovels.hpp"

#include <fmt/format.h>

#include "core/queue/arguments.hpp"
#include "sim/scenario/entry_builder.hpp"

namespace brokersim {
namespace {

class ShovelInstaller {
 public:
  ShovelInstaller(Topology& topology, std::set<std::string> vhosts)
      : topology_(topology), has_list_of_vhosts_(!vhosts.empty()), vhosts_(std::move(vhosts)) {
    for (const std::string& vhost : topology.vhost_names()) {
      vhosts_.insert(vhost);
    }
    for (const std::string& vhost : vhosts_) {
      for (const std::string& name : topology.exchange_names(vhost)) {
        exchanges_.emplace(vhost, name);
      }
    }
    for (std::size_t index = 0; index < topology.queues.size(); ++index) {
      queues_[{topology.queues[index].vhost, topology.queues[index].declaration.queue}] = index;
    }
  }

  /// Shovels that leave the broker come first, since they decide which source queues are left for the others.
  void add(const std::vector<ShovelParameter>& parameters) {
    for (const ShovelParameter& parameter : parameters) {
      read(parameter);
    }
    for (ShovelSpec& shovel : topology_.shovels) {
      if (shovel.is_modelled) {
        install(shovel);
      }
    }
  }

 private:
  using Address = std::pair<std::string, std::string>;

  void read(const ShovelParameter& parameter) {
    const DocumentNode& node = *parameter.node;
    ShovelSpec shovel{.vhost = node.text_of("vhost", topology_.default_vhost),
                      .name = node.text_of("name"),
                      .where = node.where,
                      .is_written = parameter.is_written};
    try {
      read_shovel(node, shovel);
    } catch (const InputError& error) {
      if (!parameter.is_imported) {
        throw;
      }
      leave_out(shovel, fmt::format("it cannot be read ({})", error.what()));
      return;
    }
    adopt_sole_vhost(shovel);
    if (const std::string reason = reason_to_leave_out(shovel); !reason.empty()) {
      leave_out(shovel, reason);
    }
    topology_.shovels.push_back(std::move(shovel));
  }

  /// The export of one vhost does not say what that vhost is called, but a shovel within it does.
  void adopt_sole_vhost(ShovelSpec& shovel) const {
    const ShovelSpec::End& from = shovel.source;
    if (!shovel.is_written && !has_list_of_vhosts_ && vhosts_.size() == 1 && from.vhost == shovel.destination.vhost &&
        !from.vhost.empty() &&
        (from.queue ? queues_.contains({shovel.vhost, *from.queue}) : has_exchange(shovel.vhost, from.exchange))) {
      shovel.source.vhost = shovel.destination.vhost = shovel.vhost;
    }
  }

  [[nodiscard]] std::string reason_to_leave_out(const ShovelSpec& shovel) const {
    for (const auto& [end, role] : {std::pair{&shovel.source, "source"}, {&shovel.destination, "destination"}}) {
      if (!end->is_local) {
        return fmt::format("its {} may be on another broker", role);
      }
      if (end->protocol != "amqp091") {
        return fmt::format("its {} uses the protocol {}", role, end->protocol);
      }
      if (vhosts_.contains(end->vhost)) {
        continue;
      }
      if (shovel.is_written) {
        throw InputError(shovel.where, fmt::format("there is no vhost '{}' for the shovel's {}. {}", end->vhost, role,
                                                   suggestion(end->vhost, topology_.vhost_names())));
      }
      return fmt::format("its {} is in vhost '{}', which the definitions lack", role, end->vhost);
    }
    return "";
  }

  /// Marks where the shovel takes messages out of the simulation.
  void leave_out(ShovelSpec& shovel, const std::string& reason) {
    ShovelSpec::End& from = shovel.source;
    from.vhost = vhosts_.contains(from.vhost) ? from.vhost : shovel.vhost;
    std::string effect = "it brings no messages in";
    // Any source host may be this broker, unless only the source is remote, in which case the shovel brings messages
    // in.
    if (from.is_local || !shovel.destination.is_local) {
      // A host with a name may be a broker on which the vhost has another name.
      const bool is_here =
          queues_.contains({from.vhost, shovel.source_queue()}) || has_exchange(from.vhost, from.exchange);
      from.vhost = is_here || from.is_local ? from.vhost : shovel.vhost;
      if (const auto queue = queues_.find({from.vhost, shovel.source_queue()}); queue != queues_.end()) {
        topology_.queues[queue->second].is_modelled = false;
        effect = "messages that reach its source queue '" + shovel.source_queue() + "' have the fate unmodelled";
      } else if (has_exchange(from.vhost, from.exchange)) {
        add_own_queue(shovel, false);
        effect = "messages that it takes from exchange '" + from.exchange.value_or("") + "' have the fate unmodelled";
      }
    }
    list(shovel, reason + "; " + effect);
  }

  void list(ShovelSpec& shovel, const std::string& effect) {
    shovel.is_modelled = false;
    topology_.unmodelled.push_back({"shovel", qualified_name(shovel.vhost, shovel.name), effect});
  }

  [[nodiscard]] bool has_exchange(const std::string& vhost, const std::optional<std::string>& name) const {
    return name && exchanges_.contains({vhost, *name});
  }

  /// Names what the shovel needs in order to start, and does not declare; empty if nothing is missing.
  [[nodiscard]] std::string missing_for(const ShovelSpec& shovel) const {
    if (shovel.source.exchange && !has_exchange(shovel.source.vhost, shovel.source.exchange)) {
      return "exchange '" + *shovel.source.exchange + "'";
    }
    for (const ShovelSpec::End* end : {&shovel.source, &shovel.destination}) {
      if (end->queue && end->is_predeclared && !queues_.contains({end->vhost, *end->queue})) {
        return "queue '" + *end->queue + "'";
      }
    }
    return "";
  }

  void install(ShovelSpec& shovel) {
    const ShovelSpec::End& to = shovel.destination;
    const std::string exchange = to.exchange.value_or("");
    if (shovel.is_written && !exchange.empty() && !has_exchange(to.vhost, exchange)) {
      throw InputError(shovel.where, fmt::format("there is no exchange '{}'. {}", exchange,
                                                 suggestion(exchange, topology_.exchange_names(to.vhost))));
    }
    if (const std::string missing = missing_for(shovel); !missing.empty()) {
      if (shovel.is_written) {
        throw InputError(shovel.where, "there is no " + missing + ", and the shovel does not declare it");
      }
      shovel.lacks = missing;
      list(shovel, "it cannot start, as there is no " + missing);
      return;
    }
    declare_queue(shovel, to);
    declare_queue(shovel, shovel.source);
    if (shovel.source.exchange) {
      add_own_queue(shovel, true);
    }
    if (!topology_.queues[queues_.at({shovel.source.vhost, shovel.source_queue()})].is_modelled) {
      list(shovel, "its source queue '" + shovel.source_queue() + "' is not modelled; it brings no messages in");
    }
  }

  Topology::Queue& add_queue(const ShovelSpec& shovel, const std::string& vhost, core::method::QueueDeclare declared) {
    queues_[{vhost, declared.queue}] = topology_.queues.size();
    return topology_.queues.emplace_back(Topology::Queue{vhost, std::move(declared), shovel.where, true});
  }

  void declare_queue(const ShovelSpec& shovel, const ShovelSpec::End& end) {
    if (!end.queue || queues_.contains({end.vhost, *end.queue})) {
      return;
    }
    const std::string name = qualified_name(end.vhost, *end.queue);
    Topology::Queue& queue =
        add_queue(shovel, end.vhost, {.queue = *end.queue, .durable = true, .arguments = end.queue_arguments});
    topology_.notes.push_back(
        fmt::format("Queue '{}' is not in the topology, so shovel '{}' declares it.", name, shovel.name));
    if (core::queue_type_of(queue.declaration) == core::QueueType::stream) {
      queue.is_modelled = false;
      topology_.unmodelled.push_back({"stream", name, "messages that reach it have the fate unmodelled"});
    }
  }

  /// The exclusive queue of a shovel that reads from an exchange goes with its only consumer, as an auto-delete one
  /// does.
  void add_own_queue(const ShovelSpec& shovel, bool is_modelled) {
    const ShovelSpec::End& from = shovel.source;
    Topology::Queue& queue = add_queue(
        shovel, from.vhost, {.queue = shovel.source_queue(), .durable = !is_modelled, .auto_delete = is_modelled});
    queue.is_modelled = is_modelled;
    queue.is_inferred = true;
    topology_.bindings.push_back({.vhost = from.vhost,
                                  .declaration = {.source = from.exchange.value_or(""),
                                                  .destination = shovel.source_queue(),
                                                  .routing_key = from.routing_key.value_or("")},
                                  .where = shovel.where,
                                  .is_imported = true,
                                  .is_inferred = true});
  }

  Topology& topology_;
  bool has_list_of_vhosts_;
  std::set<std::string> vhosts_;
  std::set<Address> exchanges_;
  std::map<Address, std::size_t> queues_;
};

}  // namespace

void add_shovels(Topology& topology, const std::vector<ShovelParameter>& parameters, std::set<std::string> vhosts) {
  if (!parameters.empty()) {
    ShovelInstaller(topology, std::move(vhosts)).add(parameters);
  }
}

ConsumerSpec consumer_for(const ShovelSpec& shovel) {
  const DocumentNode origin{.where = shovel.where};
  ConsumerSpec consumer;
  read_keys(EntryBuilder(origin).text("name", shovel.client_name()).text("queue", "source").node(), keys_of(consumer));
  consumer.shovel = std::make_shared<const ShovelSpec>(shovel);
  consumer.vhost = shovel.source.vhost;
  consumer.queues = {shovel.source_queue()};
  consumer.redeclares = shovel.source.exchange.has_value();
  consumer.node = shovel.node;
  consumer.start.center = shovel.start;
  consumer.lives_in_node = true;
  consumer.heartbeat = 0;
  // The shovel's supervisor starts it again as a whole.
  consumer.reconnects = false;

  const bool acknowledges = shovel.ack_mode != ShovelSpec::AckMode::no_ack;
  consumer.ack = acknowledges ? AckMode::after_handler : AckMode::no_ack;
  consumer.prefetch = acknowledges ? shovel.prefetch : 0;
  consumer.priority = core::find_as<std::int64_t>(shovel.consumer_arguments, "x-priority").value_or(0);
  consumer.concurrency = formats::largest_int;
  consumer.has_unbounded_buffer = true;
  consumer.handler.publish =
      OnwardSpec{.confirms = shovel.ack_mode == ShovelSpec::AckMode::on_confirm, .shovel = consumer.shovel};
  return consumer;
}

}  // namespace brokersim
