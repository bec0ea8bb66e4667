#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "sim/jobs/audit/finding.hpp"

/// A baseline lists the ids of accepted findings, one a line. `#` starts a comment.
namespace brokersim::audit {

/// Throws InputError.
std::set<std::string> read_ids(const std::filesystem::path& path);
/// Marks the findings that the file lists, and returns the ids that match none. Throws InputError.
std::vector<std::string> apply_baseline(const std::filesystem::path& path, Findings& findings);

std::string baseline_of(const Findings& findings);

}  // namespace brokersim::audit
