#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "core/broker.hpp"
#include "sim/engine/broker_timers.hpp"
#include "sim/jobs/script/step.hpp"

namespace brokersim {

/// A broker that is driven one step at a time. The network takes no time, and writes complete within their step.
class Session final : private core::Host {
 public:
  explicit Session(const core::BrokerConfig& limits = {});

  [[nodiscard]] Time now() const { return engine_.now(); }

  /// Gives the frames that the broker sent to all clients until it was idle again.
  core::List perform(const Step& step);

  /// A queue's counts, effective settings and messages, without touching it. Throws InputError if it does not exist.
  [[nodiscard]] core::Table inspect(const std::string& queue);

 private:
  struct ClientChannel {
    std::string name;
    core::Channel* channel = nullptr;
    bool is_confirming = false;
    std::uint64_t published = 0;
    /// These tags are kept to expand an acknowledgement with `multiple`.
    std::set<std::uint64_t> unconfirmed{};
  };

  struct ClientConnection {
    std::string name;
    core::Connection* connection = nullptr;
    std::map<std::string, ClientChannel*> channels{};
  };

  void send(core::Label connection, core::Label channel, const core::Frame& frame) override;
  void schedule(core::BrokerTimer& timer) override { timers_.schedule(timer); }
  void write(core::Queue& queue, core::Position position, bool /*has_message*/) override {
    writes_.emplace_back(&queue, position);
  }
  void unthrottle(core::Label /*connection*/) override {}
  void observe(const core::Observation& /*observation*/) override {}

  /// Refuses an invalid step before the step changes anything.
  void check(const Step& step) const;
  ClientConnection& connection_of(const Step& step);
  ClientChannel& channel_of(const Step& step);

  template <typename AmqpMethod>
  void act(const Step& step, const AmqpMethod& method);
  void act(const Step& step, const Step::Publish& publish);
  void act(const Step& step, const Step::Disconnect& disconnect);
  void act(const Step& step, const Step::Sleep& sleep);
  void act(const Step& step, const Step::Restart& restart);
  void act(const Step& step, const core::Policy& policy);
  void act(const Step& step, const Step::ClearPolicy& policy);

  void finish_writes();
  void advance(const Step& step, Time span);

  Engine engine_;
  std::deque<core::Content> contents_;
  core::Broker broker_;
  core::VirtualHost& vhost_;
  BrokerTimers timers_;
  std::deque<ClientConnection> connections_;
  std::deque<ClientChannel> channels_;
  std::map<std::string, ClientConnection*> current_connections_;
  std::deque<std::pair<core::Queue*, core::Position>> writes_;
  std::map<const core::Queue*, core::Position> written_;
  std::set<std::string> policy_names_;
  core::List frames_;
  /// Stays set if a step throws, which may leave the broker half changed.
  bool is_midway_ = false;
};

}  // namespace brokersim
