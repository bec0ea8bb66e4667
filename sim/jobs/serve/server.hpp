#pragma once

#include <functional>
#include <memory>

#include "sim/jobs/serve/entrance.hpp"

namespace brokersim::serve {

/// Puts a broker on TCP ports of the loopback interface, and moves its clock along with real time. It has one thread.
class Server : Pinned {
 public:
  /// The broker's clock goes `speed` times as fast as the real one.
  explicit Server(Cluster& cluster, double speed = 1);
  ~Server();

  wire::Frontage& frontage();
  /// Takes any free port for 0, and returns the port. Throws InputError.
  std::uint16_t listen(std::uint16_t port, Entrance entrance);
  /// Whether a client waits at the port.
  [[nodiscard]] bool has_caller(std::uint16_t port) const;

  /// Waits for something to do, though for no longer than a fiftieth of a second, and does it.
  void turn();
  /// Ends the wait of `turn`. Any thread may call this.
  void wake();
  /// Moves the broker's clock on at once.
  void advance(Time span);

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

/// The URL that clients get, with the login `guest`.
std::string url_of(std::uint16_t port, const std::string& vhost);

}  // namespace brokersim::serve
