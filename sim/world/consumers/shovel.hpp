#pragma once

#include "sim/world/clients/process.hpp"
#include "sim/world/consumers/worker.hpp"

namespace brokersim {

/// What makes a consumer that publishes onward a shovel: a second connection for the destination, and a supervisor
/// inside a node that stops and starts both connections together.
class Shovel : Pinned {
 public:
  explicit Shovel(ConsumerInstance& instance);

  [[nodiscard]] const ShovelSpec& spec() const { return spec_; }
  [[nodiscard]] Process& destination() { return destination_; }
  /// When the shovel had moved all that it was to, and deleted itself; `never` until then.
  [[nodiscard]] Time deleted_at() const { return deleted_at_; }
  [[nodiscard]] std::uint64_t failures() const { return failures_; }
  [[nodiscard]] const std::string& last_failure() const { return last_failure_; }
  /// What keeps the shovel from moving messages; empty if nothing does.
  [[nodiscard]] std::string obstacle() const;

  // A planned change starts its shovel, and winds it down once the source is empty. It then finishes what it has.
  void begin();
  [[nodiscard]] bool has_emptied_source() const;
  void wind_down();

  /// Whether the shovel may publish another delivery now.
  [[nodiscard, gnu::noinline]] bool may_publish() const;
  /// Whether the destination refuses the delivery, and will each time that it comes back.
  [[nodiscard, gnu::noinline]] bool is_refused_for_good(const Worker::Item& item) const;
  [[gnu::noinline]] void on_published(const core::Message& copy);
  [[gnu::noinline]] void on_settled(const Worker::Item& item);
  /// Called when either of its channels is gone. `error` is the broker's, if there was one.
  [[gnu::noinline]] void on_channel_lost(const std::string& error);

 private:
  enum class State : std::uint8_t { stopped, running, failed, finished };

  void on_cluster_changed();
  void supervise();
  void start();
  /// Declares the end's queue if need be. Gives the reason why the end cannot be used, or an empty text.
  std::string prepare(const ShovelSpec::End& end, core::NodeId node);
  void restart_after_failure();
  [[gnu::noinline]] void stop(Time until);

  ConsumerInstance& instance_;
  const ShovelSpec& spec_;
  Cluster& cluster_;
  Engine& engine_;
  ClientSpec destination_spec_;
  Process destination_;
  State state_ = State::stopped;
  /// How many more deliveries the shovel publishes, and how many more it settles, before it deletes itself.
  std::uint64_t unpublished_ = core::unlimited;
  std::uint64_t unsettled_ = core::unlimited;
  bool has_restarted_ = false;
  /// Since its latest start.
  bool has_published_ = false;
  std::uint64_t failures_ = 0;
  std::string last_failure_;
  Time deleted_at_ = never;
  Deadline timer_;
};

}  // namespace brokersim
