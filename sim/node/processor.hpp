#pragma once

#include <algorithm>

#include "core/routing/route.hpp"
#include "sim/node/profile.hpp"

namespace brokersim {

/// A node's time. Each call books it for one message, after those that are already booked.
class Processor {
 public:
  struct Intake {
    Time done_at;
    /// How long a confirm for it then takes to leave.
    Time answer_delay;
  };

  explicit Processor(const Profile& profile) : profile_(profile) {}

  Intake take_in(Time now, const core::Route& route, const core::Message& message) {
    Time work = route.queues.empty() ? profile_.publish_transient.of_size(message.size) : 0;
    Time answer_delay = profile_.publish_transient.fixed;
    for (const core::Queue* queue : route.queues) {
      const Profile::Costs& costs = profile_.to_publish(*queue, *message.content);
      work += costs.of_size(message.size);
      answer_delay = std::max(answer_delay, costs.fixed);
    }
    intake_free_at_ = std::max(intake_free_at_, now) + work;
    return {intake_free_at_, answer_delay};
  }

  /// When the delivery leaves.
  Time send_out(Time now, const core::Queue& queue, const core::Message& message) {
    const Profile::Costs& costs = profile_.to_deliver(queue);
    outlet_free_at_ = std::max(outlet_free_at_, now) + costs.of_size(message.size);
    return outlet_free_at_ + costs.fixed;
  }

  /// The node stopped, and its bookings with it.
  void clear() { intake_free_at_ = outlet_free_at_ = 0; }

 private:
  const Profile& profile_;
  Time intake_free_at_ = 0;
  Time outlet_free_at_ = 0;
};

}  // namespace brokersim
