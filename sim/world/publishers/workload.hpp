#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

/// What a publisher's messages are and when they fall due. Each depends only on the seed and its number.
class Workload {
 public:
  Workload(Cluster& cluster, const PublisherSpec& spec, std::uint32_t publisher, Dice dice, Time start);

  [[nodiscard]] std::uint64_t produced() const { return issued_ - skipped_; }
  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }
  /// The number of the latest message, produced or skipped.
  [[nodiscard]] std::uint64_t issued() const { return issued_; }
  [[nodiscard]] bool is_paced() const { return spec_.rate.has_value(); }
  /// With a rate, when the next one falls due.
  [[nodiscard]] Time next_due() const { return next_due_; }

  /// Whether no other message is wanted, whatever the length of the run.
  [[nodiscard]] bool is_exhausted(Time now) const {
    const Time due = is_paced() ? next_due_ : now;
    return (issued_ >= count_ && due >= until_) || due >= end_;
  }
  /// Nothing falls due from then on, whatever the count.
  void end_at(Time time) { end_ = time; }

  [[nodiscard]] const core::Content& content_of(std::size_t message_class) const {
    return *classes_[message_class].content;
  }

  Ticket produce();
  /// The next one falls due with nobody there to produce it. Its number stays unused.
  void skip();
  [[nodiscard]] Request request_for(Ticket ticket);

 private:
  struct Class {
    const MessageClass& spec;
    /// The shares of this class and those before it.
    double cumulative_share;
    const core::Content* content;
    /// For a random TTL, by its milliseconds.
    std::map<std::int64_t, const core::Content*> variants{};
  };

  [[gnu::noinline]] const core::Content& with_random_ttl(Class& kind, std::uint64_t number);
  const core::Content& add_content(const MessageClass& message, std::optional<Time> ttl);

  void schedule_next();
  [[nodiscard, gnu::noinline]] std::uint32_t class_of(std::uint64_t number) const;

  Ledger& ledger_;
  Bookkeeper& bookkeeper_;
  const PublisherSpec& spec_;
  Dice dice_;
  Dice class_dice_;
  std::deque<core::Content> contents_;
  std::vector<Class> classes_;
  /// For a fixed order, how many messages there are up to the end of each run.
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
