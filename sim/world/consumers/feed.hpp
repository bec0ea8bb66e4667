#pragma once

#include <memory>
#include <vector>

#include "sim/world/consumers/behaviour.hpp"

namespace brokersim {

class Consumer;

/// Why a channel gets nothing more from a queue, in words that follow the consumer's name.
struct Departure {
  std::string why;
  /// The consumer's key that would keep it at work, with its value.
  std::string remedy;
};

/// One queue of one consumer.
class Feed : Pinned {
 public:
  struct Statistics {
    std::uint64_t successes = 0;
    std::uint64_t failures_in_a_row = 0;
    Time last_success_at = 0;
  };

  /// A planned change can move a consumer from one queue to another.
  enum class Use : std::uint8_t { later, current, former };

  Feed(Cluster& cluster, Consumer& consumer, SourceIndex index);

  [[nodiscard]] const Consumer& consumer() const { return consumer_; }
  /// The place of the queue in the consumer's list.
  [[nodiscard]] SourceIndex index() const { return index_; }
  [[nodiscard]] Account account() const { return account_; }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  Statistics& statistics() { return statistics_; }
  /// The latest queue with the name that the consumer uses. It may be deleted.
  [[nodiscard]] const core::Queue& queue() const {
    const core::Queue* successor = queue_->deleted() ? vhost_.find_queue(queue_->name()) : nullptr;
    return successor != nullptr ? *successor : *queue_;
  }
  [[nodiscard]] bool is_modelled() const { return queue().storage() != core::Queue::Storage::none; }
  /// Whether the broker would answer a subscription with NOT_FOUND.
  [[nodiscard]] bool is_missing() const { return queue().deleted() || queue().is_down(); }

  [[nodiscard]] Use use() const { return use_; }
  [[nodiscard]] bool is_in_use() const { return use_ == Use::current; }
  void set_in_use(bool is_wanted) { use_ = is_wanted ? Use::current : is_in_use() ? Use::former : use_; }
  /// Whether the consumer uses the queue, has started, and is or will be running.
  [[nodiscard]] bool is_attended() const;

  /// Looks for the queue, and declares it again if it is gone and the consumer may do so.
  void find_queue(core::NodeId node);
  /// Whether the queue is missing, and the consumer cannot change that.
  [[nodiscard]] bool awaits_queue() const;

  const Behaviour& behaviour_for(std::uint32_t kind) {
    const std::uint32_t place = kind - first_kind_;
    return place < behaviours_.size() && behaviours_[place] ? *behaviours_[place] : add_behaviour(kind);
  }

  /// Whether the consumer will never be subscribed to the queue again.
  [[nodiscard]] bool has_left() const;
  /// That of the first channel to have one.
  [[nodiscard]] Departure departure() const;
  /// Whether none of the consumer's channels will ever finish another message from the queue.
  [[nodiscard]] bool is_jammed() const;

 private:
  [[gnu::noinline]] const Behaviour& add_behaviour(std::uint32_t kind);

  Cluster& cluster_;
  Consumer& consumer_;
  SourceIndex index_;
  core::VirtualHost& vhost_;
  Use use_;
  const core::Queue* queue_;
  Account account_;
  /// By the kind of the message, from the lowest that has come.
  std::uint32_t first_kind_ = 0;
  std::vector<std::unique_ptr<Behaviour>> behaviours_;
  Statistics statistics_;
};

}  // namespace brokersim
