#pragma once

#include "core/virtual_host.hpp"
#include "sim/scenario/change_spec.hpp"

/// What a step that changes the topology does, to a broker and to the description of one.
namespace brokersim {

/// Throws core::AmqpError if RabbitMQ would refuse the step, which then changes nothing.
void carry_out(const ChangeSpec& change, core::VirtualHost& vhost, const core::BrokerConfig& limits);
/// Returns whether the topology had what the step removes, or lacked what it adds.
bool carry_out(const ChangeSpec& change, Topology& topology);

}  // namespace brokersim
