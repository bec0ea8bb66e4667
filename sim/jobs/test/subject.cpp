#include "sim/jobs/test/subject.hpp"

namespace brokersim::test {

Subject::Subject(Shared& of_all, std::size_t index)
    : shared(of_all),
      program(shared.world.deployment().programs[index]),
      publications(shared.world.cluster(), static_cast<std::uint32_t>(shared.world.publishers().size() + index),
                   shared.identities),
      receipts(shared.world.cluster(), static_cast<int>(shared.world.consumers().size() + index), shared.identities),
      supervisor(program, shared.world.cluster().engine(), *this) {
  program.add_exposure = [this](Exposure& exposure) {
    supervisor.read_output();
    exposure.publishes += publications.unfinished();
    exposure.deliveries += receipts.awaited_marks();
  };
}

void Subject::count(WireEvent event, std::uint64_t times) {
  events.at(static_cast<std::size_t>(event)) += times;
  note_activity();
  for (Fault& fault : shared.world.faults()) {
    fault.count(program.spec, event, times);
  }
}

void Subject::on_connected() {
  note_activity();
  supervisor.read_output();
  publications.on_mishap(Cause::none);
  subscribed_at = ++connections == 1 ? shared.world.now() : subscribed_at;
  shared.on_connected();
}

void Subject::on_line(const std::string& line) {
  const Marks& marks = shared.world.scenario().marks;
  const auto id_by = [&](const std::optional<Pattern>& mark) {
    std::string id = mark ? mark->group_in(line).value_or("") : "";
    if (!id.empty()) {
      note_activity();
    }
    return id;
  };
  if (const std::string id = id_by(marks.produced); !id.empty()) {
    publications.on_produced(id);
  }
  if (const std::string id = id_by(marks.failed); !id.empty() && !receipts.on_failed(id)) {
    publications.on_failed(id);
  }
  if (const std::string id = id_by(marks.processed); !id.empty()) {
    ++(receipts.on_processed(id) ? processed : stray_marks);
  }
}

void Subject::on_process_ended(int exit_status, bool was_struck) {
  note_activity();
  if (was_struck || exit_status != 0) {
    publications.on_mishap(Cause::publisher_crash);
  }
  receipts.on_process_ended();
  const auto is_over = [&](const Fault& fault) {
    return fault.fired() == 0 || fault.over_at() < supervisor.started_at();
  };
  const std::deque<Fault>& faults = shared.world.faults();
  fruitless_starts += !was_struck && exit_status != 0 && std::all_of(faults.begin(), faults.end(), is_over) ? 1 : 0;
  // A service that only publishes has done its work when it exits with 0.
  if (!was_struck && exit_status == 0 && !has_subscribed && !polls) {
    supervisor.retire();
  }
}

}  // namespace brokersim::test
