#include "sim/results/remedies/topology.hpp"

#include <fmt/format.h>

namespace brokersim::remedies {
namespace {

std::string name_with_suffix(const std::string& source, const std::string& suffix) {
  constexpr std::size_t longest = 230;
  // Nobody may declare a name that starts with "amq.".
  std::string name = source.starts_with("amq.") ? "amq-" + source.substr(4) : source;
  while (name.size() > longest || (!name.empty() && (static_cast<unsigned char>(name.front()) & 0xC0U) == 0x80U)) {
    name.erase(0, 1);
  }
  return name + suffix;
}

/// A fanout exchange with a queue behind it, as far as they are missing.
std::vector<Assignment> catch_all(const Draft& draft, const std::string& vhost, const std::string& exchange,
                                  const std::string& queue, bool exists) {
  std::vector<Assignment> assignments{new_queue(draft, vhost, queue)};
  if (!exists) {
    assignments.push_back(draft.addition("exchanges", vhost, {{"name", exchange}, {"type", "fanout"}}));
  }
  assignments.push_back(draft.addition("bindings", vhost, {{"source", exchange}, {"destination", queue}}));
  return assignments;
}

void park_by_name(Draft& draft, const std::string& vhost, const std::string& key) {
  if (key.empty() || key.starts_with("amq.") || draft.find_queue(vhost, key) != nullptr) {
    draft.advise("it takes a routing key that names a queue");
    return;
  }
  draft.add({fmt::format("a new queue '{}'", qualified_name(vhost, key)), {new_queue(draft, vhost, key)}, false, true});
  shield_parking(draft, vhost, key);
}

}  // namespace

std::string parking_for(const std::string& source) { return name_with_suffix(source, ".parked"); }

Assignment new_queue(const Draft& draft, const std::string& vhost, const std::string& name) {
  Json arguments{{"x-queue-type", "quorum"}};
  // To look at a parked message requeues it, which would count towards the default limit.
  if (draft.limits().default_delivery_limit >= 0 && draft.limits().negative_delivery_limit_is_none) {
    arguments["x-delivery-limit"] = -1;
  }
  return draft.addition("queues", vhost, {{"name", name}, {"arguments", std::move(arguments)}});
}

void shield_parking(Draft& draft, const std::string& vhost, const std::string& name) {
  Edit edit(draft, vhost, name);
  const auto is_set = [&](const char* key) { return edit.is_aimed_at_with(key); };
  if (std::ranges::any_of(std::array{"message-ttl", "expires", "max-length", "max-length-bytes", "delivery-limit",
                                     "dead-letter-exchange"},
                          is_set)) {
    edit.shield({{"overflow", {"reject-publish"}}})
        .finish(
            fmt::format("a policy that keeps the limits of other policies off queue '{}'", qualified_name(vhost, name)),
            true);
  }
}

void park_dead_letters(Draft& draft, const core::Queue& queue) {
  const std::string& vhost = queue.vhost().name();
  // Policies do not merge, so one that a planned change sets takes the dead-letter exchange of the former one away.
  const std::size_t before = draft.size();
  if (Edit restoring(draft, queue); restoring.policy().contains("dead-letter-exchange")) {
    for (const auto& [key, value] : restoring.policy()) {
      if (key.starts_with("dead-letter-") && !queue.declaration().arguments.contains("x-" + key)) {
        restoring.put(key, value);
      }
    }
    restoring.finish();
  }
  if (draft.size() > before) {
    return;
  }
  Edit edit(draft, queue);
  const std::string parking = parking_for(queue.name());
  edit.after(new_queue(draft, vhost, parking))
      .put("dead-letter-exchange", {""})
      .put("dead-letter-routing-key", {parking})
      .finish(fmt::format("a dead-letter-exchange for queue '{}' that leads to a new queue '{}'",
                          qualified_name(vhost, queue.name()), parking),
              true);
  shield_parking(draft, vhost, parking);
}

void park_unrouted(Draft& draft, const core::VirtualHost& vhost, const std::string& exchange, const std::string& key) {
  if (exchange.empty()) {
    park_by_name(draft, vhost.name(), key);
    return;
  }
  // The last of a chain of alternates is the one that discards the message.
  std::string name = exchange;
  const core::Exchange* last = vhost.find_exchange(name);
  std::set<std::string> seen{name};
  while (last != nullptr && last->alternate() && !last->alternate()->empty() &&
         seen.insert(*last->alternate()).second) {
    name = *last->alternate();
    last = vhost.find_exchange(name);
  }
  if (last == nullptr && (name.starts_with("amq.") || draft.find_exchange(vhost.name(), name) != nullptr)) {
    draft.advise(fmt::format("it takes an exchange '{}' that stays", qualified_name(vhost.name(), name)));
    return;
  }
  const std::string parking = name_with_suffix(name, ".unrouted");
  const std::string title = qualified_name(vhost.name(), name);
  if (last == nullptr || (last->matching() == core::Matching::fanout && last->bindings().empty() && name != exchange)) {
    draft.add({last == nullptr ? fmt::format("a fanout exchange '{}' that leads to a new queue '{}'", title, parking)
                               : fmt::format("a new queue '{}' that is bound to exchange '{}'", parking, title),
               catch_all(draft, vhost.name(), name, parking, last != nullptr), false, true});
  } else {
    Edit edit(draft, vhost.name(), last->declaration());
    for (Assignment& assignment : catch_all(draft, vhost.name(), parking, parking, false)) {
      edit.after(std::move(assignment));
    }
    edit.put("alternate-exchange", {parking})
        .finish(fmt::format("an alternate-exchange for exchange '{}' that leads to a new queue '{}'", title, parking),
                true);
  }
  shield_parking(draft, vhost.name(), parking);
}

void park_unrouted_dead_letters(Draft& draft, const core::Queue& queue) {
  const auto& address = queue.settings().dead_letters;
  if (!address || (address->exchange.empty() && !address->routing_key)) {
    park_dead_letters(draft, queue);
  } else {
    park_unrouted(draft, queue.vhost(), address->exchange, address->routing_key.value_or(""));
  }
}

void dead_letter_at_least_once(Draft& draft, const core::Queue& queue) {
  if (!queue.settings().at_least_once) {
    Edit(draft, queue)
        .make_quorum(queue)
        .put("overflow", {"reject-publish"})
        .put("dead-letter-strategy", {"at-least-once"})
        .finish();
  }
}

void keep_queue(Draft& draft, const core::Queue& queue) {
  if (!queue.declaration().durable) {
    Edit(draft, queue).declare({"durable"}, true).finish();
  }
  if (queue.declaration().auto_delete) {
    Edit(draft, queue).declare({"auto_delete"}, false).finish();
  }
}

void keep_exchange(Draft& draft, const Topology::Exchange& exchange) {
  if (!exchange.declaration.durable) {
    Edit(draft, exchange.vhost, exchange.declaration).declare({"durable"}, true).finish();
  }
  if (exchange.declaration.auto_delete) {
    Edit(draft, exchange.vhost, exchange.declaration).declare({"auto_delete"}, false).finish();
  }
}

void confirm_shovel(Draft& draft, const ShovelSpec& shovel) {
  if (shovel.ack_mode != ShovelSpec::AckMode::on_confirm) {
    draft.set(draft.path_of(shovel, {"ack-mode"}), "on-confirm");
  }
}

void keep_shovel_source(Draft& draft, const ShovelSpec& shovel) {
  const ShovelSpec::End& source = shovel.source;
  if (!source.exchange || source.exchange->empty() || !source.is_local) {
    return;
  }
  const std::string queue = name_with_suffix(shovel.name, ".source");
  const Json binding{
      {"source", *source.exchange}, {"destination", queue}, {"routing_key", source.routing_key.value_or("")}};
  draft.add({fmt::format("a new queue '{}' that is bound to '{}', as {} in place of src-exchange", queue,
                         *source.exchange, brokersim::to_string(draft.path_of(shovel, {"src-queue"}))),
             {new_queue(draft, source.vhost, queue),
              draft.addition("bindings", source.vhost, binding),
              {draft.path_of(shovel, {"src-exchange"}), nullptr},
              {draft.path_of(shovel, {"src-exchange-key"}), nullptr},
              {draft.path_of(shovel, {"src-queue"}), queue}}});
}

}  // namespace brokersim::remedies
