#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/amqp/frame.hpp"
#include "core/support/sequence_map.hpp"

namespace brokersim::core {

/// A channel's publishes that wait for queues. An ack needs every queue to accept, and one refusal makes a nack.
class Confirms {
 public:
  [[nodiscard]] bool all_decided() const { return undecided_.empty(); }
  [[nodiscard]] bool has_nacks() const { return !nacked_.empty(); }

  void expect(std::uint64_t sequence, std::size_t queues) {
    if (queues == 0) {
      acked_.push_back(sequence);
    } else {
      undecided_.append(sequence, queues);
    }
  }

  void accept(std::uint64_t sequence) {
    if (std::size_t* queues = undecided_.find(sequence); queues != nullptr && --*queues == 0) {
      undecided_.take(sequence);
      acked_.push_back(sequence);
    }
  }

  void refuse(std::uint64_t sequence) {
    if (undecided_.take(sequence)) {
      nacked_.push_back(sequence);
    }
  }

  /// The publish gets neither an ack nor a nack, whatever other queues said or will say.
  void abandon(std::uint64_t sequence) {
    undecided_.take(sequence);
    std::erase(nacked_, sequence);
  }

  /// Passes the new acks and nacks to `send` in as few frames as possible.
  template <typename Send>
  void report(Send send) {
    for (std::vector<std::uint64_t>* list : {&acked_, &nacked_}) {
      if (!std::is_sorted(list->begin(), list->end())) {
        std::sort(list->begin(), list->end());
      }
    }
    report(Frame::Method::ack, acked_, nacked_, send);
    report(Frame::Method::nack, nacked_, acked_, send);
    forget_news();
  }

  void forget_news() {
    acked_.clear();
    nacked_.clear();
  }

 private:
  template <typename Send>
  void report(Frame::Method method, const std::vector<std::uint64_t>& news, const std::vector<std::uint64_t>& opposite,
              Send send) const {
    std::uint64_t cutoff = undecided_.empty() ? std::numeric_limits<std::uint64_t>::max() : undecided_.first_key();
    cutoff = opposite.empty() ? cutoff : std::min(cutoff, opposite.front());
    auto single = std::lower_bound(news.begin(), news.end(), cutoff);
    if (single != news.begin()) {
      send(Frame{.method = method, .multiple = true, .tag = *(single - 1)});
    }
    for (; single != news.end(); ++single) {
      send(Frame{.method = method, .tag = *single});
    }
  }

  SequenceMap<std::size_t> undecided_;
  std::vector<std::uint64_t> acked_;
  std::vector<std::uint64_t> nacked_;
};

}  // namespace brokersim::core
