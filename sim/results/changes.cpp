#include "sim/results/changes.hpp"

#include <fmt/format.h>

#include "sim/formats/output/json_object.hpp"
#include "sim/formats/output/text.hpp"

namespace brokersim {
namespace {

std::string title_of(const Change& step) { return fmt::format("{} ({})", step.path(), step.spec().text()); }

bool finds_no_route(Cause cause) {
  return cause == Cause::unroutable || cause == Cause::dead_letter_unroutable || cause == Cause::republish_unroutable ||
         cause == Cause::unroutable_after_delay;
}

bool lacks_dead_letter_exchange(Cause cause) {
  return cause == Cause::rejected || cause == Cause::expired || cause == Cause::overflow ||
         cause == Cause::delivery_limit;
}

bool brings_about(const Change& step, Cause cause, Account account) {
  using enum ChangeSpec::Kind;
  const ChangeSpec& spec = step.spec();
  if (finds_no_route(cause)) {
    return spec.kind == unbind || spec.kind == delete_queue || spec.kind == delete_exchange;
  }
  if (cause == Cause::queue_deleted) {
    return spec.kind == delete_queue && step.queues().contains(account);
  }
  const core::Table& definition = spec.policy.declaration.definition;
  const bool trims = cause == Cause::overflow && step.queues().contains(account) &&
                     (definition.contains("max-length") || definition.contains("max-length-bytes"));
  return trims || (lacks_dead_letter_exchange(cause) && step.bereft_queues().contains(account));
}

}  // namespace

Json describe_changes(const World& world) {
  constexpr std::array statuses{"not_begun", "running", "done", "refused"};
  const auto seconds = [](Time time) { return time == never ? Json() : Json(to_seconds(time)); };
  Json changes = Json::array();
  for (const Change& step : world.changes().steps()) {
    const bool is_refused = step.status() == Change::Status::refused;
    changes.push_back(object_of({{"kind", name_of(step.spec().kind)},
                                 {"name", step.spec().label},
                                 {"text", step.spec().text()},
                                 {"status", statuses.at(static_cast<std::size_t>(step.status()))},
                                 {"began_seconds", seconds(step.began_at())},
                                 {"ended_seconds", seconds(step.ended_at())},
                                 {"effect", is_refused ? "" : step.remark()},
                                 {"error", is_refused ? step.remark() : ""}}));
  }
  return changes;
}

Objections objections_to_changes(const World& world) {
  Objections objections;
  bool is_cut_short = false;
  for (std::size_t index = 0; index < world.changes().steps().size(); ++index) {
    const Change& step = world.changes().steps()[index];
    Objection objection{
        .subject = step.path(), .path = {"changes", std::to_string(index), "status"}, .expected = "done"};
    if (step.status() == Change::Status::refused) {
      objection.kind = Objection::Kind::change_refused;
      objection.text = fmt::format("the broker refuses {}: {}", title_of(step), step.remark());
      objections.push_back(std::move(objection));
    } else if (step.ended_at() == never && !std::exchange(is_cut_short, true)) {
      objection.kind = Objection::Kind::change_not_done;
      objection.text =
          fmt::format("{} had not {} when the run ended at {} s", title_of(step),
                      step.began_at() == never ? "begun" : "finished", rounded(to_seconds(world.length())));
      objection.is_undecided = true;
      objections.push_back(std::move(objection));
    }
  }
  return objections;
}

void note_changes(World& world, std::vector<std::string>& notes) {
  std::map<Account, const Change*> deletions;
  for (const Change& step : world.changes().steps()) {
    if (step.status() != Change::Status::done || step.queues().empty()) {
      continue;
    }
    const Account account = *step.queues().begin();
    if (step.spec().kind == ChangeSpec::Kind::delete_queue) {
      deletions[account] = &step;
    }
    if (step.spec().kind != ChangeSpec::Kind::declare_queue || deletions.erase(account) == 0) {
      continue;
    }
    for (const Feed& feed : world.feeds()) {
      if (feed.account() == account && feed.consumer().spec().redeclares) {
        notes.push_back(fmt::format(
            "Consumer '{}' declares queue '{}', and is assumed to use the arguments of {} from then on. With other "
            "arguments, the broker would close its channel.",
            feed.consumer().name(), step.spec().name, step.path()));
      }
    }
  }
  for (const auto& [account, step] : deletions) {
    if (world.cluster().broker().vhost(step->spec().vhost).find_queue(step->spec().name) != nullptr) {
      notes.push_back(fmt::format("A client or a shovel declared queue '{}' again after {} had deleted it.",
                                  world.cluster().accounts().names()[account], step->path()));
    }
  }
}

const Change* step_behind(const World& world, Cause cause, Account account, Time time) {
  const Change* latest = nullptr;
  for (const Change& step : world.changes().steps()) {
    if (step.status() == Change::Status::done && step.began_at() <= time && brings_about(step, cause, account) &&
        (latest == nullptr || step.began_at() >= latest->began_at())) {
      latest = &step;
    }
  }
  return latest;
}

}  // namespace brokersim
