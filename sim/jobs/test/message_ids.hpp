#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/amqp/content.hpp"
#include "sim/world/ledger/record.hpp"

/// How a message on the wire is matched with a mark, and with other messages.
namespace brokersim::test {

/// Its `message_id` and its `correlation_id`, as far as it has them.
std::vector<std::string> ids_of(const core::Content& content);

/// What a run knows of its messages' ids.
class Identities {
 public:
  /// Whether the id is one of the message's own, or stands as a whole word in its body or its headers. A body may name
  /// other messages too, so where it has the key that ids are known to follow, only that counts.
  [[nodiscard]] bool mentions(const core::Content& content, const std::string& id) const;
  [[nodiscard]] bool knows_key() const { return !key_.empty(); }
  /// Takes note of the word before the id, as in `id": "`. If other ids fit the message too, the word counts only
  /// once it has stood before two different ids in a row.
  void learn_key(const core::Content& content, const std::string& id, bool is_the_only_fit = true);

  /// The id by which a `produced` mark names each message.
  std::unordered_map<Ticket, std::string> marks;
  /// Gives the id that the user's own rule finds in a body, or an empty text.
  std::function<std::string(const std::string& body)> identify;

 private:
  std::string key_;
  std::string guessed_key_;
};

/// A bare number may stand in a message by chance, so it identifies nothing unless it is expected.
bool is_distinctive(std::string_view id);

}  // namespace brokersim::test
