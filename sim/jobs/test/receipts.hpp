#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "sim/jobs/test/message_ids.hpp"
#include "sim/world/cluster/cluster.hpp"

namespace brokersim::test {

/// The messages that one program has been delivered, and what shows that it finished them.
class Receipts {
 public:
  /// One message on one leg, however often it came. It holds the ticket until the run ends.
  struct Receipt {
    Ticket ticket;
    Leg leg;
    const core::Content* content;
    const core::Queue* queue;
    std::uint32_t deliveries = 0;
    std::uint32_t marks = 0;
    bool no_ack = false;
    bool is_acked = false;
    /// The process that acknowledged it has ended.
    bool is_orphan = false;
    bool is_written_off = false;
    bool has_failed = false;
    /// The program has published its very body, and not just something that names it.
    bool was_moved = false;
  };

  /// `consumer` is the program's index among the ledger's consumers.
  Receipts(Cluster& cluster, int consumer, Identities& identities);

  Receipt& add(const core::Frame& delivery);
  void on_lost(const core::Frame& delivery);
  void on_acked(Receipt& receipt);
  /// These two return whether the program has had a message with this id.
  bool on_processed(const std::string& id);
  bool on_failed(const std::string& id);
  void on_process_ended();
  /// Call this once the broker has taken what a process sent before it ended.
  void write_off_orphans();

  /// If the content passes on a message that the program has had, labels it so and returns that message's ticket, with
  /// a hold for the publish.
  std::optional<Ticket> pass_on(const core::Content& content, const core::VirtualHost& vhost);

  /// Counts the messages that the running process has acknowledged, and whose `processed` mark is still to come.
  [[nodiscard]] std::uint64_t awaited_marks() const;
  /// Settles what is open at the end of the run. Returns how many messages lack a `processed` mark, and yet may have
  /// been finished.
  std::uint64_t conclude(bool may_go_on);

 private:
  [[nodiscard]] Receipt* source_of(const core::Content& content);
  [[nodiscard]] bool lacks_mark(const Receipt& receipt) const;
  [[nodiscard]] bool owes_mark(const Receipt& receipt) const;
  void write_off(Receipt& receipt);

  Cluster& cluster_;
  Ledger& ledger_;
  const Marks& marks_;
  int consumer_;
  Identities& identities_;
  std::deque<Receipt> all_;
  std::map<std::pair<Ticket, Leg>, std::size_t> by_leg_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_id_;
  std::set<std::size_t> unmarked_;
  /// The queues from which the program has marked a message, or passed one on.
  std::set<Account> telling_queues_;
  std::set<Account> marked_queues_;
};

/// Whether the queue lives only as long as one client does, as a queue for replies does.
inline bool is_temporary(const core::Queue& queue) {
  return queue.owner() != nullptr || queue.name().starts_with("amq.");
}

}  // namespace brokersim::test
