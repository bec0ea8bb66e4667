#pragma once

#include "core/host.hpp"

namespace brokersim {

/// The host of a broker that is only asked about its topology. Its clock never moves, and nobody connects.
class IdleHost final : public core::Host {
 private:
  void send(core::Label /*connection*/, core::Label /*channel*/, const core::Frame& /*frame*/) override {}
  void schedule(core::BrokerTimer& /*timer*/) override {}
  void write(core::Queue& /*queue*/, core::Position /*position*/, bool /*has_message*/) override {}
  void unthrottle(core::Label /*connection*/) override {}
  void observe(const core::Observation& /*observation*/) override {}
};

}  // namespace brokersim
