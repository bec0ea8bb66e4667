#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "sim/world/consumers/downstream.hpp"
#include "sim/world/consumers/onward_route.hpp"

namespace brokersim {

/// What a worker does after the handler: it may publish a copy, and then settles the delivery.
struct Conclusion {
  SettleAction action = SettleAction::ack;
  std::unique_ptr<OnwardRoute> route;
};

/// `hold` has no outcome.
std::optional<core::method::Outcome> outcome_of(SettleAction action);

/// What a consumer does with one class of one publisher's messages.
class Behaviour {
 public:
  using Rivals = std::vector<const ConsumerSpec*>;

  /// The rivals are all consumers of the queue.
  Behaviour(Cluster& cluster, const ConsumerSpec& consumer, const core::Queue& queue, std::uint32_t kind,
            Dice consumer_dice, std::deque<Downstream>& downstreams, const Rivals& rivals);

  [[nodiscard]] const Conclusion& after_failure(const core::Queue& queue, const core::Content& content) const {
    return handler.give_up && has_run_out(queue, content) ? give_up : failure;
  }

  /// Whether this handler call for a message could end differently from the next.
  [[nodiscard]] bool is_uncertain(std::uint32_t earlier_calls) const {
    return is_random_ || earlier_calls < handler.fail_first;
  }

  /// Whether the message is bound to come back to a call that ends in the same way, for as long as the run lasts.
  [[nodiscard]] bool is_futile(const Conclusion& conclusion, const core::Queue& queue, const core::Message& message,
                               const Record& record) const {
    return (may_loop_ || (downstream != nullptr && downstream->always_fails())) &&
           comes_back(conclusion, queue, message, record);
  }

  /// Whether each call for the message is bound to outlast this timeout of its connection, and so to be repeated.
  [[nodiscard, gnu::noinline]] bool always_outlasts(Time timeout, const core::Queue& queue,
                                                    const core::Message& message, const Record& record) const;

  const HandlerSpec& handler;
  Dice dice;
  std::int32_t class_name;
  Downstream* downstream = nullptr;
  Conclusion success;
  Conclusion failure;
  Conclusion give_up;

 private:
  [[nodiscard]] bool has_run_out(const core::Queue& queue, const core::Content& content) const;
  [[nodiscard, gnu::noinline]] bool comes_back(const Conclusion& conclusion, const core::Queue& queue,
                                               const core::Message& message, const Record& record) const;
  [[nodiscard]] bool requeues_to_the_end(const core::Queue& queue, const core::Message& message, const Record& record,
                                         bool is_failure) const;
  void compare_rivals(const Cluster& cluster, const ConsumerSpec& consumer, const core::Queue& queue,
                      const std::string& name, const Rivals& rivals);

  Time duration_;
  bool is_random_;
  bool may_loop_ = false;
  bool restarts_for_ever_;
  // These flags cover every consumer of the queue, since any of them could end a loop of this kind of message.
  bool all_fail_ = true;
  bool all_share_downstream_ = true;
  bool all_end_alike_ = true;
  bool all_nack_ = true;
  bool any_blocks_heartbeats_ = false;
  bool all_outlast_their_channel_ = true;
  bool all_repeat_cut_calls_ = true;
  Time shortest_call_ = never;
};

}  // namespace brokersim
