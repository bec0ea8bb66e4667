#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "core/queue/command.hpp"

namespace brokersim::core {

/// What each publisher of a quorum queue believes about the queue.
///
/// The channel refuses a publish, and only once the queue has reported that it is over its limit. That report waits
/// behind the publishes that the channel already has, so a burst overshoots by up to the channel's credit. The queue
/// then takes nothing more until it has fallen well below the limit.
class QuorumSenders {
 public:
  /// With more commands outstanding, a channel takes no more from its connection.
  static constexpr std::uint32_t soft_limit = 32;

  /// Registers the sender if it is new. Returns whether it may publish, and then counts one more outstanding command.
  bool admit(Sender& sender, bool queue_is_full) {
    State* state = find(sender);
    if (state == nullptr) {
      state = &states_.emplace_back(State{&sender, 0, queue_is_full, false});
      all_refusing_ = all_refusing_ && queue_is_full;
    }
    if (state->refusing) [[unlikely]] {
      if (state->ahead_of_news == 0) {
        return false;
      }
      --state->ahead_of_news;
    }
    if (state->outstanding++ >= soft_limit && !state->throttled) {
      set_throttled(*state, true);
    }
    return true;
  }

  void applied(Sender& sender) {
    State* state = find(sender);
    if (state != nullptr && state->outstanding > 0 && --state->outstanding < soft_limit && state->throttled) {
      set_throttled(*state, false);
    }
  }

  void set_refusing(bool refusing) {
    if (!refusing || !all_refusing_) {
      for (State& state : states_) {
        if (refusing && !state.refusing) {
          state.ahead_of_news = state.sender->unread_publishes();
        }
        state.refusing = refusing;
      }
      all_refusing_ = refusing;
    }
  }

  void remove(const Sender& sender) {
    if (State* state = find(sender); state != nullptr && state->throttled) {
      set_throttled(*state, false);
    }
    std::erase_if(states_, [&](const State& state) { return state.sender == &sender; });
  }

  void list(std::set<const Sender*>& senders) const {
    for (const State& state : states_) {
      senders.insert(state.sender);
    }
  }

  void clear() {
    for (State& state : states_) {
      if (state.throttled) {
        set_throttled(state, false);
      }
    }
    *this = {};
  }

 private:
  struct State {
    Sender* sender;
    std::uint32_t outstanding;
    bool refusing;
    bool throttled;
    std::uint32_t ahead_of_news = 0;
  };

  State* find(const Sender& sender) {
    for (State& state : states_) {
      if (state.sender == &sender) {
        return &state;
      }
    }
    return nullptr;
  }

  static void set_throttled(State& state, bool on) {
    state.throttled = on;
    state.sender->throttle(on);
  }

  std::vector<State> states_;
  bool all_refusing_ = false;
};

}  // namespace brokersim::core
