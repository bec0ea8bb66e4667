#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/broker.hpp"
#include "sim/engine/deadline.hpp"
#include "sim/world/ledger/bookkeeper.hpp"
#include "sim/world/network/confirm_lag.hpp"
#include "sim/world/network/errand.hpp"
#include "sim/world/network/exposure.hpp"
#include "sim/world/network/link.hpp"
#include "sim/world/network/packets.hpp"
#include "sim/world/node/machine.hpp"
#include "sim/world/node/processor.hpp"
#include "sim/world/node/resource_alarms.hpp"

namespace brokersim {

class Socket;

/// The client's end of a channel.
class ChannelClient : Pinned {
 public:
  virtual ~ChannelClient() = default;

  /// Called when the broker has opened the channel. What `Socket::set_up` sends from here takes no time of its own.
  virtual void set_up(Socket& socket, core::Label channel) = 0;
  /// What `set_up` or `carry_out` asks of queues and of the metadata store for this request, in order.
  [[nodiscard]] virtual std::vector<Errand> errands(const Request& /*request*/) const { return {}; }
  virtual void on_opened() = 0;
  virtual void on_reply(const Reply& reply) = 0;
  /// A delivery or return will never arrive.
  virtual void on_undelivered(const Reply& reply) = 0;
  /// The buffer towards the broker was full and no longer is.
  virtual void on_room() {}
  /// Called when a declaration, or a request that changes a subscription, has reached the broker.
  virtual void carry_out(Socket& /*socket*/, const Request& /*request*/) {}
  /// The broker closed the channel.
  virtual void on_dismissed(const std::string& error) = 0;
};

/// The client's end of all channels of a real program, which speaks AMQP itself. Their labels are their numbers, and
/// every request that reaches the broker goes through `carry_out`.
class Speaker : public ChannelClient {
 public:
  /// Turns the frame into bytes, and calls `Socket::send_encoded`.
  virtual void encode(core::Label channel, const core::Frame& frame) = 0;
};

/// One connection, from its opening to its close. Each end learns in its own time that the other has closed.
class Socket : Pinned {
 public:
  class Owner : Pinned {
   public:
    virtual ~Owner() = default;

    /// `is_reset` means that data which had arrived and was not yet read is lost too.
    virtual void on_closed(bool is_reset) = 0;
    virtual void on_blocked(bool is_blocked) = 0;
    /// When the client gives up on a broker that stays silent, if there are heartbeats.
    [[nodiscard]] virtual Time gives_up_at(Time opened_at, Time last_heard) const = 0;
    /// Whether the client is between two calls, and sends no heartbeats meanwhile.
    [[nodiscard]] virtual bool is_dozing() const = 0;
    [[nodiscard]] virtual bool may_doze() const = 0;
  };

  /// What all connections to a broker share. It must outlive the sockets.
  struct Surroundings {
    Engine& engine;
    core::Broker& broker;
    Ledger& ledger;
    Bookkeeper& bookkeeper;
    Processor& processor;
    const ResourceAlarms& alarms;
    const NetworkSpec& network;
    Time send_timeout;
    /// Called when the broker's end has closed. The cause applies to the publishes that were not yet routed.
    std::function<void(Socket&, core::Connection&, Cause)> disconnect;
    std::function<std::optional<Hindrance>(const Errand&, const core::Connection&)> hindrance_to;
    /// Some node of a cluster is down or cut off. Otherwise nothing hinders an errand.
    bool is_impaired = false;
  };

  Socket(const Surroundings& surroundings, Machine& machine, Owner& owner, core::Connection& connection, Time heartbeat,
         Dice dice);

  [[nodiscard]] core::NodeId node() const { return machine_.id; }

  // The client's end.
  [[nodiscard]] bool has_room() const { return !up_.is_full(); }
  /// With `at_once`, and nothing in the way, the channel is open as if opening it had been part of the handshake.
  void open_channel(ChannelClient& client, core::Label& channel, bool at_once);
  void close_channel(core::Label channel);
  void send(const Request& request);
  /// Frees the room that a reply with a message took in the buffer.
  void mark_read(std::int64_t bytes);
  /// Closes the client's end. What the client has sent still arrives, as when a process dies.
  void hang_up();

  template <typename Method>
  void set_up(core::Label channel, const Method& method) {
    broker_.handle(engine_.now(), *channels_[channel].channel, method);
  }
  /// Names the queue that the channel's basic.get goes to.
  void poll(core::Label channel, const core::Queue& queue) { channels_[channel].polled = &queue; }

