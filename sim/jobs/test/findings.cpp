#include "sim/jobs/test/findings.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/results/names.hpp"

namespace brokersim::test {
namespace {

using Kind = Objection::Kind;

std::uint64_t errors_of(const Subject& subject) {
  return std::accumulate(subject.errors.begin(), subject.errors.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const auto& error) { return sum + error.second; });
}

Json describe(const Subject& subject) {
  const Supervisor& process = subject.supervisor;
  const std::optional<int> status = process.exit_status();
  return object_of({{"ended", status                 ? fmt::format("exit {}", *status)
                              : process.is_running() ? "running"
                              : process.starts() > 0 ? "by a fault"
                                                     : "not started"},
                    {"exit_status", status ? Json(*status) : Json()},
                    {"starts", process.starts()},
                    {"connections", subject.connections},
                    {"connections_lost", subject.connections_lost},
                    {"produced", subject.publications.count()},
                    {"published", subject.count_of(WireEvent::publish)},
                    {"enqueued", subject.count_of(WireEvent::enqueued)},
                    {"confirmed", subject.count_of(WireEvent::confirmed)},
                    {"delivered", subject.count_of(WireEvent::delivered)},
                    {"redelivered", subject.redelivered},
                    {"acked", subject.count_of(WireEvent::acked)},
                    {"processed", subject.processed},
                    {"channel_errors", errors_of(subject)}});
}

/// Returns whether the marks leave nothing about this program to trust.
bool note_evidence(const Subject& subject, const Marks& marks, std::vector<std::string>& notes) {
  const auto note = [&](bool applies, std::string_view pattern, std::uint64_t count = 0) {
    if (applies) {
      notes.push_back(fmt::format(fmt::runtime(pattern), subject.name(), grouped(count)));
    }
    return applies;
  };
  const Publications& publications = subject.publications;
  const bool has_silent_publisher =
      note(!marks.produced && publications.count() > 0,
           "Without marks.produced, a message that '{0}' meant to publish is counted only if it was seen on the wire.");
  const bool has_silent_consumer = note(
      !marks.processed && subject.count_of(WireEvent::delivered) > 0,
      "Without marks.processed, the wire shows only that '{0}' acknowledged a message, and not that it did the work.");
  const bool has_gaps = note(marks.produced && publications.unmarked() > 0,
                             "Messages of '{0}' without a `produced` mark are judged by the wire alone: {1} in all.",
                             publications.unmarked());
  note(publications.merged_by_body() > 0,
       "{1} publishes of '{0}' have no id, and were taken for resends because their bodies were equal. Give them a "
       "message_id.",
       publications.merged_by_body());
  note(subject.stray_marks > 0, "`processed` marks of '{0}' that name no message that it was delivered: {1} in all.",
       subject.stray_marks);
  note(subject.uncounted > 0, "What '{0}' published to marks.ignored_exchanges is not counted: {1} in all.",
       subject.uncounted);
  note(subject.missed_heartbeats > 0, "The broker closed connections of '{0}' for missed heartbeats: {1} in all.",
       subject.missed_heartbeats);
  note(subject.supervisor.is_running() && !subject.program.spec.is_service(),
       "'{0}' had not exited when the run ended. A service needs `restart_after`.");
  note(subject.supervisor.starts() > 0 && !subject.program.is_present && !subject.supervisor.exit_status(),
       "A fault ended '{0}' for good. What it had yet to produce is not counted.");
  return !has_silent_publisher && !has_silent_consumer && !has_gaps;
}

/// The ledger counts as processed what was only acknowledged.
void set_apart(Json& fates, std::uint64_t acked) {
  fates["processed"] = fates["processed"].get<std::uint64_t>() - acked;
  fates["acked"] = acked;
}

Json flow_of(const Subject& subject, const FateCounts& others) {
  const std::uint64_t unprocessed = std::accumulate(others.begin(), others.end(), std::uint64_t{0});
  Json flow{{"processed", subject.publications.count() - unprocessed}};
  for (const Fate fate : {Fate::pending, Fate::unmodelled, Fate::failed, Fate::lost}) {
    flow[name_of(fate)] = others[fate];
  }
  return flow;
}

void object_to_process(const Subject& subject, Objections& objections) {
  const std::string& name = subject.name();
  if (const std::optional<int> status = subject.supervisor.exit_status();
      status.value_or(0) != 0 && !subject.program.spec.is_service()) {
    objections.push_back({.kind = Kind::program_failed,
                          .subject = name,
                          .text = fmt::format("program '{}' failed with exit status {}", name, *status),
                          .path = {"programs", name, "exit_status"},
                          .expected = "0"});
  }
  if (const std::uint64_t errors = errors_of(subject); errors > 0) {
    const auto commonest =
        std::max_element(subject.errors.begin(), subject.errors.end(),
                         [](const auto& one, const auto& other) { return one.second < other.second; });
    objections.push_back(
        {.kind = Kind::channel_error,
         .subject = name,
         .text = fmt::format("program '{}' caused {} {}", name,
                             errors == 1 ? "a channel error:" : grouped(errors) + " channel errors, such as",
                             commonest->first),
         .path = {"programs", name, "channel_errors"},
         .expected = "0",
         .is_also_accepted_by = [](const NamedPaths& named) { return named.contains({"channel_errors"}); }});
  }
  World& world = subject.shared.world;
  world.cluster().broker().for_each_queue([&](const core::Queue& queue) {
    if (!subject.program.is_present && queue.ready() > 0 && queue.consumer_count() == 0 &&
        subject.program.queues.contains(world.cluster().accounts().of(queue))) {
      objections.push_back(
          {.kind = Kind::client_gone,
           .subject = name,
           .text = fmt::format("program '{}' has ended, with {} left in queue '{}'", name, grouped(queue.ready()),
                               queue.name()),
           .path = {"messages", "processed"},
           .expected = "no consumer gone with work left",
           .is_also_accepted_by = accepted_by_progress_of(world.cluster().accounts().name_of(queue), name)});
    }
  });
}

// The end of the time decides nothing against messages that are flowing, and nothing for those that are not.
void object_to_time_limit(const std::deque<Subject>& subjects, const Json& result, Objections& objections) {
  const Subject::Shared& shared = subjects.front().shared;
  const double longest = std::min(5.0, to_seconds(shared.world.now()) / 4);
  const Json& oldest = result["oldest_unfinished"];
  std::string what = oldest["age_seconds"] > longest
                         ? fmt::format("{} had been unfinished for {} s", oldest["message"].get<std::string>(),
                                       rounded(oldest["age_seconds"]))
                         : "";
  for (const Subject& subject : subjects) {
    const bool is_subscribed = !subject.program.subscriptions().empty() || subject.polls;
    if (what.empty() && subject.supervisor.is_running() && !subject.program.spec.is_service() && !is_subscribed) {
      what = fmt::format("'{}' had not exited", subject.name());
    }
    if (what.empty() && subject.program.is_present && !is_subscribed &&
        to_seconds(shared.world.now() - shared.last_activity) > longest) {
      what = fmt::format("'{}' was neither subscribed nor publishing", subject.name());
    }
  }
  if (!what.empty()) {
    objections.push_back({.kind = Kind::unfinished,
                          .text = fmt::format("when the duration was over, {}", what),
                          .path = {"outcome"},
                          .expected = "drained",
                          .is_also_accepted_by = names_progress,
                          .is_undecided = true});
  }
}

// Messages that came to harm are judged as such. Only those that are left over would pass unnoticed.
void object_to_idleness(const std::deque<Subject>& subjects, const Json& result, Objections& objections) {
  const Json& messages = result["messages"];
  const auto has_finished_any = [](const Subject& subject) {
    return subject.count_of(WireEvent::acked) + subject.processed > 0;
  };
  if (messages["parked"] == 0 || messages["processed"] != 0 || messages["acked"] != 0 ||
      std::any_of(subjects.begin(), subjects.end(), has_finished_any)) {
    return;
  }
  for (const Subject& subject : subjects) {
    if (subject.program.spec.is_service() && (subject.has_subscribed || subject.polls)) {
      const bool got_any = subject.count_of(WireEvent::delivered) > 0;
      objections.push_back(
          {.kind = got_any ? Kind::nothing_finished : Kind::unreachable_consumer,
           .subject = subject.name(),
           .text = fmt::format("service '{}' {} no message, and {} are left in other queues", subject.name(),
                               got_any ? "finished" : "got", grouped(messages["parked"])),
           .path = {"messages", "processed"},
           .expected = "every service at work",
           .is_also_accepted_by = names_progress});
    }
  }
}

// A message that waits for another try is in no queue that anyone reads, and is not parked for all that.
void object_to_waiting_retries(const std::deque<Subject>& subjects, Objections& objections) {
  Cluster& cluster = subjects.front().shared.world.cluster();
  const auto is_consumed = [&](const core::Queue* queue) {
    return std::any_of(subjects.begin(), subjects.end(), [&](const Subject& subject) {
      return subject.program.queues.contains(cluster.accounts().of(*queue));
    });
  };
  std::string what;
  cluster.broker().for_each_copy([&](const core::Queue& queue, const core::Entry& entry, core::Place /*place*/) {
    const auto& address = queue.settings().dead_letters;
    const Leg source = cluster.ledger().paths().source_of(*entry.message.content);
    if (!what.empty() || !address || entry.expiry == never || source.account == unrouted || is_consumed(&queue)) {
      return;
    }
    const core::Content& letter =
        entry.message.content->dead_lettered(queue.name(), core::DeathReason::expired, *address, 0);
    const std::vector<core::Queue*>& targets = queue.vhost().route(letter).queues;
    if (std::any_of(targets.begin(), targets.end(), is_consumed)) {
      what = fmt::format("{} was still waiting in '{}' for another try", cluster.ledger().name_of(entry.message.ticket),
                         queue.name());
    }
  });
  if (!what.empty()) {
    objections.push_back({.kind = Kind::unfinished,
                          .text = "when the run ended, " + what,
                          .path = {"messages", "parked"},
                          .expected = "0",
                          .is_also_accepted_by = names_progress,
                          .is_undecided = true});
  }
}

/// A fault that struck a misspelt name would test nothing.
void check_targets_were_declared(World& world) {
  const std::vector<std::string>& queues = world.cluster().accounts().names();
  for (std::size_t index = 0; index < world.faults().size(); ++index) {
    const Fault& fault = world.faults()[index];
    for (const std::string& target : fault.spec().targets) {
      if (fault.fired() > 0 && victim_of(fault.spec().kind) == Victim::queue &&
          std::find(queues.begin(), queues.end(), target) == queues.end()) {
        throw InputError(fmt::format("faults[{}]: no program declared a queue '{}'. {}", index, target,
                                     suggestion(target, {queues.begin() + 1, queues.end()})));
      }
    }
    const core::Broker& intact = world.cluster().bookkeeper().intact_topology().broker();
    for (const std::string& target :
         victim_of(fault.spec().kind) == Victim::exchange ? fault.spec().targets : std::vector<std::string>{}) {
      const auto has_it = [&](const auto& vhost) {
        return std::any_of(vhost.second.exchanges().begin(), vhost.second.exchanges().end(),
                           [&](const auto& each) { return qualified_name(vhost.first, each.first) == target; });
      };
      if (fault.fired() > 0 && std::none_of(intact.vhosts().begin(), intact.vhosts().end(), has_it)) {
        throw InputError(fmt::format("faults[{}]: no program declared an exchange '{}'", index, target));
      }
    }
  }
}

}  // namespace

