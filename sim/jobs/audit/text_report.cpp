#include <algorithm>

#include "sim/formats/input/safe_text.hpp"
#include "sim/jobs/audit/report.hpp"

namespace brokersim::audit {
namespace {

using Group = std::vector<const Finding*>;

std::string object_of(const Finding& finding) { return qualified_name(finding.vhost(), finding.object); }

std::string describe(const Group& group, bool lists_all) {
  constexpr std::size_t most_names = 8;
  const Finding& first = *group.front();
  const std::size_t most_details = first.severity == Severity::high ? 5 : (first.severity == Severity::medium ? 3 : 1);
  const std::size_t details = lists_all || group.size() <= most_details + 1 ? group.size() : most_details;

  std::string text = "\n[" + std::string(name_of(first.severity)) + "] " + first.rule->name + " (" +
                     std::to_string(group.size()) + "): " + first.rule->risk + "\n";
  std::vector<std::string> others;
  for (std::size_t index = 0; index < std::min(group.size(), details + most_names); ++index) {
    if (index < details) {
      text += "    " + escaped(object_of(*group[index]) + ": " + group[index]->message) + "\n";
      text += lists_all ? "      id: " + group[index]->id() + "\n" : "";
    } else {
      others.push_back(object_of(*group[index]));
    }
  }
  if (group.size() > details + most_names) {
    others.push_back("and " + std::to_string(group.size() - details - most_names) + " more (--all lists them)");
  }
  return text + (others.empty() ? "" : folded("    also", others)) + "  Fix: " + escaped(first.fix()) +
         (group.size() > 1 && first.rule->mend != nullptr ? " Likewise for the others.\n" : "\n");
}

std::string describe_findings(const Findings& findings, bool lists_all) {
  std::vector<Group> groups;
  for (const Finding& finding : findings) {
    if (finding.accepted) {
      continue;
    }
    if (groups.empty() || groups.back().front()->rule != finding.rule ||
        groups.back().front()->severity != finding.severity) {
      groups.emplace_back();
    }
    groups.back().push_back(&finding);
  }
  std::string text;
  for (const Group& group : groups) {
    text += describe(group, lists_all);
  }
  return text;
}

std::string describe_lists(const std::string& heading, const std::map<std::string, std::vector<std::string>>& lists) {
  std::string text = lists.empty() ? "" : "\n" + heading + "\n";
  for (const auto& [label, names] : lists) {
    text += folded("    " + escaped(label) + ":", names);
  }
  return text;
}

std::string unmodelled_text(const Topology& topology) {
  std::map<std::string, std::vector<std::string>> by_kind;
  for (const Topology::Unmodelled& item : topology.unmodelled) {
    by_kind[item.kind].push_back(item.name);
  }
  return describe_lists("Not modelled:", by_kind);
}

std::string describe_proofs(const Findings& findings) {
  std::map<std::string, std::vector<std::string>> unproved;
  std::map<std::string, std::vector<std::string>> edited;
  std::size_t count = 0;
  std::filesystem::path directory;
  for (const Finding& finding : findings) {
    if (finding.proof_is_edited) {
      edited["remove one to have it written again"].push_back(finding.proof);
    } else if (!finding.proof.empty()) {
      ++count;
      directory = std::filesystem::path(finding.proof).parent_path();
    } else if (!finding.no_proof.empty()) {
      unproved[finding.no_proof].push_back(finding.id());
    }
  }
  return (count == 0 ? ""
                     : "\nProofs in " + directory.string() + ": " + std::to_string(count) +
                           ". `brokersim run` shows each.\n") +
         describe_lists("Proofs that you have edited, and that are kept:", edited) +
         describe_lists("Without a proof:", unproved);
}

std::string tally(const Findings& findings) {
  std::string text = "\nFindings:";
  for (const Severity severity : {Severity::high, Severity::medium, Severity::low}) {
    const auto count = std::count_if(findings.begin(), findings.end(), [&](const Finding& finding) {
      return finding.severity == severity && !finding.accepted;
    });
    text += " " + std::to_string(count) + " " + name_of(severity) + (severity == Severity::low ? "" : ",");
  }
  const auto accepted = std::count_if(findings.begin(), findings.end(), [](const auto& each) { return each.accepted; });
  return text + (accepted > 0 ? "; " + std::to_string(accepted) + " accepted in the baseline" : "") +
         ". The audit sees the topology, not how clients publish and acknowledge.\n";
}

}  // namespace

std::string folded(const std::string& opening, const std::vector<std::string>& items) {
  constexpr std::size_t margin = 118;
  std::string text;
  std::string line = opening;
  for (const std::string& item : items) {
    if (line.size() - (line.rfind('\n') + 1) + item.size() > margin && &item != &items.front()) {
      text += line + "\n";
      line = "     ";
    }
    line += " " + escaped(item) + (&item == &items.back() ? "" : ",");
  }
  return text + line + "\n";
}

std::string text_of(const Report& report, bool lists_all) {
  const std::string stale =
      report.stale.empty() ? "" : "\n" + folded("Stale in the baseline, no longer found:", report.stale);
  if (report.is_only_a_move()) {
    return text_of(*report.move, true, lists_all) + stale + describe_proofs(report.findings);
  }
  std::string text = escaped(report.file.inputs.front().string()) + ":";
  for (const auto& [name, count] : report.file.counts) {
    text += " " + name + " " + std::to_string(count) + ",";
  }
  text += std::string(" judged by the rules of RabbitMQ ") + name_of(report.file.broker.release.version()) + "\n";
  for (const std::string& note : report.file.notes) {
    text += escaped(note) + "\n";
  }
  text += describe_findings(report.findings, lists_all) + unmodelled_text(report.file.topology);
  return text + stale + describe_proofs(report.findings) + tally(report.findings) +
         (report.move != nullptr ? "\n" + text_of(*report.move, false, lists_all) : "");
}

}  // namespace brokersim::audit
