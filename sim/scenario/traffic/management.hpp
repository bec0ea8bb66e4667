#pragma once

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/traffic/readings.hpp"

/// Replies of RabbitMQ's management API.
namespace brokersim::traffic {

/// Keeps the figures of a reply, and so drops its users, addresses and arguments. Throws InputError if it is no reply
/// that says anything about traffic.
DocumentNode figures_of_reply(DocumentNode reply);

/// Adds what the replies say. Each is a result of `figures_of_reply`, with the name of its file as its key.
void read_replies(const std::vector<DocumentNode>& replies, Readings& readings);

}  // namespace brokersim::traffic
