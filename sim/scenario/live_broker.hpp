#pragma once

#include <string>

#include "sim/scenario/topology.hpp"

/// What an export says about the broker that it came from, where an import would make something else.
namespace brokersim {

/// Of the broker that exported them; may be empty.
std::string exporting_version(const DocumentNode& definitions);

/// The vhost's `default_queue_type`, which counts only in its `metadata`; may be empty.
std::string default_queue_type_in(const DocumentNode& vhost);

/// Gives each queue without x-queue-type its `type`, where that is the live queue's and not an author's wish.
void keep_live_types(Topology& topology, const DocumentNode& definitions);

/// `rabbitmqctl export_definitions` leaves out internal exchanges and exclusive queues, and keeps their bindings. This
/// puts them back, each with the key `inferred`.
void add_omitted_objects(DocumentNode& definitions);

/// Says what was put back.
void note_inferences(Topology& topology);

}  // namespace brokersim
