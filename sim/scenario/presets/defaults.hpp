#pragma once

#include <string>
#include <vector>

#include "sim/scenario/source.hpp"

namespace brokersim {

/// The document, with what each client's preset and Spring file say about the keys that it leaves out. The
/// list of bindings, which may be huge, comes empty: the topology is read from the source.
DocumentNode with_client_defaults(const Source& source, std::vector<std::string>& notes);

}  // namespace brokersim