void add_programs(Json& result, const std::deque<Subject>& subjects, const Biographer& biographer) {
  const Subject::Shared& shared = subjects.front().shared;
  const Ledger& ledger = shared.world.cluster().ledger();
  std::vector<std::uint64_t> acked_by_publisher(ledger.names().publishers.size());
  for (const auto& [name, life] : biographer.lives()) {
    acked_by_publisher[static_cast<std::size_t>(name.publisher)] +=
        life.ending() && life.ending()->worst.fate == Fate::processed && !life.was_processed() ? 1 : 0;
  }
  const std::uint64_t acked = std::accumulate(acked_by_publisher.begin(), acked_by_publisher.end(), std::uint64_t{0});
  set_apart(result["messages"], acked);

  Json programs = Json::object();
  std::vector<std::string> notes;
  std::uint64_t errors = 0;
  bool is_exact = true;
  for (const Subject& subject : subjects) {
    if (result.contains("plots")) {
      result["plots"]["flows"][subject.name()] =
          flow_of(subject, ledger.totals().unprocessed[shared.world.publishers().size() + programs.size()]);
    }
    append(programs, subject.name(), describe(subject));
    errors += errors_of(subject);
    is_exact &= note_evidence(subject, shared.world.scenario().marks, notes);
  }
  for (std::size_t publisher = 0; publisher < acked_by_publisher.size() && result.contains("plots"); ++publisher) {
    set_apart(result["plots"]["flows"][ledger.names().publishers[publisher]], acked_by_publisher[publisher]);
  }
  notes.insert(notes.end(), result["notes"].begin(), result["notes"].end());
  result["notes"] = notes;
  append(result,
         {{"programs", std::move(programs)}, {"channel_errors", errors}, {"evidence", is_exact ? "marks" : "wire"}});
}

