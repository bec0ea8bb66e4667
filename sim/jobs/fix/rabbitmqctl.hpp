#pragma once

#include "sim/jobs/fix/objects.hpp"

/// Lines for bash that change a live broker. Each object is an entry of a definitions file.
namespace brokersim::fix::rabbitmqctl {

/// One word for bash, whatever the text holds.
std::string quoted(const std::string& text);

/// These two take policies and operator policies.
std::string set_policy(const Json& policy);
std::string clear_policy(const Json& policy);

/// An import adds what is missing, and leaves a queue or an exchange that exists as it is.
std::string import_definitions(const Json& definitions);
/// Removes an exchange, a queue, a binding or a shovel.
std::string remove(const std::string& list, const Json& entry);
/// Changes only the keys of the shovel that differ, so that its logins stay on the broker.
std::string alter_shovel(const Json& from, const Json& to);

}  // namespace brokersim::fix::rabbitmqctl
