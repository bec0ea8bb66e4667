#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "core/broker_timer.hpp"
#include "core/runtime.hpp"

namespace brokersim::core {

/// The commands that wait to cross a partition.
///
/// While the connection between two nodes lives, they arrive late. Once it is given up they are lost, and only a
/// channel that is still open sends its commands to a quorum queue again.
class HeldCommands : Pinned {
 public:
  explicit HeldCommands(Runtime& runtime)
      : runtime_(runtime), timer_(runtime, Callback::to<&HeldCommands::review>(this)) {}

  /// Holds the command if it cannot cross now, and returns whether it did.
  [[gnu::noinline]] bool intercept(const Runtime::Letter& letter);
  /// Posts what can cross by now, and drops what never will. Call this when the partition has changed.
  void review();
  /// The nodes that are cut off from a new leader go on sending to the old one, in vain.
  void on_new_leader(const Queue& queue, NodeId nodes);
  /// Drops the publishes that came from a node that has stopped.
  void drop_publishes_from(NodeId node);
  void list_senders(std::set<const Sender*>& senders) const {
    for (const Held& held : held_) {
      senders.insert(held.letter.command.sender);
    }
  }

  template <typename Visit>
  void for_each_publish(Visit visit) const {
    for (const Held& held : held_) {
      if (held.letter.command.kind == Command::Kind::enqueue) {
        visit(*held.letter.queue, held.letter.command);
      }
    }
  }

 private:
  struct Held {
    Runtime::Letter letter;
    /// The end of the try to connect that the command waits in; `never` if it waits in a live connection.
    Time fails_at;
    bool needs_resend = false;
  };

  void send_after_failed_call(Held& held) const;
  [[nodiscard]] bool drop_if_lost(Held& held);
  void count(const Runtime::Letter& letter, int change);

  Runtime& runtime_;
  std::vector<Held> held_;
  std::map<std::pair<const Sender*, const Queue*>, int> publishes_;
  std::set<std::pair<const Queue*, NodeId>> unaware_of_leader_;
  BrokerTimer timer_;
};

}  // namespace brokersim::core
