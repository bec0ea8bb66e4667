#pragma once

#include <unordered_map>

#include "sim/jobs/wire/frame_writer.hpp"
#include "sim/jobs/wire/witness.hpp"
#include "sim/world/clients/program.hpp"

namespace brokersim::wire {

inline constexpr std::uint32_t largest_frame = 131'072;
inline constexpr std::uint16_t most_channels = 2047;
inline constexpr std::size_t most_connections = 10'000;
/// A publish to this exchange is a request to the server, if it takes any.
inline constexpr std::string_view control_exchange = "brokersim.control";

/// What all endpoints of one broker share.
struct Frontage : Pinned {
  explicit Frontage(Cluster& served) : cluster(served) {}

  /// Lets the broker do all that takes no time.
  void settle() const {
    while (cluster.engine().step(cluster.engine().now())) {
    }
  }

  Cluster& cluster;
  std::map<std::string, std::string> passwords{{"guest", "guest"}};
  /// The Unix time at which the broker's clock was 0.
  std::int64_t started_at = 0;
  /// Takes a control request, and gives what is left to do once the request has been confirmed. Throws UserError.
  std::function<std::function<void()>(const std::string& verb, const std::string& body, const Socket& from)> control;
  Pool pool;
  std::uint64_t connections = 0;
  std::uint64_t reply_queues = 0;
};

/// The broker's side of one AMQP 0-9-1 connection. It takes and gives bytes, and does no I/O. What it reads goes
/// through a `Socket` like the requests of a described client, so faults, credit and alarms apply alike.
class Endpoint final : private Socket::Owner, private Speaker {
 public:
  enum class Ending : std::uint8_t { none, close, reset };

  /// Without a `node`, the client gets the first one that is up. `on_news` is called when there may be something to
  /// write, or room to read.
  Endpoint(Frontage& frontage, Program& program, std::optional<core::NodeId> node, std::unique_ptr<Witness> witness,
           std::function<void()> on_news);
  /// The endpoint must be finished, unless the broker's engine never runs again.
  ~Endpoint() override;

  void receive(std::string_view bytes);
  /// The client's socket is closed, by either side.
  void hang_up();
  /// Heartbeats and the timeouts of opening and closing go by this clock, and not by the broker's.
  void pass_real_time(Time elapsed);

  [[nodiscard]] bool wants_input() const;
  [[nodiscard]] std::string_view output() const {
    return std::string_view(output_).substr(written_, arrived_ - written_);
  }
  void mark_written(std::size_t bytes);
  /// How the client's socket is to be closed, once the output is written.
  [[nodiscard]] Ending ending() const { return ending_; }
  /// Whether the client has hung up, and the broker knows it.
  [[nodiscard]] bool is_finished() const {
    return has_hung_up_ && (socket_ == nullptr || !socket_->is_open_at_broker());
  }

 private:
  /// What the endpoint waits for. When `closing`, it is for the client's part of a close.
  enum class Stage : std::uint8_t { protocol_header, start_ok, tune_ok, open, running, closing };

  /// A message whose frames have not all come.
  struct Arriving {
    PublishStart start;
    std::optional<core::Table> properties{};
    std::string encoded_properties{};
    std::uint64_t size = 0;
    std::uint64_t received = 0;
    std::string body{};
  };

  /// A channel that the client has opened and not closed, as far as its frames have been read.
  struct ChannelState {
    std::optional<Arriving> arriving;
    /// The queue behind its direct reply-to consumer, and that consumer's tag.
    std::string reply_queue;
    std::string reply_tag;
  };

  /// What the broker has told a channel.
  struct Told {
    /// Every publish up to this one has its confirm.
    std::uint64_t confirmed = 0;
    bool awaits_close_ok = false;
  };

  /// Bytes of the output that are on their way through the socket.
  struct Staged {
    std::size_t size;
    core::Label channel;
    /// Absent for what the broker's channels do not send, such as a heartbeat.
    std::optional<core::Frame> frame;
  };

  // In endpoint.cpp.
  [[nodiscard]] std::uint32_t smallest_frame_max() const;
  /// Returns how many of the bytes it has used.
  std::size_t read_frames(std::string_view bytes);
  void end(Ending how);
  void on_closed(bool is_reset) override;
  [[nodiscard]] Time gives_up_at(Time /*opened_at*/, Time /*last_heard*/) const override { return never; }
  [[nodiscard]] bool is_dozing() const override { return false; }
  [[nodiscard]] bool may_doze() const override { return false; }
  void on_room() override { on_news_(); }
  // An endpoint opens and closes its channels by its own calls.
  void set_up(Socket& /*socket*/, core::Label /*channel*/) override {}
  void on_opened() override {}
  void on_dismissed(const std::string& /*error*/) override {}

