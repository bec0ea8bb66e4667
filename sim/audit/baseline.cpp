#include "sim/audit/baseline.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <sstream>

namespace brokersim::audit {
namespace {

std::set<std::string> read_ids(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::set<std::string> ids;
  Location where{std::make_shared<const std::string>(path.string())};
  for (std::string line; std::getline(file, line);) {
    ++where.line;
    std::istringstream words(line.substr(0, line.find('#')));
    for (std::string id; words >> id;) {
      // The line is not quoted: this may be an export, given by mistake, with its secrets.
      if (std::count(id.begin(), id.end(), ':') != 2 ||
          id.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != id.find(':') || id.find("://") == id.find(':')) {
        throw InputError(where, "expected the id of a finding, such as queue-expires:/:orders");
      }
      ids.insert(id);
    }
  }
  if (!file.eof()) {
    throw InputError("cannot read " + path.string() + ": " + std::generic_category().message(errno));
  }
  return ids;
}

}  // namespace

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
  for (const std::string& line : lines) {
    text += line;
  }
  return text;
}

}  // namespace brokersim::audit
