#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/scenario/source.hpp"

namespace brokersim {

/// Returns the document with the keys that each client leaves out filled in from its preset and Spring file, and
/// those of the broker from its rabbitmq.conf. The list of bindings may be huge and is left empty, because the topology
/// is read from the source.
DocumentNode with_client_defaults(const Source& source, std::vector<std::string>& notes);

/// Returns the source with the exchanges, queues and bindings that Spring Cloud Stream declares for its clients, or
/// nothing if there are none.
std::optional<Source> with_provisioned_topology(const Source& source);

}  // namespace brokersim
