#include "sim/jobs/test/test.hpp"

#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/explain/explain.hpp"
#include "sim/jobs/serve/server.hpp"
#include "sim/jobs/test/ending.hpp"
#include "sim/jobs/test/findings.hpp"
#include "sim/results/expectations.hpp"
#include "sim/results/plot_data.hpp"
#include "sim/results/result.hpp"
#include "sim/results/route_map.hpp"
#include "sim/results/summary.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim::test {
namespace {

class Run : Pinned {
 public:
  Run(Scenario scenario, const Options& options)
      : scenario_(std::move(scenario)),
        options_(options),

        world_(scenario_, &biographer_),
        plots_(world_),
        shared_{world_, Callback::to<&Run::begin_if_ready>(this)},
        server_(world_.cluster()) {
    for (std::size_t index = 0; index < scenario_.programs.size(); ++index) {
      Subject& subject = subjects_.emplace_back(shared_, index);
      const ProgramSpec& spec = subject.program.spec;
      const auto node = spec.node.empty() ? std::nullopt : std::optional(BrokerSpec::node_called(spec.node));
      subject.port = server_.listen(
          0, {subject.program, node, [&subject] { return subject.make_witness(); },
              [this, &spec] { return !spec.start && (spec.is_service() ? holds_services_ : holds_others_); }});
    }
    check_expectations();
  }

  Tested play() {
    constexpr Time between_looks = 2 * millisecond;
    std::optional<Ending> ending;
    for (Time next_look = 0; !ending; server_.turn()) {
      if (world_.now() >= next_look) {
        next_look = world_.now() + between_looks;
        if (options_.progress) {
          options_.progress(has_begun_ ? to_seconds(world_.now()) / to_seconds(scenario_.duration) : 0);
        }
        look_after_programs();
        if (ending = has_begun_ ? ending_of(subjects_, world_) : std::nullopt; ending) {
          break;
        }
      }
    }
    return conclude(std::move(*ending));
  }

 private:
  static bool follows_services(const ProgramSpec& spec) { return !spec.is_service() && !spec.start; }

  /// A mistake in `expect` is to show before any program runs. Only the queues are not known yet.
  void check_expectations() {
    Scenario known = world_.scenario();
    if (known.expectations) {
      std::erase_if(*known.expectations, [](const Expectation& each) { return each.path.front() == "queues"; });
    }
    Json blank = describe_world(world_);
    add_programs(blank, subjects_, biographer_);
    check_written(known, blank);
  }

  /// An application subscribes to its queues one by one, and may begin with its library's own.
  [[nodiscard]] bool are_services_ready() const {
    return std::all_of(subjects_.begin(), subjects_.end(), [&](const Subject& subject) {
      const Time wait = subject.has_lasting_queue ? 50 * millisecond : subject.has_subscribed ? 2 * second : 5 * second;
      const bool is_at_work = subject.count_of(WireEvent::publish) + subject.count_of(WireEvent::delivered) > 0 ||
                              subject.supervisor.starts() > 1;
      const bool is_overdue = world_.now() - subject.supervisor.started_at() > subject.program.spec.patience;
      return !subject.program.spec.is_service() || subject.program.spec.start ||
             (subject.connections > 0 && (is_at_work || is_overdue || world_.now() - subject.subscribed_at >= wait));
    });
  }

  void look_after_programs() {
    for (Subject& subject : subjects_) {
      const ProgramSpec& spec = subject.program.spec;
      if (subject.supervisor.starts() == 0 &&
          (follows_services(spec) ? are_services_ready() : world_.now() >= spec.start.value_or(0))) {
        subject.supervisor.start(subject.port);
      }
      subject.supervisor.look();
      check_that_it_connects(subject);
    }
    open_gate(holds_services_, true);
    open_gate(holds_others_, false);
    begin_if_ready();
    skip_idle_time();
  }

  [[nodiscard]] bool has_called(const Subject& subject) const {
    return subject.connections > 0 || server_.has_caller(subject.port);
  }

