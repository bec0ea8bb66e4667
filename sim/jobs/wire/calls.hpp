#pragma once

#include <variant>

#include "core/amqp/error.hpp"
#include "core/amqp/methods.hpp"

/// The methods that a real client can send, besides those that the broker's channels handle.
namespace brokersim::wire {

/// A class and a method, as the four bytes on the wire.
using MethodId = std::uint32_t;

struct StartOk {
  core::Table client_properties;
  std::string mechanism;
  std::string response;
};

struct TuneOk {
  std::uint16_t channel_max = 0;
  std::uint32_t frame_max = 0;
  std::uint16_t heartbeat = 0;
};

struct ConnectionOpen {
  std::string vhost;
};

struct ConnectionClose {};
struct ConnectionCloseOk {};
struct UpdateSecret {};
struct ChannelOpen {};
struct ChannelCloseOk {};
struct AccessRequest {};

struct Flow {
  bool is_active = false;
};

/// basic.publish, whose content follows in further frames.
struct PublishStart {
  std::string exchange;
  std::string routing_key;
  bool mandatory = false;
  bool immediate = false;
};

/// A mistake in what the client sent. It takes effect in its turn, like a method.
struct Refusal {
  core::AmqpError error;
};

using Method = std::variant<StartOk, TuneOk, ConnectionOpen, ConnectionClose, ConnectionCloseOk, UpdateSecret,
                            ChannelOpen, ChannelCloseOk, AccessRequest, Flow, PublishStart, Refusal,
                            core::method::ChannelClose, core::method::ExchangeDeclare, core::method::ExchangeDelete,
                            core::method::QueueDeclare, core::method::QueuePurge, core::method::QueueDelete,
                            core::method::Bind, core::method::Qos, core::method::Consume, core::method::Cancel,
                            core::method::Get, core::method::Settle, core::method::Recover, core::method::ConfirmSelect,
                            core::method::TxSelect, core::method::TxCommit, core::method::TxRollback>;

struct Call {
  MethodId id = 0;
  Method method;

  template <typename T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&method);
  }
};

}  // namespace brokersim::wire
