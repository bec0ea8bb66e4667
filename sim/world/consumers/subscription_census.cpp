// The part of a subscription that says which deliveries it holds, and whether it will ever finish them.

#include <fmt/format.h>

#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

bool Subscription::has_left(const Feed& feed) const {
  return !feed.is_in_use() || process_.is_lost() || !departure(feed).why.empty() ||
         (is_stopped() && !instance_.shutdown().is_under_way());
}

Departure Subscription::departure(const Feed& feed) const {
  if (!consumer_.refusal().empty()) {
    return {"the broker closes its connection whenever it subscribes, with " + consumer_.refusal(),
            "global_prefetch: false"};
  }
  if (instance_.shutdown().is_under_way()) {
    return {};
  }
  if (const Source& source = sources_[feed.index()]; source.state == State::dropped) {
    return {source.cancellation + ", and it does not subscribe again", "on_cancel: resubscribe"};
  }
  return departure_.value_or(last_words_.value_or(Departure{}));
}

bool Subscription::is_jammed(const Feed& feed) const {
  const bool has_no_worker = !has_free_worker() && std::all_of(workers_.begin(), workers_.end(),
                                                               [](const Worker& worker) { return worker.is_gone(); });
  const std::uint64_t window = spec_.polls ? 0 : spec_.prefetch;
  const bool shares_window = consumer_.has_global_prefetch() || sources_.size() == 1;
  const auto is_from_feed = [&](const Delivery& delivery) { return delivery.feed == &feed; };
  const std::uint64_t held = shares_window
                                 ? held_.size()
                                 : static_cast<std::uint64_t>(std::count_if(held_.begin(), held_.end(), is_from_feed));
  // A polling consumer gets the same message again, as does a consumer that the message takes down. One looping message
  // for each worker is then enough to jam the channel.
  const std::uint64_t loop = is_futility_fatal_ || spec_.polls ? most_workers_ : window;
  const std::uint64_t futile_calls =
      std::max(sources_[feed.index()].futile_calls, shares_window || is_futility_fatal_ ? futile_calls_ : 0);
  return has_no_worker || has_left(feed) || (window > 0 && held >= window) || (loop > 0 && futile_calls >= 3 * loop);
}

std::string Subscription::complaint(const Feed& feed) const {
  if (std::string text = spec_.shovel ? instance_.shovel()->obstacle() : ""; !text.empty()) {
    return text;
  }
  if (std::string text = departure(feed).why; !text.empty()) {
    return text;
  }
  if (std::string text = obstacle(); !text.empty()) {
    return text;
  }
  if (std::string text = cluster_.ailment_of(feed.queue(), socket_->node()); !text.empty()) {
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

void Subscription::for_each_in_network(const std::function<void(const Delivery&)>& visit) const {
  if (socket_ != nullptr) {
    socket_->for_each_reply([&](const Reply& reply) {
      if (reply.has_message() && !reply.answers_a_publish() && reply.channel == label_) {
        visit(delivery_in(reply));
      }
    });
  }
}

void Subscription::for_each_unfinished(const std::function<void(const Delivery&, bool is_handled)>& visit) const {
  for (const Worker& worker : workers_) {
    for (const Worker::Item& item : worker.batch()) {
      visit(item.delivery, worker.is_concluding());
    }
  }
  buffer_.for_each([&](const Delivery& delivery) { visit(delivery, false); });
  for (const auto& [due, delivery] : delayed_) {
    visit(delivery, false);
  }
  for_each_in_network([&](const Delivery& delivery) { visit(delivery, false); });
}

std::size_t Subscription::buffered(const Feed& feed) const {
  if (sources_.size() == 1) {
    return buffer_.size();
  }
  std::size_t count = 0;
  buffer_.for_each([&](const Delivery& delivery) { count += delivery.feed == &feed ? 1 : 0; });
  return count;
}

std::size_t Subscription::running_calls() const {
  return static_cast<std::size_t>(
      std::count_if(workers_.begin(), workers_.end(), [](const Worker& worker) { return !worker.batch().empty(); }));
}

std::size_t Subscription::in_flight() const {
  std::size_t unfinished = 0;
  for_each_unfinished([&](const Delivery& /*delivery*/, bool /*is_handled*/) { ++unfinished; });
  return std::max(unfinished, socket_ != nullptr ? socket_->unacked(label_) : 0);
}

}  // namespace brokersim