  /// Programs that start together are let in together, so that the first does not pass a fault's moment before the last
  /// has called. The wait is shorter than the usual timeouts of a handshake.
  void open_gate(bool& is_shut, bool is_for_services) {
    constexpr Time longest_wait = 5 * second;
    is_shut = is_shut && std::any_of(subjects_.begin(), subjects_.end(), [&](const Subject& subject) {
                const bool has_waited =
                    subject.supervisor.starts() > 0 && world_.now() - subject.supervisor.started_at() > longest_wait;
                return subject.program.spec.is_service() == is_for_services && !subject.program.spec.start &&
                       !has_waited && !has_called(subject);
              });
  }

  /// No fault strikes until every program has called, and so is known to use this broker. The scenario's times count
  /// from when the programs are ready, however long they took to start.
  void begin_if_ready() {
    const auto arm = [&](bool has_moment) {
      for (Fault& fault : world_.faults()) {
        if (fault.spec().when.has_value() == has_moment) {
          fault.arm();
        }
      }
    };
    if (!is_armed_ &&
        std::all_of(subjects_.begin(), subjects_.end(), [&](const Subject& each) { return has_called(each); })) {
      is_armed_ = true;
      arm(true);
    }
    const auto has_connected = [](const Subject& subject) { return subject.connections > 0; };
    const auto has_followed = [](const Subject& subject) { return follows_services(subject.program.spec); };
    if (has_begun_ || !std::all_of(subjects_.begin(), subjects_.end(), has_connected) ||
        (std::none_of(subjects_.begin(), subjects_.end(), has_followed) && !are_services_ready())) {
      return;
    }
    has_begun_ = true;
    scenario_.duration = std::min(scenario_.duration + world_.now(), longest_span);
    world_.deployment().start_clients();
    arm(false);
  }

  /// Once no process is left, nobody waits in real time.
  void skip_idle_time() {
    const auto is_over = [](const Subject& subject) {
      const auto is_open = [](const auto& each) { return each.first->is_open_at_broker(); };
      return subject.connections > 0 && !subject.program.is_present &&
             std::none_of(subject.program.sockets.begin(), subject.program.sockets.end(), is_open);
    };
    if (!has_begun_ || !std::all_of(subjects_.begin(), subjects_.end(), is_over)) {
      return;
    }
    Engine& engine = world_.cluster().engine();
    const Time duration = world_.scenario().duration;
    const auto began = std::chrono::steady_clock::now();
    for (Time next = engine.next_work();
         next < duration && std::chrono::steady_clock::now() - began < std::chrono::milliseconds(50);
         next = engine.next_work()) {
      server_.advance(next - world_.now());
    }
  }

  void check_that_it_connects(const Subject& subject) const {
    const Supervisor& process = subject.supervisor;
    const Time patience = subject.program.spec.patience;
    const bool is_late = process.starts() > 0 && world_.now() - process.started_at() > patience;
    if (subject.connections > 0 || (!process.exit_status() && server_.has_caller(subject.port)) ||
        (!is_late && !process.exit_status())) {
      return;
    }
    const std::string when = process.exit_status()
                                 ? fmt::format("before it exited with status {}", *process.exit_status())
                                 : fmt::format("in {} s", rounded(to_seconds(world_.now() - process.started_at())));
    const std::string why = subject.refusal.empty() ? "If it does not read AMQP_URL, it may be using a real broker"
                                                    : "The broker answered " + subject.refusal;
    const std::string output = process.last_output();
    throw ProgramError(
        fmt::format("program '{}' did not connect {}, so no fault was struck. {}.", subject.name(), when, why),
        output.empty() ? "" : fmt::format("The last output of '{}'\n{}", subject.name(), output));
  }

