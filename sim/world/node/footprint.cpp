#include "sim/world/node/footprint.hpp"

namespace brokersim {
namespace footprint {
namespace {

/// Bytes for each message, and for each byte of its body.
struct Cost {
  double per_message;
  double per_byte;

  [[nodiscard]] double of(const auto& amount) const { return per_message * amount.messages + per_byte * amount.bytes; }
};

/// A message that a classic queue has in memory, as it has each unacknowledged one.
constexpr Cost classic_memory{4000, 1.2};
/// At any depth, the ready messages of classic queues take at most this for a node, and this more for each queue.
constexpr double classic_node_buffers = 32e6;
constexpr double classic_queue_buffers = 3e6;
constexpr Cost classic_buffered{1300, 0};
constexpr Cost classic_disk{200, 1};

/// A quorum queue keeps an index of all its messages, and the bodies of those in the write-ahead log.
constexpr Cost quorum_index{650, 0};
constexpr Cost quorum_body{0, 1.17};
constexpr double quorum_unacked = 900;
constexpr Cost quorum_disk{260, 1};
/// While a full log is copied to segment files, its messages take more memory than before.
constexpr Cost flush_memory{900, 1.17};
constexpr double flushed_per_second = 60'000;

/// RabbitMQ's `min_wal_roll_over_interval`.
constexpr Time least_forced_interval = 20 * second;

}  // namespace
}  // namespace footprint

Footprint::Footprint(const Engine& engine, const BrokerSpec& spec)
    : engine_(engine), spec_(spec.resources), nodes_(spec.nodes) {}

void Footprint::Tail::append(const core::Message& message) {
  messages.push(message);
  amount.add(1, message.size);
}

void Footprint::Tail::remove(const core::Message& message) {
  if (messages.empty()) {
    return;
  }
  if (messages.front().ticket != message.ticket) {
    ++gone[message.ticket];
    return;
  }
  amount.add(-1, messages.pop().size);
  while (!messages.empty() && gone.contains(messages.front().ticket)) {
    const core::Message oldest = messages.pop();
    amount.add(-1, oldest.size);
    if (--gone[oldest.ticket] == 0) {
      gone.erase(oldest.ticket);
    }
  }
}

Footprint::Amount Footprint::Holding::resident(core::NodeId node) const {
  return {std::min(stored().messages, logged.at(node).messages), std::min(stored().bytes, logged.at(node).bytes)};
}

void Footprint::observe(const core::Observation& observation) {
  using Kind = core::Observation::Kind;
  const double size = observation.message.size;
  if (observation.kind == Kind::published) {
    for (const core::Queue* queue : observation.route->queues) {
      hold(*queue, 1, size);
    }
  } else if (observation.kind == Kind::forwarded || observation.kind == Kind::restored) {
    hold(*observation.queue, 1, size);
  } else if (observation.kind == Kind::left) {
    hold(*observation.queue, -1, size);
    Holding& holding = holdings_[observation.queue->id()];
    if (holding.held.messages <= 0 && !holding.tail.gone.empty()) {
      holding.tail = {};
    } else if (observation.exit != core::Exit::refused && observation.exit != core::Exit::died_with_channel &&
               observation.exit != core::Exit::not_written && observation.exit != core::Exit::queue_down) {
      holding.tail.remove(observation.message);
    }
  } else if (observation.kind == Kind::enqueued && observation.queue->storage() == core::Queue::Storage::log) {
    write(*observation.queue, observation.message);
  }
}

void Footprint::hold(const core::Queue& queue, double copies, double size) {
  holdings_.resize(std::max<std::size_t>(holdings_.size(), queue.id() + 1));
  Holding& holding = holdings_[queue.id()];
  if (std::exchange(holding.queue, &queue) == nullptr) {
    in_use_.push_back(queue.id());
  }
  holding.held.add(copies, size);
}

void Footprint::write(const core::Queue& queue, const core::Message& message) {
  const double size = message.size;
  holdings_.at(queue.id()).tail.append(message);
  for (core::NodeId node = 0; node < nodes_; ++node) {
    Amount& written = logs_.at(node).written;
    if (footprint::quorum_disk.of(written) >= static_cast<double>(spec_.wal_max_size) ||
        written.messages >= static_cast<double>(spec_.wal_max_entries)) {
      // How much of a backlog from before the run is still in the log is not known, so the log is as full as it can be.
      if (engine_.now() == 0) {
        continue;
      }
      roll_over(node);
    }
    written.add(1, size);
    holdings_.at(queue.id()).logged.at(node).add(1, size);
  }
}

void Footprint::roll_over(core::NodeId node) {
  Amount resident;
  for (const std::uint32_t id : in_use_) {
    const Amount part = holdings_[id].resident(node);
    resident = {resident.messages + part.messages, resident.bytes + part.bytes};
    holdings_[id].logged.at(node) = {};
  }
  Log& log = logs_.at(node);
  if (log.written.messages > 0) {
    const double seconds = std::max(resident.messages / footprint::flushed_per_second, 1.0);
    log.flush = {footprint::flush_memory.of(resident), footprint::quorum_disk.of(std::exchange(log.written, {}))};
    log.flushed_at = engine_.now() + static_cast<Time>(seconds * second);
    measure();
  }
}

void Footprint::on_memory_alarm(core::NodeId node) {
  if (Log& log = logs_.at(node); engine_.now() >= log.may_be_forced_at) {
    log.may_be_forced_at = engine_.now() + footprint::least_forced_interval;
    roll_over(node);
  }
}

void Footprint::on_started(core::NodeId node) {
  roll_over(node);
  logs_.at(node) = {};
}

Footprint::Uses Footprint::uses() const {
  using namespace footprint;
  Uses uses{};
  std::array<double, core::most_nodes> classic_messages{};
  for (const std::uint32_t id : in_use_) {
    const Holding& holding = holdings_[id];
    const Amount& held = holding.held;
    if (held.messages <= 0) {
      continue;
    }
    const core::Queue& queue = *holding.queue;
    const double unacked = std::min(static_cast<double>(queue.unacked()), held.messages);
    if (queue.storage() == core::Queue::Storage::log) {
      for (core::NodeId node = 0; node < nodes_; ++node) {
        const Amount resident = holding.resident(node);
        uses.at(node).memory += quorum_index.of(held) + quorum_body.of(resident) + quorum_unacked * unacked;
        uses.at(node).disk += quorum_disk.of(holding.stored()) - quorum_disk.of(resident);
      }
      continue;
    }
    Use& use = uses.at(queue.node());
    const double whole = classic_memory.of(held);
    use.disk += classic_disk.of(held);
    if (queue.storage() == core::Queue::Storage::index) {
      use.memory += whole * unacked / held.messages + std::min(classic_buffered.of(held), classic_queue_buffers);
      classic_messages.at(queue.node()) += whole;
    } else {
      // A delayed-message exchange keeps all its messages in memory.
      use.memory += whole;
    }
  }
  for (core::NodeId node = 0; node < nodes_; ++node) {
    const Use flush = is_flushing(node) ? logs_.at(node).flush : Use{};
    uses.at(node).memory += static_cast<double>(spec_.idle_memory) + flush.memory +
                            std::min(classic_messages.at(node), classic_node_buffers);
    uses.at(node).disk += quorum_disk.of(logs_.at(node).written) + flush.disk;
  }
  return uses;
}

Footprint::Uses Footprint::measure() {
  peaks_ = peaks();
  return uses();
}

Footprint::Uses Footprint::peaks() const {
  Uses peaks = uses();
  for (core::NodeId node = 0; node < nodes_; ++node) {
    peaks.at(node) = {std::max(peaks.at(node).memory, peaks_.at(node).memory),
                      std::max(peaks.at(node).disk, peaks_.at(node).disk)};
  }
  return peaks;
}

}  // namespace brokersim
