// The part of a subscription that says which deliveries it holds, and whether it will ever finish them.

#include <fmt/format.h>

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

bool Subscription::is_jammed() const {
  const bool has_no_worker = !has_free_worker() && std::all_of(workers_.begin(), workers_.end(),
                                                               [](const Worker& worker) { return worker.is_gone(); });
  const std::uint64_t window = spec_.polls ? 0 : spec_.prefetch;
  // A polling consumer gets the same message again, as does a consumer that the message takes down. One looping message
  // for each worker is then enough to jam the channel.
  const std::uint64_t loop = is_futility_fatal_ || spec_.polls ? most_workers_ : window;
  return has_no_worker || is_stopped() || process_.is_lost() || (window > 0 && held_.size() >= window) ||
         (loop > 0 && futile_calls_ >= 3 * loop);
}

std::string Subscription::complaint() const {
  if (std::string text = obstacle(); !text.empty()) {
    return text;
  }
  if (std::string text = cluster_.ailment_of(consumer_.queue(), socket_->node()); !text.empty()) {
    return text;
  }
  if (!held_.empty()) {
    return fmt::format("it never settles {} deliveries, the first {}", held_.size(),
                       ledger_.name_of(held_.front().message.ticket));
  }
  if (!has_free_worker()) {
    return "its workers are dead, or wait for an answer that never comes";
  }
  return buffer_.empty()
             ? ""
             : fmt::format("its batch has {} of {} deliveries, and no timeout", buffer_.size(), spec_.batch.size);
}

void Subscription::for_each_in_network(const std::function<void(const core::Message&)>& visit) const {
  if (socket_ != nullptr) {
    socket_->for_each_reply([&](const Reply& reply) {
      if (reply.has_message() && reply.channel == label_) {
        visit(reply.message);
      }
    });
  }
}

void Subscription::for_each_unfinished(const std::function<void(const core::Message&, bool is_handled)>& visit) const {
  for (const Worker& worker : workers_) {
    for (const Worker::Item& item : worker.batch()) {
      visit(item.delivery.message, worker.is_concluding());
    }
  }
  buffer_.for_each([&](const Delivery& delivery) { visit(delivery.message, false); });
  for (const auto& [due, delivery] : delayed_) {
    visit(delivery.message, false);
  }
  for_each_in_network([&](const core::Message& copy) { visit(copy, false); });
}

std::size_t Subscription::in_flight() const {
  std::size_t unfinished = 0;
  for_each_unfinished([&](const core::Message& /*copy*/, bool /*is_handled*/) { ++unfinished; });
  return std::max(unfinished, socket_ != nullptr ? socket_->unacked(label_) : 0);
}

}  // namespace brokersim
