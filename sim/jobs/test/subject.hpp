#pragma once

#include "sim/jobs/test/publications.hpp"
#include "sim/jobs/test/supervisor.hpp"
#include "sim/jobs/wire/witness.hpp"
#include "sim/world/world.hpp"

namespace brokersim::test {

/// One program under test, and all that has been seen of it.
struct Subject final : Supervisor::Listener {
  /// What the subjects of one run have in common.
  struct Shared {
    World& world;
    Venue& venue;
    Callback on_connected;
    /// No content is freed before the run ends, so that a late mark still finds its message.
    std::vector<std::unique_ptr<core::Content>> contents{};
    Identities identities{};
    /// The calls that published and acknowledged each message, as far as the venue knows them.
    std::map<Ticket, std::vector<CodeLine>> code{};
    /// Gets each line that a program prints, if it is set.
    std::function<void(const std::string&)> echo{};
    /// When a program last did something that counts as work.
    Time last_activity = 0;
  };

  Subject(Shared& of_all, std::size_t position);

  [[nodiscard]] std::unique_ptr<wire::Witness> make_witness();
  [[nodiscard]] const std::string& name() const { return program.spec.name; }
  /// Tells the faults.
  void count(WireEvent event, std::uint64_t times = 1);
  [[nodiscard]] std::uint64_t count_of(WireEvent event) const { return events.at(static_cast<std::size_t>(event)); }
  void note_activity() { shared.last_activity = shared.world.now(); }
  void on_connected();
  void note_progress() { fruitless_channels = fruitless_requeues = fruitless_starts = 0; }

  void note_requeue(const core::Queue& queue);
  void note_code(Ticket ticket, const CodeLine* line);
  void take_mark(std::string_view kind, const std::string& id);

  void on_line(const std::string& line) override;
  void on_mark_call(const std::string& call) override;
  void on_process_ended(int exit_status, bool was_struck) override;

  Shared& shared;
  std::size_t index;
  Program& program;
  Publications publications;
  Receipts receipts;
  Supervisor supervisor;

  std::array<std::uint64_t, wire_event_names.size()> events{};
  std::uint64_t connections = 0;
  std::uint64_t connections_lost = 0;
  std::uint64_t redelivered = 0;
  std::uint64_t processed = 0;
  std::uint64_t stray_marks = 0;
  std::uint64_t uncounted = 0;
  /// How often each error that the program caused closed a channel or a connection.
  std::map<std::string, std::uint64_t> errors;
  std::uint64_t missed_heartbeats = 0;
  /// Why the broker last turned a connection away.
  std::string refusal;
  /// A consumer of direct replies does not count.
  bool has_subscribed = false;
  bool polls = false;
  /// It has consumed from a queue that outlives it, and so from more than those that its library keeps for itself.
  bool has_lasting_queue = false;
  /// When it last subscribed, or else first connected.
  Time subscribed_at = 0;
  /// The deliveries that it has not settled.
  std::multiset<const Receipts::Receipt*> unsettled;

  // Since its last acknowledgement: channels that ended with deliveries unsettled, requeues, and failed starts.
  std::uint64_t fruitless_channels = 0;
  std::uint64_t fruitless_requeues = 0;
  std::uint64_t fruitless_starts = 0;
  Time first_fruitless_requeue = 0;
  /// The queue of those deliveries.
  const core::Queue* fruitless_queue = nullptr;
};

}  // namespace brokersim::test
