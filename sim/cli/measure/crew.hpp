#pragma once

#include <algorithm>
#include <functional>
#include <future>
#include <list>

#include "sim/cli/measure/clients.hpp"

namespace brokersim::measure {

/// Clients that work at the same time, each with a connection and a thread.
class Crew : Pinned {
 public:
  using Job = std::function<Log(Connection&, const std::atomic<bool>& stop)>;

  ~Crew();

  Connection& connect(const Endpoint& endpoint) { return connections_.emplace_back(endpoint); }
  [[nodiscard]] Connection& front() { return connections_.front(); }
  /// Must not be called while the clients work.
  void for_each(const std::function<void(Connection&)>& visit) {
    std::for_each(connections_.begin(), connections_.end(), visit);
  }

  void start(const Job& job);
  /// Waits until `deadline` or until a client is done, and returns true in the second case. Like `finish`, it throws
  /// what a client threw, or Interrupted.
  bool wait_for_any(Clock::time_point deadline);
  /// Tells the clients to stop, and waits for them.
  std::vector<Log> finish();

 private:
  std::list<Connection> connections_;
  std::atomic<bool> stop_ = false;
  std::vector<std::shared_future<Log>> jobs_;
};

}  // namespace brokersim::measure
