#include "sim/jobs/test/subject.hpp"

#include <fmt/format.h>

namespace brokersim::test {

Subject::Subject(Shared& of_all, std::size_t position)
    : shared(of_all),
      index(position),
      program(shared.world.deployment().programs[index]),
      publications(shared.world.cluster(), static_cast<std::uint32_t>(shared.world.publishers().size() + index),
                   shared.identities),
      receipts(shared.world.cluster(), static_cast<int>(shared.world.consumers().size() + index), shared.identities),
      supervisor(program, shared.venue, index, shared.world.cluster().engine(), *this) {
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

void Subject::note_requeue(const core::Queue& queue) {
  constexpr std::uint64_t most_at_full_speed = 1000;
  const Time now = shared.world.now();
  first_fruitless_requeue = fruitless_requeues++ == 0 ? now : first_fruitless_requeue;
  fruitless_queue = &queue;
  // A loop is known as such only after some seconds, which in virtual time would take it 100,000 rounds.
  if (fruitless_requeues > most_at_full_speed && shared.world.scenario().is_in_virtual_time()) {
    program.pause(now + 20 * millisecond);
  }
}

void Subject::note_code(Ticket ticket, const CodeLine* line) {
  if (line == nullptr) {
    return;
  }
  std::vector<CodeLine>& lines = shared.code[ticket];
  std::erase_if(lines,
                [&](const CodeLine& each) { return each.program == line->program && each.place == line->place; });
  lines.push_back(*line);
}

void Subject::take_mark(std::string_view kind, const std::string& id) {
  if (id.empty()) {
    return;
  }
  note_activity();
  if (kind == "produced") {
    publications.on_produced(id);
  } else if (kind == "processed") {
    ++(receipts.on_processed(id) ? processed : stray_marks);
  } else if (!receipts.on_failed(id) && kind == "failed") {
    publications.on_failed(id);
  }
}

void Subject::on_line(const std::string& line) {
  if (shared.echo) {
    shared.echo(name() + ": " + line);
  }
  for (const auto& [kind, mark] : shared.world.scenario().marks.by_kind()) {
    if (*mark && (*mark)->pattern) {
      take_mark(kind, (*mark)->pattern->group_in(line).value_or(""));
    }
  }
}

// The kind is `raised` if a wrapped `processed` function has failed.
void Subject::on_mark_call(const std::string& call) {
  const std::string kind = call.substr(0, call.find(' '));
  for (const auto& [known, mark] : shared.world.scenario().marks.by_kind()) {
    if (known == kind && (!*mark || (*mark)->pattern)) {
      if (!*mark) {
        throw InputError(fmt::format("program '{0}' calls brokersim.{1}(). Add `{1}: call` to `marks`", name(), kind));
      }
      return;
    }
  }
  take_mark(kind, call.substr(std::min(call.size(), kind.size() + 1)));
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
