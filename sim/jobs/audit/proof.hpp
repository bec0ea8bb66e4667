#pragma once

#include <filesystem>
#include <functional>

#include "sim/formats/output/output_file.hpp"
#include "sim/jobs/audit/finding.hpp"

namespace brokersim::audit {

/// The `broker` line of a scenario with these rules. `more` has further keys, each after a comma.
std::string broker_for(const BrokerSpec& broker, const std::string& more);
/// A key with one line for each item; empty without items.
std::string lines(const std::string& key, const std::string& prefix, const std::vector<std::string>& items);
/// A file name without its ending. A hash of the id keeps apart names that differ only in case, in unsafe characters
/// or beyond the length limit.
std::string file_stem_for(const std::string& rule, std::string object, const std::string& id);

/// Writes a scenario for each finding, after running it to see that it shows the symptom. An edited file is kept. Sets
/// each finding's `proof` or `no_proof`. Throws InputError if a file cannot be written.
void write_proofs(Findings& findings, const std::filesystem::path& directory,
                  const std::function<Destination(const std::filesystem::path&)>& claim);

}  // namespace brokersim::audit
