#include "sim/jobs/audit/baseline.hpp"

#include <algorithm>
#include <sstream>

#include "sim/formats/input/document_node.hpp"
#include "sim/formats/input/plain_text.hpp"
#include "sim/formats/output/format_version.hpp"

namespace brokersim::audit {
namespace {

constexpr std::string_view version_mark = "# format_version: ";

}  // namespace

std::set<std::string> read_ids(const std::filesystem::path& path) {
  std::istringstream file(plain_text(read_file(path), path.string()));
  std::set<std::string> ids;
  Location where{std::make_shared<const std::string>(path.string())};
  for (std::string line; std::getline(file, line);) {
    ++where.line;
    if (line.starts_with(version_mark)) {
      refuse_newer_format(std::strtoll(line.c_str() + version_mark.size(), nullptr, 10), path.string());
    }
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string id; words >> id;) {
      // The error does not quote the line, since the file may be an export with secrets, given by mistake.
      if (std::count(id.begin(), id.end(), ':') != 2 ||
          id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != id.find(':') || id.find("://") == id.find(':')) {
        throw InputError(where, "expected the id of a finding, such as queue-expires:/:orders");
      }
      ids.insert(id);
    }
  }
  return ids;
}

std::vector<std::string> apply_baseline(const std::filesystem::path& path, Findings& findings) {
  std::set<std::string> ids = read_ids(path);
  for (Finding& finding : findings) {
    finding.accepted = ids.erase(finding.id()) > 0;
  }
  return {ids.begin(), ids.end()};
}

std::string baseline_of(const Findings& findings) {
  std::set<std::string> lines;
  for (const Finding& finding : findings) {
    lines.insert(finding.id() + "  # " + name_of(finding.severity) + "\n");
  }
  std::string text = "# Findings that `brokersim audit --baseline` accepts, as rule:vhost:object.\n";
  text.append(version_mark).append(std::to_string(format_version) + "\n");
  for (const std::string& line : lines) {
    text += line;
  }
  return text;
}

}  // namespace brokersim::audit
