#include "sim/jobs/serve/server.hpp"

#include <fmt/format.h>
#include <poll.h>

// Boost 1.74 uses std::exchange without its header.
#include <utility>
// clang-format off
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
// clang-format on
#include <list>

namespace brokersim::serve {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using Clock = std::chrono::steady_clock;
using Error = boost::system::error_code;
using Ending = wire::Endpoint::Ending;

constexpr Time tick = 20 * millisecond;

tcp::acceptor bound_to(asio::io_context& context, std::uint16_t port) {
  tcp::acceptor acceptor(context, tcp::v4());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  acceptor.bind({asio::ip::address_v4::loopback(), port});
  acceptor.non_blocking(true);
  return acceptor;
}

}  // namespace

struct Door {
  Entrance entrance;
  /// This never listens. It keeps the port while the broker is down, and a client is refused.
  tcp::acceptor keeper;
  std::uint16_t port;
  std::optional<tcp::acceptor> acceptor{};
  bool is_waiting = false;
};

struct Connection : std::enable_shared_from_this<Connection> {
  explicit Connection(tcp::socket accepted) : socket(std::move(accepted)) {}

  tcp::socket socket;
  std::unique_ptr<wire::Endpoint> endpoint;
  bool has_news = false;
  bool awaits_input = false;
  bool awaits_room = false;
};

class Server::Loop {
 public:
  Loop(Cluster& cluster, double speed)
      : frontage(cluster), cluster_(cluster), engine_(cluster.engine()), speed_(speed) {
    frontage.started_at = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  }

  std::uint16_t listen(std::uint16_t port, Entrance entrance) {
    try {
      tcp::acceptor keeper = bound_to(context, port);
      const std::uint16_t taken = keeper.local_endpoint().port();
      review(doors.emplace_back(Door{std::move(entrance), std::move(keeper), taken}));
      return taken;
    } catch (const boost::system::system_error& error) {
      throw InputError(fmt::format("cannot listen on port {}: {}", port, error.code().message()));
    }
  }

  void turn() {
    attend_to_news();
    set_alarm();
    context.run_one();
    context.poll();
    catch_up();
    if (const Time elapsed = real_time() - last_tick_; elapsed >= tick) {
      last_tick_ += elapsed;
      pass_real_time(elapsed);
    }
    attend_to_news();
    for (Door& door : doors) {
      review(door);
    }
    cluster_.forget_closed();
  }

  void advance(Time span) {
    if (span > longest_span - engine_.now()) {
      throw InputError("the broker's clock ends after 10 years");
    }
    leapt_ += span;
    catch_up();
  }

  asio::io_context context{1};
  wire::Frontage frontage;
  std::list<Door> doors;

 private:
  [[nodiscard]] Time real_time() const { return std::chrono::nanoseconds(Clock::now() - start_).count(); }

  void catch_up() {
    const double now = static_cast<double>(real_time()) * speed_;
    const Time limit =
        std::min(leapt_ + static_cast<Time>(std::min(now, static_cast<double>(longest_span))), longest_span);
    while (engine_.step(limit)) {
    }
  }

  void set_alarm() {
    const double next_event = static_cast<double>(engine_.next_time() - leapt_) / speed_;
    const auto due = static_cast<Time>(std::ceil(std::min(next_event, static_cast<double>(last_tick_ + tick))));
    if (due < alarm_due_) {
      alarm_due_ = due;
      alarm_.expires_at(start_ + std::chrono::nanoseconds(due));
      alarm_.async_wait([this](const Error& error) { alarm_due_ = error ? alarm_due_ : never; });
    }
  }

  void pass_real_time(Time elapsed) {
    for (const auto& connection : connections_) {
      // Nobody has missed a heartbeat for the time in which this process itself stood still.
      connection->endpoint->pass_real_time(std::min(elapsed, 10 * tick));
      if (!connection->awaits_input) {
        note_news(*connection);
      }
    }
    frontage.settle();
    connections_.remove_if([](const auto& connection) {
      if (connection->endpoint->is_finished()) {
        connection->endpoint.reset();
      }
      return !connection->endpoint;
    });
    is_out_of_descriptors_ = false;
  }

  void review(Door& door) {
    const Welcome welcome = door.entrance.welcome(cluster_);
    if (welcome == Welcome::refused) {
      door.acceptor.reset();
      return;
    }
    if (!door.acceptor) {
      door.acceptor = bound_to(context, door.port);
      door.acceptor->listen();
    }
    if (welcome == Welcome::kept_waiting || is_out_of_descriptors_) {
      door.acceptor->cancel();
    } else if (!std::exchange(door.is_waiting, true)) {
      door.acceptor->async_accept([this, &door](const Error& error, tcp::socket socket) {
        door.is_waiting = false;
        is_out_of_descriptors_ |= error == asio::error::no_descriptors;
        if (!error) {
          accept(door.entrance, std::move(socket));
        }
      });
    }
  }

