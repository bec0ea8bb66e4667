#include "sim/jobs/test/test.hpp"

#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/test/ending.hpp"
#include "sim/jobs/test/findings.hpp"
#include "sim/jobs/test/stories.hpp"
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
  Run(Scenario scenario, std::deque<guest::Nursery>& nurseries, const Options& options,
      const std::vector<CodeLine>* stops = nullptr)
      : scenario_(std::move(scenario)),
        options_(options),
        world_(scenario_, &biographer_),
        plots_(world_),
        venue_(scenario_.is_in_virtual_time() ? in_virtual_time(world_.cluster(), nurseries, options.progress, stops)
                                              : in_real_time(world_.cluster())),
        shared_{world_, *venue_, Callback::to<&Run::begin_if_ready>(this)} {
    shared_.identities.identify = [this](const std::string& body) { return venue_->id_of(body); };
    shared_.echo = stops != nullptr ? options.debug : nullptr;
    for (std::size_t index = 0; index < scenario_.programs.size(); ++index) {
      Subject& subject = subjects_.emplace_back(shared_, index);
      const ProgramSpec& spec = subject.program.spec;
      const auto node = spec.node.empty() ? std::nullopt : std::optional(BrokerSpec::node_called(spec.node));
      venue_->add({subject.program, node, [&subject] { return subject.make_witness(); },
                   [this, &spec] { return !spec.start && (spec.is_service() ? holds_services_ : holds_others_); }});
    }
    check_expectations();
  }

  /// The connections' witnesses point to the subjects.
  ~Run() { venue_.reset(); }

  Tested play() {
    for (Time next_look = 0;; take_turn(next_look)) {
      if (world_.now() < next_look) {
        continue;
      }
      if (options_.progress) {
        options_.progress(has_begun_ ? to_seconds(world_.now()) / to_seconds(scenario_.duration) : 0);
      }
      look_after_programs();
      adjust_duration();
      if (std::optional<Ending> ending = has_begun_ ? ending_of(subjects_, world_) : std::nullopt) {
        return conclude(std::move(*ending));
      }
      next_look = time_of_next_look();
    }
  }

 private:
  /// Virtual time is cheap, but looks are not, so they grow rare while nothing happens.
  [[nodiscard]] Time time_of_next_look() const {
    constexpr Time between_looks = 2 * millisecond;
    const Time now = world_.now();
    const Time quiet = scenario_.is_in_virtual_time() ? now - shared_.last_activity : 0;
    Time next = now + std::clamp(quiet / 8, between_looks, second);
    for (const Subject& subject : subjects_) {
      const Time start = subject.program.spec.start.value_or(0);
      next = std::min({next, subject.supervisor.due(), start > now ? start : never});
    }
    return has_begun_ ? std::min(next, scenario_.duration) : next;
  }

  void take_turn(Time& next_look) {
    const std::optional<Venue::Refusal> refusal = venue_->turn(next_look);
    if (scenario_.is_in_virtual_time()) {
      for (Subject& subject : subjects_) {
        subject.supervisor.read_output();
        next_look = subject.supervisor.has_exited() ? world_.now() : std::min(next_look, subject.supervisor.due());
      }
    }
    if (refusal) {
      const Subject& subject = subjects_[refusal->program];
      throw ProgramError(fmt::format("program '{}' {}", subject.name(), refusal->reason), output_of(subject));
    }
  }

  /// Slow work takes no real time, so it may go on beyond the default duration. A load without an end may not, and one
  /// that never waits is cut short.
  void adjust_duration() {
    constexpr Time longest = 6 * hour;
    constexpr std::uint64_t most_messages = 1000;
    constexpr std::uint64_t most_in_all = 100'000;
    if (!has_begun_ || !scenario_.is_in_virtual_time() || scenario_.has_written_duration) {
      return;
    }
    std::uint64_t traffic = 0;
    for (const Subject& subject : subjects_) {
      traffic += subject.count_of(WireEvent::publish) + subject.count_of(WireEvent::delivered);
    }
    if (traffic >= most_in_all) {
      scenario_.duration = world_.now();
      scenario_.notes.emplace_back(
          "The run was ended after 100,000 publishes and deliveries. Give a `duration` for more.");
      return;
    }
    if (world_.now() < scenario_.duration || scenario_.duration >= longest) {
      return;
    }
    const auto is_endless = [](const PublisherSpec& each) { return each.rate && !each.count && !each.until; };
    const auto recurs = [](const FaultSpec& each) { return each.every.has_value(); };
    if (traffic - std::exchange(traffic_when_stretched_, traffic) < most_messages &&
        std::none_of(scenario_.publishers.begin(), scenario_.publishers.end(), is_endless) &&
        std::none_of(scenario_.faults.begin(), scenario_.faults.end(), recurs)) {
      scenario_.duration = std::min(2 * scenario_.duration, longest);
    }
  }

  static std::string output_of(const Subject& subject) {
    const std::string output = subject.supervisor.last_output();
    return output.empty() ? "" : fmt::format("The last output of '{}'\n{}", subject.name(), output);
  }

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
        subject.supervisor.start();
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
    return subject.connections > 0 || venue_->has_caller(subject.index);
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

  /// No fault begins until every program has called, and so is known to use this broker. The scenario's times count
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
    if (has_begun_ && std::all_of(subjects_.begin(), subjects_.end(), is_over)) {
      venue_->skip_idle_time(scenario_.duration);
    }
  }

  void check_that_it_connects(const Subject& subject) const {
    const Supervisor& process = subject.supervisor;
    const Time patience = subject.program.spec.patience;
    const bool is_late = process.starts() > 0 && world_.now() - process.started_at() > patience;
    if (subject.connections > 0 || (!process.exit_status() && venue_->has_caller(subject.index)) ||
        (!is_late && !process.exit_status())) {
      return;
    }
    const std::string when = process.exit_status()
                                 ? fmt::format("before it exited with status {}", *process.exit_status())
                                 : fmt::format("in {} s", rounded(to_seconds(world_.now() - process.started_at())));
    const std::string why = !subject.refusal.empty() ? " The broker answered " + subject.refusal + "."
                            : scenario_.is_in_virtual_time()
                                ? ""
                                : " If it does not read AMQP_URL, it may be using a real broker.";
    throw ProgramError(
        fmt::format("program '{}' did not connect {}, so no fault was injected.{}", subject.name(), when, why),
        output_of(subject));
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
    if (options_.wants_plots) {
      append(result, "plots", plots_.describe());
      result["plots"]["topology"] = map_routes(world_);
    }
    add_programs(result, subjects_, biographer_);
    judge_as_it_ended(world_, result, objections_to(subjects_, unmarked, result));
    std::vector<CodeLine> code = add_stories(result, shared_, biographer_, options_.explained);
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
    return {result, result["verdict"]["status"] == "pass" ? "" : output_of_suspects(result), std::move(code)};
  }

  [[nodiscard]] std::string output_of_suspects(const Json& result) const {
    std::string text;
    for (const Subject& subject : subjects_) {
      const auto names_it = [&](const Json& objection) { return objection["subject"] == subject.name(); };
      const Json& objections = result["verdict"]["objections"];
      const std::string output = output_of(subject);
      if (!output.empty() &&
          (subject.fruitless_starts > 0 || std::any_of(objections.begin(), objections.end(), names_it))) {
        text += "\n" + output;
      }
    }
    return text;
  }

  Scenario scenario_;
  const Options& options_;
  Biographer biographer_;
  World world_;
  PlotData plots_;
  std::unique_ptr<Venue> venue_;
  Subject::Shared shared_;
  std::deque<Subject> subjects_;
  std::uint64_t traffic_when_stretched_ = 0;
  bool holds_services_ = true;
  bool holds_others_ = true;
  bool is_armed_ = false;
  bool has_begun_ = false;
};

}  // namespace

Tested run_programs(const Scenario& scenario, std::deque<guest::Nursery>& nurseries, const Options& options) {
  return Run(scenario, nurseries, options).play();
}

Tested run_programs(const Scenario& scenario, const guest::Interpreter& python, const Options& options) {
  if (options.debug && !scenario.is_in_virtual_time()) {
    throw InputError("only `python` programs can be replayed under a debugger");
  }
  std::deque<guest::Nursery> nurseries = guest::open_nurseries(python, scenario, options.progress);
  if (!options.debug) {
    return run_programs(scenario, nurseries, options);
  }
  std::vector<CodeLine> stops;
  try {
    stops = run_programs(scenario, nurseries, {.progress = options.progress, .explained = options.explained}).code;
  } catch (const ProgramError&) {
    // It comes again, after the program's own breakpoints.
    stops.clear();
  }
  return Run(scenario, nurseries, options, &stops).play();
}

std::string account_of(const Json& result) {
  return summarize(result) + (result["stories"].empty() ? "" : "\n" + tell_with_code(result["stories"].front()));
}

}  // namespace brokersim::test