  // In handshake.cpp.
  void greet(std::string_view protocol_header);
  void shake_hands(const Call& call);
  void log_in(const StartOk& login);
  void tune(const TuneOk& tuning);
  void open(const std::string& vhost);
  void turn_away(const core::AmqpError& error, MethodId cause);
  [[nodiscard]] bool has_capability(std::string_view name) const;

  // In inbound.cpp. `read_frame` and what it calls throw core::AmqpError.
  void read_frame(std::uint8_t type, core::Label channel, std::string_view payload);
  void read_method(core::Label channel, Call call);
  void read_content(core::Label channel, ChannelState& state, std::uint8_t type, std::string_view payload);
  void read_header(Arriving& arriving, std::string_view payload);
  void finish_publish(core::Label channel, ChannelState& state);
  void send(const Request& request);
  void send(core::Label channel, Call call);

  // In direct_reply.cpp.
  /// Puts the queue behind a reply consumer in the place of its name, or refuses the call.
  void screen_reply_names(ChannelState& state, Call& call);
  void handle(core::Label channel, const core::method::QueueDeclare& method);
  void handle(core::Label channel, const core::method::Consume& method);

  // In calls.cpp: what happens when a request has reached the broker.
  [[nodiscard]] std::vector<Errand> errands(const Request& request) const override;
  void carry_out(Socket& socket, const Request& request) override;
  void carry_out(core::Label channel, const Call& call);
  template <typename ChannelMethod>
  void handle(core::Label channel, const ChannelMethod& method);

  // In outbound.cpp.
  void encode(core::Label channel, const core::Frame& frame) override;
  void encode_confirm(core::Label channel, core::Frame frame);
  void encode_content(FrameWriter& writer, const core::Frame& frame);
  /// Sends a method that the broker's channels do not know.
  void say(core::Label channel, MethodId id, void* fields = nullptr);
  /// Sends what has been appended to the output since it had this size.
  void stage(std::size_t from, core::Label channel, std::optional<core::Frame> frame = {});
  void on_reply(const Reply& reply) override;
  void on_undelivered(const Reply& reply) override;
  void on_blocked(bool is_blocked) override;

  Frontage& frontage_;
  Cluster& cluster_;
  Program& program_;
  std::optional<core::NodeId> node_;
  std::unique_ptr<Witness> witness_;
  std::function<void()> on_news_;
  Socket* socket_ = nullptr;
  Stage stage_ = Stage::protocol_header;
  Ending ending_ = Ending::none;
  bool has_hung_up_ = false;
  /// The client has broken the protocol or has said goodbye, so nothing that it sends counts but its part of a close.
  bool has_finished_sending_ = false;
  /// Nobody can tell where the next frame begins.
  bool is_out_of_step_ = false;
  bool is_closed_in_order_ = false;
  /// The error that is being carried out closes the socket without a frame.
  bool is_error_unspoken_ = false;

  core::Table client_properties_;
  std::string user_;
  TuneOk tuning_{most_channels, largest_frame, 0};

  /// The start of a frame whose rest has not come.
  std::string input_;
  std::unordered_map<core::Label, ChannelState> channels_;
  std::unordered_map<core::Label, Told> told_;
  /// By the tag of their request. Tag 0 only shows that the client is alive.
  std::unordered_map<std::uint64_t, Call> calls_;
  std::uint64_t call_count_ = 0;
  /// The method that is being read or carried out, and the channel that it is for.
  MethodId method_under_way_ = 0;
  core::Label channel_under_way_ = 0;

  /// The output is written up to one offset, has come through the socket up to the next, and is staged beyond that.
  std::string output_;
  std::size_t written_ = 0;
  std::size_t arrived_ = 0;
  Ring<Staged> staged_;
  std::uint64_t first_staged_ = 0;
  /// What the deliveries that have arrived and are not yet written take of the socket's buffer.
  std::int64_t unread_ = 0;

  // These are in real time.
  Time in_stage_for_ = 0;
  Time since_heartbeat_check_ = 0;
  Time since_last_output_ = 0;
  int silent_checks_ = 0;
  bool was_heard_ = true;
  bool has_sign_of_life_in_flight_ = false;
};

}  // namespace brokersim::wire