  Tested conclude(Ending ending) {
    std::vector<std::uint64_t> unmarked;
    for (Subject& subject : subjects_) {
      const bool is_cut_short = ending.outcome == Outcome::time_limit || ending.outcome == Outcome::livelock;
      const bool may_go_on = subject.supervisor.is_running() && (is_cut_short || !subject.program.spec.is_service());
      if (subject.publications.fits_no_mark()) {
        throw InputError(
            fmt::format("no `produced` mark of '{}' fits any of its publishes. The id must be a message's message_id "
                        "or correlation_id, or stand in its body or headers",
                        subject.name()));
      }
      subject.publications.conclude(
          !may_go_on
              ? std::nullopt
              : std::optional(ending.outcome == Outcome::time_limit ? PendingState::moving : PendingState::stuck));
      unmarked.push_back(subject.receipts.conclude(may_go_on && is_cut_short));
    }
    world_.finish(ending.outcome, std::move(ending.waits));
    Json result = describe_world(world_);
    append(result, "plots", plots_.describe());
    result["plots"]["topology"] = map_routes(world_);
    add_programs(result, subjects_, biographer_);
    judge_as_it_ended(world_, result, objections_to(subjects_, unmarked, result));
    add_stories(result);
    // Only now are all names known.
    if (options_.trace != nullptr) {
      options_.trace->begin(world_.cluster().ledger().names());
      for (const TraceRow& row : biographer_.rows()) {
        // What is not counted has no number.
        if (row.number != 0) {
          options_.trace->write(row);
        }
      }
    }
    return {result, result["verdict"]["status"] == "pass" ? "" : output_of_suspects(result)};
  }

  void add_stories(Json& result) {
    Ledger& ledger = world_.cluster().ledger();
    std::map<std::string, std::string> marks;
    for (const auto& [ticket, id] : shared_.identities.marks) {
      marks[ledger.name_of(ticket)] = id;
    }
    for (Json& cause : result["causes"]) {
      if (marks.contains(cause["example"])) {
        cause["example_id"] = marks.at(cause["example"]);
      }
    }
    std::vector<std::string> wanted = options_.explained;
    for (const std::string& example : examples_in(result)) {
      wanted.push_back(example);
    }
    Json stories = Json::array();
    for (const std::string& message : wanted) {
      const std::size_t told = stories.size();
      for (const auto& [key, life] : biographer_.lives()) {
        const std::string name = life.ending() ? ledger.name_of(life.ending()->facts.kind, key.number) : "";
        if (!name.empty() && (name == message || (marks.contains(name) && marks.at(name) == message))) {
          stories.push_back(describe_story(world_, life));
          if (marks.contains(name)) {
            stories.back()["id"] = marks.at(name);
          }
        }
      }
      if (stories.size() == told) {
        result["notes"].push_back("There was no message '" + message + "' to explain.");
      }
    }
    append(result, "stories", std::move(stories));
  }

  [[nodiscard]] std::string output_of_suspects(const Json& result) const {
    std::string text;
    for (const Subject& subject : subjects_) {
      const auto names_it = [&](const Json& objection) { return objection["subject"] == subject.name(); };
      const Json& objections = result["verdict"]["objections"];
      const std::string output = subject.supervisor.last_output();
      if (!output.empty() &&
          (subject.fruitless_starts > 0 || std::any_of(objections.begin(), objections.end(), names_it))) {
        text += fmt::format("\nThe last output of '{}'\n{}", subject.name(), output);
      }
    }
    return text;
  }

  Scenario scenario_;
  const Options& options_;
  Biographer biographer_;
  World world_;
  PlotData plots_;
  Subject::Shared shared_;
  std::deque<Subject> subjects_;
  serve::Server server_;
  bool holds_services_ = true;
  bool holds_others_ = true;
  bool is_armed_ = false;
  bool has_begun_ = false;
};

}  // namespace

Tested run_programs(const Scenario& scenario, const Options& options) { return Run(scenario, options).play(); }

std::string account_of(const Json& result) {
  return summarize(result) + (result["stories"].empty() ? "" : "\n" + tell(result["stories"].front()));
}

}  // namespace brokersim::test