  // What a real program's connection needs besides, in speaking.cpp.
  void listen_to(Speaker& speaker);
  /// Call this before the first request of a channel.
  void expect_channel(core::Label channel);
  void reopen_channel(core::Label channel);
  /// Null if the channel is not open in the broker.
  [[nodiscard]] core::Channel* open_channel_at(core::Label channel) const;
  [[nodiscard]] const core::Connection& connection() const { return connection_; }
  /// Gives the broker a publish or a settlement.
  void pass_to_broker(const Request& request);
  /// Closes the channel or the connection, as the error's code says.
  void refuse(core::Label channel, const core::AmqpError& error);
  /// The speaker gets a reply with this number as its tag when the frame arrives.
  void send_encoded(std::uint64_t number, const core::Frame& frame);
  /// Both ends have agreed to close.
  void close_in_order() { close_broker_end(Cause::uncommitted); }
  /// The program has closed its socket.
  void leave();
  /// The program has missed its heartbeats. The broker does not notice while it is not reading.
  void miss_heartbeats();
  [[nodiscard]] bool is_open_at_broker() const { return broker_end_is_open_; }
  [[nodiscard]] Cause end_cause() const { return end_cause_; }
  void add_exposure(Exposure& exposure) const;
  void list_channels(std::set<const core::Sender*>& channels) const;
  /// Both ends must be closed. After the engine's next `forget_cancelled`, the socket may be destroyed.
  void cancel_timers();

  // The broker's end.
  void transmit(core::Label channel, const core::Frame& frame);
  void unthrottle();
  void unblock();
  /// Called when nodes have started, stopped or been cut off.
  void review_errands();
  [[nodiscard]] std::uint32_t unread_publishes(core::Label channel) const;

  // The faults, in interruptions.cpp. `reset` tells both ends at once, and loses all that is between them.
  void reset();
  /// The broker stopped, and the client finds out at `noticed_at`, or sooner by its heartbeats.
  void orphan(Time noticed_at, bool is_clean);
  void withhold_confirms() { withholds_confirms_ = true; }
  void black_hole(Direction direction, Time until);
  void slow_down(Time until, const Distribution& extra_rtt);
  void freeze_broker(Time until);
  /// The client neither reads nor sends heartbeats.
  void freeze_client(Time since, Time until);

  /// Adds to `caught` the publishes and deliveries that are sent before `until`.
  void count_traffic(Time until, Exposure& caught);

  /// At the end of a run, loses what is on its way to channels that the client has closed.
  void drop_strays();

  /// Whether a resource alarm blocks the connection.
  [[nodiscard]] bool is_blocked() const { return is_blocked_; }
  [[nodiscard]] bool is_silent() const { return engine_.now() < std::max(up_silence_.until, down_silence_.until); }
  [[nodiscard]] bool is_sound() const {
    return broker_end_is_open_ && !is_blocked_ && !is_silent() && (!is_forgotten_ || up_.empty());
  }
  /// Why the connection ended, if a timeout or an error ended it and not a fault; otherwise empty.
  [[nodiscard]] const std::string& end_reason() const { return end_reason_; }
  /// The send or idle timeout that has ended the connection, whether or not the client knows; `never` if none has.
  [[nodiscard]] Time ending_timeout() const { return ending_timeout_; }
  /// Why the broker does not answer the channel; empty if it does.
  [[nodiscard]] std::string hindrance_of(core::Label channel) const;
  [[nodiscard]] std::size_t requests_in_flight() const { return up_.in_flight().size(); }
  [[nodiscard]] std::size_t unacked(core::Label channel) const;
  /// Publishes that the broker has not yet routed.
  void for_each_publish(const std::function<void(const Request&)>& visit) const;
  void for_each_reply(const std::function<void(const Reply&)>& visit) const;

 private:
  /// RabbitMQ's credit from a connection's reader to each channel.
  static constexpr int initial_credit = 400;
  static constexpr int credit_batch = 200;

  /// What a channel has to do before it can go on, and what has come for it meanwhile.
  struct Wait {
    std::vector<Errand> errands;
    std::size_t done = 0;
    Time times_out_at = never;
    std::string reason;
    /// The first is the request that the errands are for.
    Ring<Request> postponed;
  };

  struct ChannelState {
    ChannelClient* client;
    /// Null until the broker has opened it.
    core::Channel* channel = nullptr;
    const core::Queue* polled = nullptr;
    bool client_end_is_open = true;
    int credit = initial_credit;
    int credit_owed = 0;
    int credit_withheld = 0;
    /// The error that the broker closed the channel with, and that error with the name of the message to blame.
    std::string error{};
    std::shared_ptr<const std::string> trigger{};
    std::unique_ptr<Wait> wait{};
  };

  /// A span in which one end hears nothing from the other.
  struct Silence {
    Time last_heard = 0;
    Time until = 0;
  };

