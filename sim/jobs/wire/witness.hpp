#pragma once

#include <memory>

#include "sim/jobs/wire/calls.hpp"
#include "sim/world/network/socket.hpp"

namespace brokersim::wire {

/// Keeps the messages of one real connection, and hears what becomes of them there.
class Witness : Pinned {
 public:
  virtual ~Witness() = default;

  /// The client has published this. The message that is returned holds its ticket for this attempt.
  virtual core::Message admit(std::unique_ptr<core::Content> content, std::uint32_t size) = 0;
  /// Whether the broker must have dealt with each request before the next one is read.
  [[nodiscard]] virtual bool counts_moments() const { return false; }

  virtual void on_opened(const Socket& /*socket*/) {}
  /// A publish or a settlement is about to go into the socket.
  virtual void on_sending(const Request& /*request*/) {}
  /// The broker is about to handle a publish or a settlement, on a channel that is open.
  virtual void on_taking(const Request& /*request*/) {}
  /// The broker has handled any other method, without an error.
  virtual void on_called(core::Label /*channel*/, const Call& /*call*/) {}
  /// The broker has closed a channel or the connection.
  virtual void on_error(core::Label /*channel*/, const core::Frame& /*close*/) {}
  /// The frame has reached the client. It no longer has its text.
  virtual void on_arrived(core::Label /*channel*/, const core::Frame& /*frame*/) {}
  /// This delivery or return never will.
  virtual void on_lost(const core::Frame& /*frame*/) {}
  /// The connection has ended without an orderly close. The cause is none if the client went away.
  virtual void on_broken(Cause /*cause*/) {}
};

}  // namespace brokersim::wire
