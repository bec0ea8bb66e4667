#pragma once

#include <array>
#include <boost/range/iterator_range_core.hpp>
#include <deque>
#include <optional>

#include "sim/world/consumers/message_marks.hpp"
#include "sim/world/consumers/onward_channel.hpp"
#include "sim/world/consumers/shovel.hpp"
#include "sim/world/consumers/subscription.hpp"
#include "sim/world/consumers/worker_scaling.hpp"

namespace brokersim {

class Shutdown;

/// The channels of one consuming process, and what it remembers.
class ConsumerInstance final : public ClientInstance {
 public:
  struct Statistics {
    std::uint64_t calls = 0;
    /// The busy time of all the instance's workers together.
    Time busy = 0;
  };

  ConsumerInstance(Consumer& consumer, Process& process);
  void start_at(Time time);

  [[nodiscard]] Consumer& consumer() const { return consumer_; }
  [[nodiscard]] Process& process() const { return process_; }
  [[nodiscard]] Shutdown& shutdown() const { return shutdown_; }
  [[nodiscard]] boost::iterator_range<std::deque<Subscription>::const_iterator> subscriptions() const {
    return {subscriptions_.begin(), subscriptions_.end() - spare_subscriptions_};
  }
  /// Each has one worker. Only `WorkerScaling` calls these two.
  const Subscription& add_subscription();
  void remove_subscription();
  /// Null unless the number of workers varies.
  [[nodiscard]] WorkerScaling* scaling() const { return scaling_.get(); }
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  Statistics& statistics() { return statistics_; }

  /// Null unless the consumer does the work of a shovel.
  [[nodiscard]] Shovel* shovel() const { return shovel_.get(); }
  /// Goes on with the deliveries that wait.
  void resume() { on_resume(); }
  OnwardChannel& onward_channel(bool confirms) { return *onward_channels_.at(confirms ? 1 : 0); }
  /// Whether deduplication skips this message. Two branches of a message count as two messages.
  [[nodiscard]] bool has_finished(Ticket ticket, Leg leg);
  [[gnu::noinline]] void mark_finished(Ticket ticket, Leg leg);
  /// Records the trigger for every delivery that the instance has.
  void blame_all(const std::shared_ptr<const std::string>& trigger) const;
  /// Closes the channels that consume, until the process starts again.
  void stop_consuming(const Departure& why);

  // The process's shutdown calls these.
  void wind_down();
  [[nodiscard]] bool has_wound_down() const;
  void count_interrupted_calls();

 private:
  FinishedMarks& finished();
  void on_crash() override;
  void on_restart() override;
  void on_pause(Time span) override;
  void on_resume() override;
  void add_exposure(Exposure& exposure, bool is_crash) const override;
  void add_traffic(Exposure& traffic) const override;

  Consumer& consumer_;
  Process& process_;
  Shutdown& shutdown_;
  std::unique_ptr<Shovel> shovel_;
  std::unique_ptr<WorkerScaling> scaling_;
  Statistics statistics_;
  /// The channels without and with confirms. Each exists only if a handler needs it.
  std::array<std::optional<OnwardChannel>, 2> onward_channels_;
  std::deque<Subscription> subscriptions_;
  /// This many at the end are not in use.
  std::ptrdiff_t spare_subscriptions_ = 0;
  FinishedMarks finished_;
};

}  // namespace brokersim
