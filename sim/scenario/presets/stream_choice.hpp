#pragma once

#include "sim/scenario/presets/stream_binding.hpp"

namespace brokersim::spring {

/// The bindings on the rabbit binder that may be inputs, or outputs.
std::vector<StreamBinding> stream_bindings(const Environment& application, bool are_inputs);

/// The binding that a client is, or nothing for a plain listener or template. Throws InputError if that is in doubt.
std::optional<StreamBinding> binding_of(const DocumentNode& client, bool is_consumer, const Environment& application,
                                        const std::vector<StreamBinding>& candidates);

/// The output of the function that `input` feeds, if the file has one.
std::optional<StreamBinding> output_after(const StreamBinding& input, const Environment& application,
                                          const std::vector<StreamBinding>& outputs);

}  // namespace brokersim::spring
