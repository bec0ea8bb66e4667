#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/world/cluster/cluster.hpp"

namespace brokersim {

class ClientChannel;

/// One instance of a publisher or a consumer.
class ClientInstance : Pinned {
 public:
  virtual ~ClientInstance() = default;

  /// Called before the instance's channels are lost.
  virtual void on_crash() = 0;
  virtual void on_restart() {}
  /// The instance's threads stand still for `span` longer.
  virtual void on_pause(Time /*span*/) {}
  virtual void on_resume() = 0;
  /// Whether the instance is between two calls, and its library does nothing meanwhile.
  [[nodiscard]] virtual bool is_dozing() const { return false; }
  virtual void add_exposure(Exposure& exposure, bool is_crash) const = 0;
  /// Adds the instance's traffic so far: the messages that it has produced, or those that have gone to its queue.
  virtual void add_traffic(Exposure& traffic) const = 0;
};

/// An application's process and its one connection, which it opens again whenever it is lost.
class Process final : public Socket::Owner {
 public:
  /// `spec` is that of the first client instance in the process.
  Process(Cluster& cluster, const ClientSpec& spec, std::uint32_t instance);

  void add(ClientInstance& instance) { instances_.push_back(&instance); }
  void add(ClientChannel& channel) { channels_.push_back(&channel); }

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  /// Null while the process is not connected.
  [[nodiscard]] Socket* socket() const { return socket_; }
  [[nodiscard]] Time heartbeat() const { return heartbeat_; }
  [[nodiscard]] bool is_alive() const { return !restart_timer_.is_set(); }
  [[nodiscard]] bool is_gone() const { return !is_alive() && restart_timer_.due() >= forever; }
  /// Whether the process is down or paused for good, or will never be connected again.
  [[nodiscard]] bool is_lost() const;
  [[nodiscard]] bool is_paused() const { return resume_timer_.is_set(); }
  [[nodiscard]] bool is_running() const { return is_alive() && !is_paused(); }
  /// Whether nothing that a fault did to the process is still going on.
  [[nodiscard]] bool has_recovered() const;
  [[nodiscard]] std::uint64_t connections_lost() const { return connections_lost_; }
  /// How many connections each timeout or error has ended.
  [[nodiscard]] const std::map<std::string, std::uint64_t>& end_reasons() const { return end_reasons_; }
  /// The send or idle timeout that ended the connection of a delivery; `never` if none did.
  [[nodiscard]] Time ending_timeout(bool is_of_current_connection) const {
    return is_of_current_connection ? socket_->ending_timeout() : last_ending_timeout_;
  }
  /// How often the application's own failures took down a worker, a channel or the whole process.
  [[nodiscard]] std::uint64_t breakdowns() const { return restarts_; }
  /// What keeps the process from using its connection; empty if nothing does.
  [[nodiscard]] std::string obstacle() const;

  /// Called when a client instance starts. The first call connects, with no time for the handshake.
  void start();
  /// Called at each call to the library. A library that was dozing only now finds that its connection is gone.
  void wake() {
    if (has_unnoticed_loss_) [[unlikely]] {
      notice_loss();
    }
  }
  /// Uses up a restart, and returns the downtime of what failed: `forever` if no restart is left.
  Time take_restart(const ClientSpec& spec);
  /// Closes the connection, which must be open, and connects again if the process does that.
  void drop_connection();

  /// A retired process does not start again once it has ended, until it is wanted again.
  void set_retired(bool is_retired);
  [[nodiscard]] bool is_retired() const { return is_retired_; }

  // Each of these faults lasts until `until`.
  void reset_connection(Time until);
  void black_hole(Direction direction, Time until);
  void slow_down(Time until, const Distribution& extra_rtt);
  void crash(Time until);
  void pause(Time until);
  /// Records that a handler occupies the thread that serves the connection.
  [[gnu::noinline]] void block_io(Time since, Time until);
  void add_exposure(Exposure& exposure, bool is_crash) const;
  void add_traffic(Exposure& traffic) const;

 private:
  void on_closed(bool is_reset) override;
  void on_blocked(bool is_blocked) override;
  [[nodiscard]] Time gives_up_at(Time opened_at, Time last_heard) const override;
  [[nodiscard]] bool is_dozing() const override;
  [[nodiscard]] bool may_doze() const override { return !spec_.sends_idle_heartbeats; }

  [[nodiscard]] Machine& first_open_machine() const;
  [[nodiscard]] Time reachable_at() const;
  void connect();
  void reconnect(bool has_just_lost);
  [[gnu::noinline]] void notice_loss();
  void lose_channels(bool is_reset);
  void restart();
  void resume();

  Cluster& cluster_;
  Engine& engine_;
  bool has_unnoticed_loss_ = false;
  bool has_started_ = false;
  bool is_retired_ = false;
  Socket* socket_ = nullptr;
  Deadline restart_timer_;
  Deadline resume_timer_;
  const ClientSpec& spec_;
  core::VirtualHost& vhost_;
  Dice dice_;
  core::NodeId home_;
  core::NodeId first_choice_;
  Time heartbeat_;
  std::vector<ClientInstance*> instances_;
  std::vector<ClientChannel*> channels_;
  std::string last_end_reason_;
  Time last_ending_timeout_ = never;
  std::map<std::string, std::uint64_t> end_reasons_;
  std::uint64_t connections_ = 0;
  std::uint64_t connections_lost_ = 0;
  std::uint64_t restarts_ = 0;
  Time away_until_ = 0;
  Time io_blocked_until_ = 0;
  Time slow_until_ = 0;
  Distribution slowness_;
  Deadline connect_timer_;
  Deadline blocked_timer_;
};

}  // namespace brokersim