  void accept(const Entrance& entrance, tcp::socket socket) {
    Error ignored;
    socket.non_blocking(true, ignored);
    socket.set_option(tcp::no_delay(true), ignored);
    Connection& connection = *connections_.emplace_back(std::make_shared<Connection>(std::move(socket)));
    connection.endpoint =
        std::make_unique<wire::Endpoint>(frontage, entrance.program, entrance.node, entrance.make_witness(),
                                         [this, &connection] { note_news(connection); });
    note_news(connection);
  }

  void note_news(Connection& connection) {
    if (!std::exchange(connection.has_news, true)) {
      with_news_.push_back(connection.shared_from_this());
    }
  }

  void attend_to_news() {
    while (!with_news_.empty()) {
      attending_.swap(with_news_);
      for (const auto& connection : attending_) {
        connection->has_news = false;
        if (connection->socket.is_open()) {
          attend_to(connection);
        }
      }
      attending_.clear();
      frontage.settle();
    }
  }

  /// Returns whether there were any bytes.
  bool read(Connection& connection) {
    Error error;
    const std::size_t size = connection.socket.read_some(asio::buffer(buffer_), error);
    catch_up();
    if (size > 0) {
      connection.endpoint->receive({buffer_.data(), size});
    } else if (error != asio::error::would_block) {
      close(connection);
    }
    return size > 0;
  }

  static void close(Connection& connection) {
    Error ignored;
    connection.socket.close(ignored);
    connection.endpoint->hang_up();
  }

  void attend_to(const std::shared_ptr<Connection>& connection) {
    wire::Endpoint& endpoint = *connection->endpoint;
    Error error;
    if (const std::string_view output = endpoint.output(); !output.empty() && !connection->awaits_room) {
      const std::size_t size = connection->socket.write_some(asio::buffer(output.data(), output.size()), error);
      // What a client sent before it went away must still be read, so a failed write closes nothing.
      endpoint.mark_written(error && error != asio::error::would_block ? output.size() : size);
    }
    if (endpoint.ending() != Ending::none) {
      // The ledger is to hear of the publishes that this end takes with it.
      constexpr int most_reads = 256;
      const bool is_reset = endpoint.ending() == Ending::reset;
      for (int reads = 0; reads < most_reads && connection->socket.is_open() && read(*connection); ++reads) {
      }
      connection->socket.set_option(asio::socket_base::linger(is_reset, 0), error);
      close(*connection);
      return;
    }
    if (!endpoint.output().empty() && !std::exchange(connection->awaits_room, true)) {
      connection->socket.async_wait(tcp::socket::wait_write, [this, connection](const Error& /*error*/) {
        connection->awaits_room = false;
        note_news(*connection);
      });
    }
    if (endpoint.wants_input() && !std::exchange(connection->awaits_input, true)) {
      connection->socket.async_wait(tcp::socket::wait_read, [this, connection](const Error& /*error*/) {
        connection->awaits_input = false;
        if (connection->socket.is_open()) {
          read(*connection);
          note_news(*connection);
        }
      });
    }
  }

  Cluster& cluster_;
  Engine& engine_;
  double speed_;
  Clock::time_point start_ = Clock::now();
  Time leapt_ = 0;
  Time last_tick_ = 0;
  Time alarm_due_ = never;
  asio::steady_timer alarm_{context};
  /// A context that runs out of work stops for good.
  asio::executor_work_guard<asio::io_context::executor_type> keeps_running_{context.get_executor()};
  bool is_out_of_descriptors_ = false;
  std::list<std::shared_ptr<Connection>> connections_;
  std::vector<std::shared_ptr<Connection>> with_news_;
  std::vector<std::shared_ptr<Connection>> attending_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 17U);
};

Server::Server(Cluster& cluster, double speed) : loop_(std::make_unique<Loop>(cluster, speed)) {}
Server::~Server() = default;

wire::Frontage& Server::frontage() { return loop_->frontage; }
std::uint16_t Server::listen(std::uint16_t port, Entrance entrance) { return loop_->listen(port, std::move(entrance)); }
void Server::turn() { loop_->turn(); }
void Server::wake() {
  asio::post(loop_->context, [] {});
}
void Server::advance(Time span) { loop_->advance(span); }

bool Server::has_caller(std::uint16_t port) const {
  return std::any_of(loop_->doors.begin(), loop_->doors.end(), [&](Door& door) {
    pollfd watched{door.acceptor ? door.acceptor->native_handle() : -1, POLLIN, 0};
    return door.port == port && poll(&watched, 1, 0) > 0;
  });
}

// Libraries disagree on what a lone slash means, but all take a URL without a path for the vhost "/".
std::string url_of(std::uint16_t port, const std::string& vhost) {
  std::string url = fmt::format("amqp://guest:guest@127.0.0.1:{}{}", port, vhost == "/" ? "" : "/");
  for (const char letter : vhost == "/" ? std::string() : vhost) {
    const auto code = static_cast<unsigned char>(letter);
    url += std::isalnum(code) != 0 || letter == '-' || letter == '_' || letter == '.' ? std::string(1, letter)
                                                                                      : fmt::format("%{:02X}", code);
  }
  return url;
}

}  // namespace brokersim::serve
