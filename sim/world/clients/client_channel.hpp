#pragma once

#include <string>

#include "sim/world/clients/process.hpp"

namespace brokersim {

/// A channel as an application sees it: opened on each new connection, and again after an error if it is told to.
class ClientChannel : public ChannelClient {
 public:
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] bool is_stopped() const { return open_timer_.is_set() && open_timer_.due() >= forever; }
  [[nodiscard]] bool has_started() const { return has_started_; }
  /// The latest error that the broker closed the channel with, and the number of such errors.
  [[nodiscard]] const std::string& last_error() const { return last_error_; }
  [[nodiscard]] std::uint64_t errors() const { return errors_; }
  /// What keeps the channel from working; empty if nothing does.
  [[nodiscard]] std::string obstacle() const;

  void start_at(Time time) { open_timer_.set(time); }
  /// Closes the channel, and opens it again after `downtime`.
  void close(Time downtime);
  /// Closes the channel until it is started again.
  void retire() {
    close(never);
    has_started_ = false;
  }

  // The channel's process calls these.
  void open(bool at_once);
  void detach();
  void report_loss(bool is_reset);
  void revive();

 protected:
  ClientChannel(Process& process, const ClientSpec& spec, Dice dice);

  [[nodiscard]] Time now() const { return engine_.now(); }
  void send(Request request) {
    request.channel = label_;
    socket_->send(request);
  }

  /// Closes the channel, and opens another in its place.
  void replace();
  /// Like `replace`, but skips the tries that are bound to fail for want of a queue.
  void reopen();

  virtual void on_ready() = 0;
  /// Called before `on_lost`, when the broker closes the channel for an error.
  virtual void on_error(const std::string& /*error*/) {}
  /// Closes the channel after that error, and does what `on_channel_error` says.
  virtual void react_to_error();
  /// `is_reset` means that unread data is lost too. `socket_` is still set if the connection lives.
  virtual void on_lost(bool is_reset) = 0;
  /// Whether opening the channel is bound to fail until a node starts or a queue is declared again.
  [[nodiscard]] virtual bool awaits_queue() const { return false; }

  Process& process_;
  Cluster& cluster_;
  Engine& engine_;
  Ledger& ledger_;
  /// Null unless the channel is open or opening.
  Socket* socket_ = nullptr;
  core::Label label_ = 0;

 private:
  void on_opened() final;
  void on_dismissed(const std::string& error) final;
  void on_open_due();
  void reopen_soon();

  const ClientSpec& spec_;
  Dice dice_;
  bool has_started_ = false;
  bool is_open_ = false;
  bool was_open_ = false;
  std::uint64_t errors_ = 0;
  Time next_first_try_at_ = 0;
  std::string last_error_;
  Deadline open_timer_;
};

}  // namespace brokersim
