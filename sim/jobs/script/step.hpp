#pragma once

#include <optional>
#include <string>
#include <variant>

#include "core/amqp/methods.hpp"
#include "core/policy.hpp"
#include "sim/formats/input/document_node.hpp"

namespace brokersim {

/// One step of a script: an AMQP method on a named channel, or something that happens to the broker.
struct Step {
  struct Publish {
    std::string exchange;
    std::string routing_key;
    std::string body;
    core::Table properties;
    bool mandatory = false;
    bool immediate = false;
  };

  struct Disconnect {
    bool with_handshake;
  };

  struct Sleep {
    std::int64_t milliseconds = 0;
  };

  struct Restart {
    bool is_crash;
  };

  struct ClearPolicy {
    std::string name;
  };

  using Action =
      std::variant<core::method::ExchangeDeclare, core::method::ExchangeDelete, core::method::QueueDeclare,
                   core::method::QueuePurge, core::method::QueueDelete, core::method::Bind, core::method::Qos,
                   core::method::Consume, core::method::Cancel, core::method::Get, core::method::Settle,
                   core::method::Recover, core::method::ConfirmSelect, core::method::TxSelect, core::method::TxCommit,
                   core::method::TxRollback, core::method::ChannelClose, Publish, Disconnect, Sleep, Restart,
                   core::Policy, ClearPolicy>;

  std::string connection;
  std::string channel;
  Action action;
  /// The step as written, without `expect`.
  core::Table fields;
  /// The frames that a real broker answered, if the step was recorded.
  std::optional<core::List> expected;
  Location where;
};

Step read_step(const DocumentNode& node);

}  // namespace brokersim
