#include "sim/jobs/audit/move.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "core/queue/arguments.hpp"

namespace brokersim::audit {
namespace {

/// Federation and shovels declare queues for themselves.
bool is_the_users(const Topology::Queue& queue) {
  return !queue.declaration.arguments.contains("x-internal-purpose") &&
         !(queue.is_inferred && queue.declaration.queue.starts_with("(shovel "));
}

/// Of an exclusive queue, an export has only the bindings.
core::method::QueueDeclare as_declared(const Topology& topology, const Topology::Queue& queue, bool is_exclusive) {
  core::method::QueueDeclare declaration = stored_declaration(topology, queue);
  declaration.exclusive = is_exclusive;
  return declaration;
}

/// The move has rules of its own for these, which name each queue and what it loses.
bool is_told_by_the_move(std::string_view rule) {
  return (rule.starts_with("policy-") && rule != "policy-tie") || rule == "mirroring-removed" ||
         rule == "overflow-ignored" || rule == "queue-type-ignored" || rule == "import-refused";
}

}  // namespace

const char* name_of(MovedQueue::Status status) {
  switch (status) {
    case MovedQueue::Status::blocked: return "blocked";
    case MovedQueue::Status::refused_already: return "refused_already";
    case MovedQueue::Status::changes: return "changes";
    default: return "ready";
  }
}

const core::Policy* policy_of(const core::Queue& queue, bool is_operator_policy) {
  return queue.vhost().policies().winner(queue.vhost().policy_target(queue.name(), queue.type()), is_operator_policy);
}

Move::Move(AuditedFile before, AuditedFile after, Aim aim)
    : before_(std::move(before)), after_(std::move(after)), aim_(std::move(aim)) {
  after_.broker.release = Release(release_of(after_));
  // An upgraded broker keeps its metadata store until 4.3, which has only Khepri.
  after_.broker.has_khepri = after_.broker.release.version() == core::Version::v4_3 ||
                             after_.broker.has_khepri.value_or(before_.broker.limits().has_khepri);
  write_notes();
  select();
  std::map<Name, const Topology::Queue*> originals;
  for (const Topology::Queue& queue : before_.topology.queues) {
    originals[{queue.vhost, queue.declaration.queue}] = &queue;
  }
  for (Topology::Queue& queue : after_.topology.queues) {
    convert(queue, originals[{queue.vhost, queue.declaration.queue}]);
  }
  old_broker_.emplace(before_.topology, before_.broker);
  new_broker_.emplace(after_.topology, after_.broker);
  pair_queues();
  add_new_risks();
  for (const Survey& survey : surveys()) {
    check_moved_vhost(*this, survey, findings_);
  }
  judge_queues();
  const auto rank = [](const Finding& finding) {
    return std::tuple<bool, Severity, std::string_view, std::string_view, std::string_view, std::string_view>(
        !finding.blocks, finding.severity, finding.rule->name, finding.cause, finding.vhost(), finding.object);
  };
  std::stable_sort(findings_.begin(), findings_.end(),
                   [&](const Finding& left, const Finding& right) { return rank(left) < rank(right); });
}

void Move::write_notes() {
  std::vector<std::string>& notes = after_.notes = before_.topology.notes;
  for (const std::string& note : {before_.broker.release.note(), after_.broker.release.note()}) {
    if (!note.empty() && (notes.empty() || notes.back() != note)) {
      notes.push_back(note);
    }
  }
  std::vector<std::string> invalid;
  invalid.reserve(before_.topology.refusals.size());
  for (const Topology::Refusal& refusal : before_.topology.refusals) {
    invalid.push_back(qualified_name(refusal.vhost, refusal.object));
  }
  if (!invalid.empty()) {
    notes.push_back("An import refuses " + some_of(invalid) +
                    " already, so the move is judged without what is refused there.");
  }
  if (after_.broker.limits().has_mirroring) {
    notes.push_back(
        fmt::format("More changes with RabbitMQ 4, such as a default delivery limit. `--to {}4.2` shows it.",
                    aim_.is_quorum ? "quorum," : ""));
  }
}

void Move::select() {
  for (const std::string& wanted : aim_.queues) {
    std::vector<std::string> names;
    bool has_a_match = false;
    const auto matches = [&](const std::string& name) {
      return name == wanted || fnmatch(wanted.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
    };
    for (const Topology::Queue& queue : after_.topology.queues) {
      names.push_back(qualified_name(queue.vhost, queue.declaration.queue));
      if (matches(queue.declaration.queue) || matches(names.back())) {
        selected_.emplace(queue.vhost, queue.declaration.queue);
        has_a_match = true;
      }
    }
    if (!has_a_match) {
      throw InputError(
          fmt::format("no queue is called '{}', where * stands for any text. {}", wanted, suggestion(wanted, names)));
    }
  }
}

void Move::convert(Topology::Queue& queue, const Topology::Queue* original) {
  if (original == nullptr) {
    return;
  }
  if (!is_the_users(*original)) {
    queue = *original;
    return;
  }
  const Name name{queue.vhost, queue.declaration.queue};
  core::method::QueueDeclare old = as_declared(before_.topology, *original, original->is_inferred);
  core::method::QueueDeclare moved = as_declared(after_.topology, queue, original->is_inferred);
  const bool is_selected = aim_.queues.empty() || selected_.contains(name);
  if (aim_.is_quorum && is_selected && core::queue_type_of(moved) == core::QueueType::classic) {
    moved.arguments["x-queue-type"] = {"quorum"};
  }
  const bool changes_type = core::queue_type_of(moved) != core::queue_type_of(old);
  // An upgrade takes all queues along, whichever of them get a new type.
  if (!changes_type && !(is_upgrade() && (is_selected || aim_.is_quorum))) {
    return;
  }
  std::vector<QueueRefusal>& refusals = refusals_[name] = take_out_refused(moved, after_.broker.limits());
  if (changes_type) {
    queue.declaration = std::move(moved);
    queue.is_imported = original->is_imported;
    return;
  }
  for (const QueueRefusal& older : take_out_refused(old, before_.broker.limits())) {
    std::erase_if(refusals, [&](const QueueRefusal& refusal) { return refusal.cause == older.cause; });
  }
}

void Move::pair_queues() {
  std::map<std::string, const Survey*> old_surveys;
  std::map<std::string, const Survey*> new_surveys;
  for (const Survey& survey : old_broker_->surveys()) {
    old_surveys[survey.vhost().name()] = &survey;
  }
  for (const Survey& survey : surveys()) {
    new_surveys[survey.vhost().name()] = &survey;
  }
  for (auto& [name, refusals] : refusals_) {
    const Survey* survey = new_surveys.at(name.first);
    queues_.push_back({old_surveys.at(name.first)->vhost().find_queue(name.second),
                       survey->vhost().find_queue(name.second), survey, std::move(refusals)});
  }
}

void Move::add_new_risks() {
  std::map<std::string, Severity> known;
  for (const Finding& finding : find_risks(*old_broker_)) {
    known[finding.id()] = finding.severity;
    older_risks_ += finding.severity == Severity::high ? 1 : 0;
  }
  const bool is_narrowed = !aim_.is_quorum && !aim_.queues.empty();
  for (Finding& finding : find_risks(*new_broker_)) {
    const auto old = known.find(finding.id());
    const bool is_left_out = is_narrowed && finding.survey->vhost().find_queue(finding.object) != nullptr &&
                             !selected_.contains({finding.vhost(), finding.object});
    if ((old == known.end() || finding.severity < old->second) && !is_told_by_the_move(finding.rule->name) &&
        !is_left_out) {
      findings_.push_back(std::move(finding));
    }
  }
}

void Move::judge_queues() {
  std::set<Name> at_risk;
  for (const Finding& finding : findings_) {
    if (finding.severity != Severity::low && !finding.blocks) {
      at_risk.emplace(finding.vhost(), finding.object);
    }
  }
  std::set<Name> invalid;
  for (const Topology::Refusal& refusal : before_.topology.refusals) {
    if (refusal.reason.starts_with("the queue ")) {
      invalid.emplace(refusal.vhost, refusal.object);
    }
  }
  for (MovedQueue& queue : queues_) {
    const auto start = static_cast<std::ptrdiff_t>(findings_.size());
    check_moved_declaration(*this, queue, findings_);
    check_moved_settings(*this, queue, findings_);
    const auto any = [&](auto holds) { return std::any_of(findings_.begin() + start, findings_.end(), holds); };
    const Name name{queue.survey->vhost().name(), queue.after->name()};
    if (any([](const Finding& each) { return each.blocks; })) {
      queue.status = MovedQueue::Status::blocked;
    } else if (invalid.contains(name)) {
      queue.status = MovedQueue::Status::refused_already;
    } else if (at_risk.contains(name) || any([](const Finding& each) { return each.severity != Severity::low; })) {
      queue.status = MovedQueue::Status::changes;
    }
  }
}

}  // namespace brokersim::audit
