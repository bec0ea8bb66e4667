#pragma once

#include <map>
#include <optional>

#include "core/queue/queue.hpp"
#include "core/support/ring.hpp"
#include "sim/engine/deadline.hpp"
#include "sim/scenario/parameters.hpp"
#include "sim/world/node/disk.hpp"

namespace brokersim {

/// The one log of a node's quorum queues. It writes and syncs what waits, in batches whose limit grows under load.
class WriteAheadLog : Pinned {
 public:
  class Reader {
   public:
    virtual ~Reader() = default;
    virtual void stored(core::NodeId node, core::Queue& queue, std::uint64_t position) = 0;
  };

  WriteAheadLog(Engine& engine, Reader& reader, core::NodeId node, const Disk& disk, const Parameters& parameters,
                const Distribution& fsync, Dice dice);

  void write(core::Queue& queue, core::Position position, std::optional<std::uint32_t> message_size);

  /// How far each queue's commands survive beyond those that it has applied. A batch that was written and not yet
  /// synced outlives the process, but not the power.
  [[nodiscard]] std::map<const core::Queue*, core::Position> surviving(bool power_failed) const;
  void stop();

 private:
  struct Entry {
    core::Queue* queue;
    std::uint64_t position;
    std::optional<std::uint32_t> message_size;
  };

  static constexpr std::size_t smallest_limit = 32;
  static constexpr std::size_t largest_limit = 4096;

  void start_batch();
  void extend_batch();
  void finish_batch();

  Engine& engine_;
  Reader& reader_;
  core::NodeId node_;
  const Disk& disk_;
  const Parameters& parameters_;
  Distribution fsync_;
  Dice dice_;
  Ring<Entry> waiting_;
  /// How many entries at the front of `waiting_` are being synced.
  std::size_t batch_ = 0;
  std::size_t limit_ = smallest_limit;
  std::uint64_t batches_ = 0;
  Time started_at_ = 0;
  /// The time that the disk's sync and the messages' writes add to the current batch.
  Time sync_time_ = 0;
  double write_microseconds_ = 0;
  Time in_page_cache_at_ = 0;
  Deadline timer_;
};

}  // namespace brokersim
