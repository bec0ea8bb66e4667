#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/formats/input/safe_text.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/audit/report.hpp"

namespace brokersim::audit {
namespace {

using Status = MovedQueue::Status;

std::string names_line(const std::string& opening, std::vector<std::string> names, bool lists_all,
                       std::size_t most = 8) {
  if (const std::size_t count = names.size(); count > most + 1 && !lists_all) {
    names.resize(most);
    names.push_back(fmt::format("and {} more (--all lists them)", count - most));
  }
  return folded(opening, names);
}

/// Objects with the same message share a line. Beyond the most frequent messages, only causes or objects are named.
std::string describe_cause(const std::vector<const Finding*>& group, bool lists_all) {
  constexpr std::size_t most_messages = 4;
  constexpr std::size_t most_to_mend = 40;
  std::map<std::string, std::vector<const Finding*>> by_message;
  for (const Finding* finding : group) {
    by_message[finding->message].push_back(finding);
  }
  std::vector<std::pair<std::string, std::vector<const Finding*>>> lines(by_message.begin(), by_message.end());
  std::stable_sort(lines.begin(), lines.end(),
                   [](const auto& left, const auto& right) { return left.second.size() > right.second.size(); });
  const Finding& first = *group.front();
  std::string text = fmt::format("\n[{}] {} ({}): {}\n", first.blocks ? "blocker" : name_of(first.severity),
                                 first.rule->name, group.size(), first.rule->risk);
  std::vector<std::string> others;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const auto& [message, findings] = lines[index];
    std::vector<std::string> objects;
    objects.reserve(findings.size());
    for (const Finding* finding : findings) {
      objects.push_back(qualified_name(finding->vhost(), finding->object));
    }
    const std::string& cause = findings.front()->cause;
    if (lists_all) {
      for (std::size_t each = 0; each < findings.size(); ++each) {
        text += fmt::format("    {}\n      id: {}\n", escaped(objects[each] + ": " + message), findings[each]->id());
      }
    } else if (index >= most_messages && !cause.empty()) {
      others.push_back(fmt::format("{} ({})", cause, counted(objects.size(), "queue")));
    } else if (index >= most_messages) {
      others.insert(others.end(), objects.begin(), objects.end());
    } else if (objects.size() == 1) {
      text += "    " + escaped(objects.front() + ": " + message) + "\n";
    } else {
      const std::string opening = fmt::format("    Each of these {} {}:\n     ", objects.size(), escaped(message));
      text += first.blocks ? names_line(opening, objects, lists_all, most_to_mend)
                           : names_line(opening, objects, lists_all);
    }
  }
  return text + (others.empty() ? "" : names_line("    also", others, lists_all, most_to_mend)) +
         "  Fix: " + first.fix() + (group.back()->fix() != first.fix() ? " Likewise for the others.\n" : "\n");
}

std::string describe_causes(const Findings& findings, bool blocks, bool lists_all) {
  // Each refused argument is a cause of its own. Policies share a group, since a broker may have one for each queue.
  std::map<std::tuple<Severity, std::string_view, std::string, std::string>, std::vector<const Finding*>> groups;
  for (const Finding& finding : findings) {
    if (finding.blocks == blocks && !finding.accepted) {
      groups[{finding.severity, finding.rule->name, blocks ? finding.cause : "", finding.advice}].push_back(&finding);
    }
  }
  std::string text = groups.empty() ? "" : (blocks ? "\nWHAT BLOCKS THE MOVE\n" : "\nWHAT CHANGES WITHOUT AN ERROR\n");
  for (const auto& [key, group] : groups) {
    text += describe_cause(group, lists_all);
  }
  return text;
}

std::string describe_queues(const Move& move, bool lists_all) {
  std::map<Status, std::vector<std::string>> names;
  for (const MovedQueue& queue : move.queues()) {
    names[queue.status].push_back(qualified_name(queue.survey->vhost().name(), queue.after->name()));
  }
  std::string text = names.empty() ? "" : "\nQUEUES\n";
  for (const auto& [status, label] : {std::pair{Status::blocked, "Blocked"},
                                      {Status::refused_already, "Invalid before the move too"},
                                      {Status::changes, "Can move, with a high or medium change"},
                                      {Status::ready, "Ready to move"}}) {
    if (names.contains(status)) {
      text += names_line(fmt::format("    {} ({}):", label, names[status].size()), names[status], lists_all);
    }
  }
  return text;
}

std::string aim_of(const Move& move) {
  std::set<std::string> types;
  for (const MovedQueue& queue : move.queues()) {
    if (queue.changes_type()) {
      types.insert(core::name_of(queue.after->type()));
    }
  }
  if (move.aim().is_quorum) {
    types.insert("quorum");
  }
  const std::string queues = types.empty() ? "" : fmt::format("{} queues on ", fmt::join(types, " and "));
  return fmt::format("{}to {}RabbitMQ {}", move.is_upgrade() ? "from " + release_of(move.before()) + " " : "", queues,
                     release_of(move.after()));
}

std::string headline_of(const Move& move) {
  const Findings& findings = move.findings();
  const auto count = [&](bool blocks, Severity severity) {
    return static_cast<std::size_t>(std::count_if(findings.begin(), findings.end(), [&](const Finding& each) {
      return each.blocks == blocks && each.severity == severity && !each.accepted;
    }));
  };
  const auto ready = std::count_if(move.queues().begin(), move.queues().end(),
                                   [](const MovedQueue& queue) { return queue.status == Status::ready; });
  const auto accepted = std::count_if(findings.begin(), findings.end(), [](const auto& each) { return each.accepted; });
  return fmt::format(
      "The move {} has {}, and changes behaviour: {} high, {} medium, {} low{}. {}\n", aim_of(move),
      counted(count(true, Severity::high), "blocker"), count(false, Severity::high), count(false, Severity::medium),
      count(false, Severity::low), accepted > 0 ? fmt::format("; {} accepted in the baseline", accepted) : "",
      move.queues().empty() ? "It concerns no queue in the file."
                            : fmt::format("Ready: {} of {}.", ready, counted(move.queues().size(), "queue")));
}

}  // namespace

std::string text_of(const Move& move, bool lists_notes, bool lists_all) {
  std::string text = escaped(move.before().inputs.front().string() + ": ") + headline_of(move);
  for (const std::string& note : lists_notes ? move.after().notes : std::vector<std::string>{}) {
    text += escaped(note) + "\n";
  }
  text += describe_causes(move.findings(), true, lists_all) + describe_causes(move.findings(), false, lists_all) +
          describe_queues(move, lists_all);
  if (const auto checklist = checklist_of(move); !checklist.empty()) {
    text += "\nWHAT THE FILE CANNOT SHOW\n";
    for (const auto& [topic, sentence] : checklist) {
      text += "  - " + sentence + "\n";
    }
  }
  if (lists_notes && move.older_risks() > 0) {
    text += fmt::format("\nNot listed: {} from before the move, which a plain `brokersim audit` shows.\n",
                        counted(move.older_risks(), "high finding"));
  }
  return text;
}

}  // namespace brokersim::audit
