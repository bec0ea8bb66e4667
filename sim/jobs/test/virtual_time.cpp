#include <boost/crc.hpp>

#include "sim/jobs/guest/loopback.hpp"
#include "sim/jobs/guest/scratch_folder.hpp"
#include "sim/jobs/test/venue.hpp"

namespace brokersim::test {
namespace {

using guest::Act;
using guest::Guest;

/// A guest names a body by this and its size, which saves sending it twice.
std::int64_t fingerprint_of(std::string_view body) {
  boost::crc_32_type checksum;
  checksum.process_bytes(body.data(), body.size());
  return static_cast<std::int64_t>(body.size() << 32U | checksum.checksum());
}

class VirtualProcess final : public Process {
 public:
  explicit VirtualProcess(std::shared_ptr<Guest> started) : guest_(std::move(started)) {}

  std::string read_output() override { return guest_->read_output(); }
  std::optional<int> exit_status() override { return guest_->exit_status(); }
  void ask_to_stop() override { guest_->tell(guest::News::terminate); }
  void set_paused(bool is_paused) override { guest_->is_paused = is_paused; }
  void kill() override { guest_->kill(); }

 private:
  std::shared_ptr<Guest> guest_;
};

/// One guest runs at a time, and the clock moves only while all wait.
class VirtualTime final : public Venue {
 public:
  VirtualTime(Cluster& cluster, std::deque<guest::Nursery>& nurseries, const Progress& progress,
              const std::vector<CodeLine>* stops)
      : cluster_(cluster), nurseries_(nurseries), progress_(progress), stops_(stops), loopback_(cluster) {}

  void add(serve::Entrance entrance) override { seats_.push_back({std::move(entrance)}); }

  std::unique_ptr<Process> start(std::size_t program) override {
    Seat& seat = seats_[program];
    seat.process = static_cast<std::uint32_t>(guests_.size());
    const Dice dice = cluster_.scenario().dice().with(seat.entrance.program.spec.name).with(seat.process);
    seat.guest =
        guests_.emplace_back(std::make_shared<Guest>(nurseries_[program], dice, seat.process, stops_ != nullptr));
    if (const std::string folder = scratch_.path_for(seat.entrance.program.spec); !folder.empty()) {
      seat.guest->tell(guest::News::scratch, 0, 0, folder);
    }
    for (const CodeLine& stop : stops_ != nullptr ? *stops_ : std::vector<CodeLine>{}) {
      if (stop.process == seat.process) {
        seat.guest->tell(guest::News::stop_at, stop.call);
      }
    }
    return std::make_unique<VirtualProcess>(seat.guest);
  }

  [[nodiscard]] bool has_caller(std::size_t program) const override {
    return loopback_.has_caller(seats_[program].entrance);
  }

  std::optional<Refusal> turn(Time until) override {
    Engine& engine = cluster_.engine();
    for (loopback_.attend();; loopback_.attend()) {
      Time next = std::min(until, loopback_.due());
      for (std::size_t program = 0; program < seats_.size(); ++program) {
        const Time due = seats_[program].guest ? seats_[program].guest->due() : never;
        if (due <= engine.now()) {
          return give_turn(program);
        }
        next = std::min(next, due);
      }
      if (engine.now() >= until) {
        return std::nullopt;
      }
      engine.step(next);
    }
  }

  [[nodiscard]] const CodeLine* publisher_of(std::size_t program, std::string_view body) const override {
    return line_of(program, Act::publish, fingerprint_of(body));
  }
  [[nodiscard]] const CodeLine* acknowledger_of(std::size_t program, std::uint64_t tag) const override {
    return line_of(program, Act::acknowledge, static_cast<std::int64_t>(tag));
  }
  [[nodiscard]] std::string id_of(std::string_view body) const override {
    const auto found = ids_.empty() ? ids_.end() : ids_.find(fingerprint_of(body));
    return found != ids_.end() ? found->second : "";
  }

 private:
  struct Seat {
    serve::Entrance entrance;
    std::shared_ptr<Guest> guest{};
    std::uint32_t process = 0;
    std::map<std::pair<Act, std::int64_t>, CodeLine> lines{};
  };

  [[nodiscard]] const CodeLine* line_of(std::size_t program, Act act, std::int64_t key) const {
    const auto found = seats_[program].lines.find({act, key});
    return found != seats_[program].lines.end() ? &found->second : nullptr;
  }

  std::optional<Refusal> give_turn(std::size_t program) {
    Seat& seat = seats_[program];
    const auto listen = [&](Act act, std::uint32_t number, std::int64_t value, std::string_view bytes) {
      if (act == Act::identify) {
        ids_[value] = bytes;
      } else if (act == Act::publish || act == Act::acknowledge) {
        seat.lines[{act, value}] = {seat.entrance.program.spec.name, act == Act::publish, std::string(bytes),
                                    seat.process, number};
      } else {
        loopback_.take(*seat.guest, seat.entrance, act, number, bytes);
      }
    };
    std::string reason = seat.guest->take_turn(cluster_.engine().now(), listen, progress_);
    return reason.empty() ? std::nullopt : std::optional(Refusal{program, std::move(reason)});
  }

  Cluster& cluster_;
  std::deque<guest::Nursery>& nurseries_;
  const Progress& progress_;
  const std::vector<CodeLine>* stops_;
  guest::ScratchFolder scratch_;
  std::deque<Seat> seats_;
  /// Those that have ended stay, since what they wrote may still be on its way.
  std::vector<std::shared_ptr<Guest>> guests_;
  std::map<std::int64_t, std::string> ids_;
  guest::Loopback loopback_;
};

}  // namespace

std::unique_ptr<Venue> in_virtual_time(Cluster& cluster, std::deque<guest::Nursery>& nurseries,
                                       const Progress& progress, const std::vector<CodeLine>* stops) {
  return std::make_unique<VirtualTime>(cluster, nurseries, progress, stops);
}

}  // namespace brokersim::test
