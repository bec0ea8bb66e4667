#pragma once

#include <memory>
#include <vector>

#include "sim/ledger/bookkeeper.hpp"
#include "sim/network/socket.hpp"
#include "sim/node/alarm_clock.hpp"
#include "sim/storage/index_file.hpp"
#include "sim/storage/write_ahead_log.hpp"

namespace brokersim {

/// The machine that the broker runs on in a load run. It decides how long things take and which writes survive.
class BrokerNode final : private core::Host {
 public:
  struct Intake {
    Time done_at;
    /// How long a confirm for it then takes to leave.
    Time answer_delay;
  };

  /// Installs the topology. Throws InputError.
  BrokerNode(Engine& engine, const Scenario& scenario, TraceSink* trace);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Scenario& scenario() const { return scenario_; }
  core::Broker& broker() { return broker_; }
  Accounts& accounts() { return accounts_; }
  Ledger& ledger() { return ledger_; }
  Bookkeeper& bookkeeper() { return bookkeeper_; }

  [[nodiscard]] bool is_up() const { return !start_timer_.is_set(); }
  /// When a node that is down will be up.
  [[nodiscard]] Time back_at() const { return is_up() ? engine_.now() : start_timer_.due(); }
  /// Stops it, or keeps it down for longer. `late_publishes` counts what clients send before they notice.
  void stop(FaultKind how, Time downtime, std::uint64_t& late_publishes);
  void count_late_publish() { ++*late_publishes_; }

  Socket& accept(Peer& peer, core::VirtualHost& vhost, Dice dice);
  void disconnect(Socket& socket, core::Connection& connection, Cause cause);
  /// Those that the broker still reads.
  [[nodiscard]] const std::vector<Socket*>& open_sockets() const { return open_sockets_; }

  /// Each books the node for one message, after those that are already booked.
  Intake take_in(core::VirtualHost& vhost, const core::Message& message);
  Time send_out(const core::Queue& queue, const core::Message& message);

 private:
  void send(core::Label connection, core::Label /*channel*/, const core::Frame& frame) override {
    sockets_[connection]->transmit(frame);
  }
  void schedule(core::Alarm& alarm) override { alarms_.schedule(alarm); }
  void write(core::Queue& queue, core::Position position, bool has_message) override;
  void unthrottle(core::Label connection) override { sockets_[connection]->unthrottle(); }
  void observe(const core::Observation& observation) override { bookkeeper_.observe(observation); }

  TraceNames install_topology();
  void start() { broker_.start(engine_.now()); }

  Engine& engine_;
  const Scenario& scenario_;
  Profile profile_;
  core::Broker broker_;
  AlarmClock alarms_;
  Accounts accounts_;
  Ledger ledger_;
  Bookkeeper bookkeeper_;
  WriteAheadLog log_;
  /// By the id of the queue.
  std::vector<std::unique_ptr<IndexFile>> indexes_;
  std::vector<std::unique_ptr<Socket>> sockets_;
  std::vector<Socket*> open_sockets_;
  Time intake_free_at_ = 0;
  Time outlet_free_at_ = 0;
  std::uint64_t* late_publishes_ = nullptr;
  Timer start_timer_;
};

}  // namespace brokersim
