#pragma once

#include "sim/scenario/source.hpp"

/// Turns the rabbitmq.conf that `broker.config` names into keys of `broker`.
namespace brokersim {

/// A mapping from the name of each file to its settings. It has only the values that a run uses, and so no secret.
DocumentNode read_rabbitmq_conf(const std::filesystem::path& directory, const std::string& name);

/// The scenario's `broker`, with the keys that it leaves out filled in from the file. Throws InputError.
DocumentNode configured_broker(const Source& source);

/// Names each setting of the file that could change a run and is not applied.
void note_unapplied_settings(const Source& source, std::vector<std::string>& notes);

/// Whether this place is in one of those files.
bool is_in_rabbitmq_conf(const Source& source, const Location& where);

}  // namespace brokersim
