#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sim/node/broker_node.hpp"

namespace brokersim {

/// What a publisher's messages are and when they fall due. Each depends only on the seed and its number.
class Workload {
 public:
  Workload(BrokerNode& node, const PublisherSpec& spec, std::uint32_t publisher, Dice dice, Time start);

  [[nodiscard]] std::uint64_t produced() const { return produced_; }
  [[nodiscard]] bool is_paced() const { return spec_.rate.has_value(); }
  /// With a rate, when the next one falls due.
  [[nodiscard]] Time next_due() const { return next_due_; }

  /// Whether another message is wanted at `time`, whatever the length of the run.
  [[nodiscard]] bool wants_more_at(Time time) const { return produced_ < count_ || time < until_; }

  Ticket produce();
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

  const core::Content& add_content(const MessageClass& message, std::optional<Time> ttl);

  Ledger& ledger_;
  Bookkeeper& bookkeeper_;
  const PublisherSpec& spec_;
  Dice dice_;
  Dice class_dice_;
  std::deque<core::Content> contents_;
  std::vector<Class> classes_;
  std::uint32_t first_kind_;
  std::uint64_t count_;
  Time until_;
  Time start_;
  Time next_due_;
  double seconds_due_ = 0;
  std::uint64_t produced_ = 0;
};

}  // namespace brokersim
