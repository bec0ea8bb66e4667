#pragma once

#include <list>

#include "sim/jobs/test/receipts.hpp"

namespace brokersim::test {

/// The messages that one program has produced. It tells a new message from a resend, and matches it with its mark.
class Publications {
 public:
  /// It holds the ticket until the run ends.
  struct Publication {
    Ticket ticket;
    /// The content of its latest publish; null if only a mark has told of it.
    const core::Content* content = nullptr;
    /// The program has reason to publish it again.
    bool is_in_doubt = false;
    /// An earlier message was just like it, so a later one need not be its resend.
    bool has_twin = false;
    /// What kept it from the broker, if it is never published.
    Cause mishap = Cause::none;
  };

  /// `publisher` is the program's index among the ledger's publishers.
  Publications(Cluster& cluster, std::uint32_t publisher, Identities& identities);

  /// Gives the message that the content repeats, or that a mark has announced; null if there is none.
  Publication* recognise(const core::Content& content, core::VirtualHost& vhost);
  /// For a content that is not recognised, and passes no delivery on.
  Publication& add(const core::Content& content, core::VirtualHost& vhost);
  /// Gives a ticket, with one hold, for a message that is not counted.
  Ticket add_uncounted(const core::Content& content, core::VirtualHost& vhost);
  /// Returns null for a message of another program, or one that is not counted.
  Publication* find(Ticket ticket);

  void on_produced(const std::string& id);
  void on_failed(const std::string& id);
  /// Until the program connects again, this is why its messages do not arrive. It is none after a new connection.
  void on_mishap(Cause cause);

  /// Counts the messages that have reached no queue, and that the program might yet see to.
  [[nodiscard]] std::uint64_t unfinished() const;
  /// Settles what is open at the end of the run. Without a `state`, the program will send nothing more.
  void conclude(std::optional<PendingState> state);

  [[nodiscard]] std::uint64_t count() const { return all_.size(); }
  /// Publishes without an id that were taken for resends, because their bodies were equal.
  [[nodiscard]] std::uint64_t merged_by_body() const { return merged_by_body_; }
  /// Those of them that may as well have been new messages.
  [[nodiscard]] std::uint64_t ambiguous() const { return ambiguous_; }
  [[nodiscard]] std::uint64_t unmarked() const { return unmarked_.size(); }
  /// Whether marks and publishes are both there, and not one of them fits another.
  [[nodiscard]] bool fits_no_mark() const {
    return !unsent_.empty() && !unmarked_.empty() && unsent_.size() == by_mark_.size();
  }

 private:
  std::uint32_t kind_of(const core::Content& content, core::VirtualHost& vhost);
  Publication& produce(std::uint32_t kind);
  Publication& attach(Publication& publication, const core::Content& content, core::VirtualHost& vhost);
  [[nodiscard]] bool is_unfinished(const Publication& publication) const;
  [[nodiscard]] bool is_resend(const core::Content& content, const Publication& earlier,
                               const core::VirtualHost& vhost) const;

  Cluster& cluster_;
  Ledger& ledger_;
  std::uint32_t publisher_;
  Identities& identities_;
  /// Each exchange and routing key has its kind. The first is for messages that have no address yet.
  std::deque<MessageClass> classes_{{.name = "default"}};
  std::uint32_t unaddressed_kind_;
  std::map<std::tuple<const core::VirtualHost*, std::string, std::string>, std::uint32_t> kinds_;
  std::deque<Publication> all_;
  std::unordered_map<Ticket, Publication*> by_ticket_;
  std::unordered_map<std::string, Publication*> by_mark_;
  /// By kind, ids and a hash of the body.
  std::map<std::tuple<std::uint32_t, std::vector<std::string>, std::size_t>, Publication*> by_content_;
  std::list<Publication*> unsent_;
  std::list<Publication*> unmarked_;
  Cause mishap_ = Cause::none;
  std::uint64_t merged_by_body_ = 0;
  std::uint64_t ambiguous_ = 0;
};

}  // namespace brokersim::test