Objections objections_to(const std::deque<Subject>& subjects, const std::vector<std::uint64_t>& unmarked,
                         const Json& result) {
  World& world = subjects.front().shared.world;
  check_targets_were_declared(world);
  Objections objections;
  for (std::size_t index = 0; index < subjects.size(); ++index) {
    const Subject& subject = subjects[index];
    object_to_process(subject, objections);
    if (subject.publications.ambiguous() > 0) {
      objections.push_back(
          {.kind = Kind::marks_unmatched,
           .subject = subject.name(),
           .text = fmt::format(
               "messages of '{}' are alike, so a resend cannot be told from a new one. Give each a message_id",
               subject.name()),
           .path = {"messages", "produced"},
           .expected = "messages that can be told apart",
           .is_undecided = true});
    }
    if (unmarked[index] > 0) {
      objections.push_back(
          {.kind = Kind::marks_unmatched,
           .subject = subject.name(),
           .text = fmt::format(
               "'{}' printed no line that marks.processed matches for {} of the messages that it acknowledged",
               subject.name(), grouped(unmarked[index])),
           .path = {"messages", "acked"},
           .expected = "0",
           .is_undecided = true});
    }
  }
  object_to_idleness(subjects, result, objections);
  object_to_waiting_retries(subjects, objections);
  if (world.outcome() == Outcome::time_limit) {
    object_to_time_limit(subjects, result, objections);
  }
  return objections;
}

}  // namespace brokersim::test
