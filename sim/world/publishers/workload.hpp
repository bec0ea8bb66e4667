#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/world/cluster/cluster.hpp"
#include "sim/world/publishers/message_ids.hpp"

namespace brokersim {

/// What a publisher's messages are and when they fall due. Each message depends only on the seed and its number.
class Workload {
 public:
  Workload(Cluster& cluster, const PublisherSpec& spec, std::uint32_t publisher, Dice dice, Time start);

  [[nodiscard]] std::uint64_t produced() const { return issued_ - skipped_; }
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }
  /// The number of the latest message, produced or skipped.
  [[nodiscard]] std::uint64_t issued() const { return issued_; }
  [[nodiscard]] bool is_paced() const { return spec_.rate.has_value(); }
  /// When the next message falls due, if the publisher has a rate.
  [[nodiscard]] Time next_due() const { return next_due_; }

  /// Whether no other message is wanted, whatever the length of the run.
  [[nodiscard]] bool is_exhausted(Time now) const {
    const Time due = is_paced() ? next_due_ : now;
    return (issued_ >= count_ && due >= until_) || due >= end_;
  }
  void postpone(Time span) {
    start_ += span;
    next_due_ += span;
    until_ += until_ > 0 ? span : 0;
  }
  /// No message falls due from `time` on, whatever the count.
  void end_at(Time time) { end_ = time; }

  [[nodiscard]] const core::Content& content_of(std::size_t message_class) const {
    return *classes_[message_class * variants_].content;
  }
  /// The ledger's kind of that content.
  [[nodiscard]] std::uint32_t kind_of(std::size_t message_class) const {
    return first_kind_ + static_cast<std::uint32_t>(message_class) * variants_;
  }
  /// Whether the messages of one class may take different routes, because an exchange hashes their ids.
  [[nodiscard]] bool is_spread_by_id() const { return variants_ > 1; }

  [[nodiscard]] std::size_t class_index(Ticket ticket) const {
    return (ledger_[ticket].kind - first_kind_) / variants_;
  }

  Ticket produce();
  /// Skips a message that falls due while its process is down. Its number stays unused.
  void skip();
  [[nodiscard]] Request request_for(Ticket ticket);

 private:
  struct Class {
    const MessageClass& spec;
    /// The sum of the shares of this class and those before it.
    double cumulative_share;
    const core::Table& ids;
    const core::Content* content;
    /// If the TTL is random, there is one content for each TTL in milliseconds.
    std::map<std::int64_t, const core::Content*> variants{};
  };

  [[gnu::noinline]] const core::Content& with_random_ttl(Class& kind, std::uint64_t number);
  const core::Content& add_content(const MessageClass& message, const core::Table& ids, std::optional<Time> ttl);
  [[nodiscard, gnu::noinline]] std::uint32_t variant_of(std::uint64_t number) const;

  void schedule_next();
  [[nodiscard, gnu::noinline]] std::uint32_t class_of(std::uint64_t number) const;

  Ledger& ledger_;
  Bookkeeper& bookkeeper_;
  const PublisherSpec& spec_;
  Dice dice_;
  Dice class_dice_;
  MessageIds ids_;
  std::uint32_t variants_;
  std::deque<core::Content> contents_;
  /// Each class is here once for each variant of its ids.
  std::vector<Class> classes_;
  /// If classes come in a fixed order, the number of messages up to the end of each stretch of one class.
  std::vector<std::uint64_t> run_ends_;
  std::uint32_t first_kind_;
  std::uint64_t count_;
  Time until_;
  Time end_ = forever;
  Time start_;
  Time next_due_;
  double seconds_due_ = 0;
  std::uint64_t issued_ = 0;
  std::uint64_t skipped_ = 0;
};

}  // namespace brokersim
