#pragma once

#include <string>

#include "sim/scenario/topology.hpp"

/// Reads what an export says about the broker that it came from, where an import would give a different topology.
namespace brokersim {

/// The version of the broker that exported the definitions; may be empty.
std::string exporting_version(const DocumentNode& definitions);

/// The vhost's `default_queue_type`, which counts only in its `metadata`; may be empty.
std::string default_queue_type_in(const DocumentNode& vhost);

/// Gives each queue without x-queue-type its `type`, if that field comes from a live broker and not from an author.
void keep_live_types(Topology& topology, const DocumentNode& definitions);

/// `rabbitmqctl export_definitions` leaves out internal exchanges and exclusive queues, and keeps their bindings. This
/// function puts them back, each with the key `inferred`.
void add_omitted_objects(DocumentNode& definitions);

/// Adds notes that name the objects that `add_omitted_objects` put back.
void note_inferences(Topology& topology);

}  // namespace brokersim