  [[nodiscard]] bool may_read() const { return starved_channels_ == 0 && !is_blocked_; }
  [[gnu::flatten]] void read_requests();
  [[gnu::noinline]] void make_room();
  void read_ahead();
  [[nodiscard]] bool is_saturated() const;
  void wake_reader();
  [[gnu::noinline]] void block();
  void carry_out(const Request& request);
  void act_on(ChannelState& state, const Request& request);
  void hand_over(ChannelState& state, const Request& request);
  [[gnu::noinline]] void manage(const Request& request);
  [[gnu::noinline]] void note_error(ChannelState& state, std::string_view error);
  [[gnu::noinline]] void pass_on_news(const Reply& reply);
  [[gnu::noinline]] void release_confirms();
  void publish(ChannelState& state, const Request& request);
  void open_broker_channel(core::Label channel);
  void grant_credit(ChannelState& state, int credit);
  void push_reply(Time departure, const Reply& reply);
  /// Takes a hold for a reply with a message, and room in the buffer.
  void load(const Reply& reply);
  [[gnu::noinline]] void have_encoded(core::Label channel, const core::Frame& frame);
  void wake_client();
  [[gnu::flatten]] void write_replies();
  void pass_on(const Reply& reply);
  void close_broker_end(Cause cause);
  void close_client_end();
  [[gnu::noinline]] void note_reading(std::int64_t bytes);
  void lose(const Reply& reply);
  void lose(const Request& request, Cause cause);

  [[gnu::noinline]] void tell_witnesses(std::uint64_t Exposure::*count);
  void extend(Silence& silence, Time last_traffic, Time since, Time until) const;
  void watch_client(Time since, Time until, bool is_unreachable);
  void watch_broker(Time until, bool is_unreachable);
  void give_client_up();
  void give_broker_up();
  [[nodiscard]] Time heartbeat_verdict(Time last_heard) const;

  // These are defined in errands.cpp.
  [[nodiscard]] std::vector<Errand> errands_for(const ChannelState& state, const Request& request) const;
  /// Holds the request up if it needs errands, and returns whether it did.
  [[gnu::noinline]] bool waits_for_errands(ChannelState& state, const Request& request);
  [[gnu::noinline]] void postpone(ChannelState& state, const Request& request);
  void run_errands(core::Label channel);
  void fail_errand(core::Label channel, const core::AmqpError& error);
  void end_wait(core::Label channel);

  // These are defined in timeouts.cpp.
  void close_by_broker(Cause cause, std::string reason);
  [[gnu::noinline]] void start_send_timeout();
  void give_up_sending();
  [[nodiscard]] Time last_traffic() const;
  void watch_idleness();
  void check_doze();
  void check_idleness();
  [[gnu::noinline]] void write_into_the_void(Deadline& watchdog);

  const Surroundings& surroundings_;
  Machine& machine_;
  Engine& engine_;
  core::Broker& broker_;
  Ledger& ledger_;
  Bookkeeper& bookkeeper_;
  Processor& processor_;
  Owner& owner_;
  /// Null unless the client is a real program.
  Speaker* speaker_ = nullptr;
  core::Connection& connection_;
  /// By the label of the channel.
  std::vector<ChannelState> channels_;
  int starved_channels_ = 0;
  /// The node is taking in the first request, and is done when `up_timer_` fires.
  bool is_taking_in_ = false;
  bool withholds_confirms_ = false;
  bool is_blocked_ = false;
  bool client_is_waiting_ = false;
  bool client_end_is_open_ = true;
  bool broker_end_is_open_ = true;
  /// The path has dropped the connection, and has told neither end.
  bool is_forgotten_ = false;
  bool is_reset_by_broker_ = false;
  /// How many requests at the front have left the buffer for the broker's mailboxes.
  std::size_t read_ahead_ = 0;
  Time client_reads_from_ = 0;
  Time ending_timeout_ = never;
  /// The exposure of each fault that is going on, and when that fault ends.
  std::vector<std::pair<Exposure*, Time>> witnesses_;
  Processor::Stream stream_;
  ConfirmLag confirm_lag_;
  Timer up_timer_;
  Timer down_timer_;

  Link<Request> up_;
  Link<Reply> down_;
  /// The cause of loss for a publish that is sent after the broker's end has closed.
  Cause end_cause_ = Cause::none;

  Time opened_at_;
  Time heartbeat_;
  Silence up_silence_;
  Silence down_silence_;
  Cause silence_cause_ = Cause::none;
  Deadline broker_watchdog_;
  Deadline client_watchdog_;
  Deadline errand_timer_;
  Deadline send_timer_;
  Deadline doze_timer_;
  Deadline idle_timer_;
  std::int64_t read_while_full_ = 0;
  std::string end_reason_;
};

}  // namespace brokersim
