#pragma once

#include "sim/results/remedies/edit.hpp"

/// Remedies in the topology that runs and audits have in common. Each adds to the draft only what is not set yet.
namespace brokersim::remedies {

/// The name of the queue that keeps what `source`, a queue or an exchange, would discard.
std::string parking_for(const std::string& source);
/// Adds a quorum queue, which keeps transient messages through a restart too.
Assignment new_queue(const Draft& draft, const std::string& vhost, const std::string& name);
/// Keeps the policies of a vhost from dropping what is parked in a new queue.
void shield_parking(Draft& draft, const std::string& vhost, const std::string& name);

/// Sends the dead letters of a queue to a new queue, in place of wherever they went.
void park_dead_letters(Draft& draft, const core::Queue& queue);
/// Parks what an exchange and its alternates route nowhere, and declares the exchange if it is missing. For the default
/// exchange, it adds a queue with the name of the key.
void park_unrouted(Draft& draft, const core::VirtualHost& vhost, const std::string& exchange, const std::string& key);
/// The same for the dead letters of a queue that has a dead-letter exchange.
void park_unrouted_dead_letters(Draft& draft, const core::Queue& queue);
void dead_letter_at_least_once(Draft& draft, const core::Queue& queue);

/// Makes it durable, and keeps it from deleting itself.
void keep_queue(Draft& draft, const core::Queue& queue);
void keep_exchange(Draft& draft, const Topology::Exchange& exchange);

void confirm_shovel(Draft& draft, const ShovelSpec& shovel);
/// Gives a shovel that reads from an exchange a queue that outlasts it.
void keep_shovel_source(Draft& draft, const ShovelSpec& shovel);

}  // namespace brokersim::remedies
